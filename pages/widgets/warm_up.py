"""Loads what the first page needs while the browser is still starting, and not after it has asked."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module


@contextmanager
def warming_up() -> Iterator[None]:
    thread = threading.Thread(target=_load)
    thread.start()
    yield
    thread.join()


def _load() -> None:
    with suppress(Exception):  # the page will meet the same fault, and explain it
        import gistlab
        from gistlab.engine.checkpoint import local_folder
        from gistlab.settings import DEFAULT_MODEL

        gistlab.summarize("This reads the predictor. It also loads the stemmer.", model="none")
        local_folder(DEFAULT_MODEL)
        # Streamlit looks for tables in any component's data, and for emoji in the page's icon.
        for name in ("gistlab.text.files", "pandas", "streamlit.emojis"):
            import_module(name)
