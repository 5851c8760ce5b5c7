"""The failures that a user can mend. Each message is one plain sentence, fit to show as it is."""

from collections.abc import Iterator
from contextlib import contextmanager


class GistlabError(Exception):
    """Anything that stops a job for a reason that its message explains."""


class InputError(GistlabError, ValueError):
    """A text, file, record or setting cannot be used."""


class NoWordsError(InputError):
    """A text is empty, which one document of several may be."""


class ModelError(GistlabError):
    """A model cannot be found, downloaded, loaded or run."""


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Turn a failure to read into one sentence that names the file and the cause."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"Cannot read {name}: {error}") from error
    except FileNotFoundError as error:
        raise InputError(f"Cannot read {name}: there is no such file.") from error
    except IsADirectoryError as error:
        raise InputError(f"Cannot read {name}: it is a folder, not a file.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {(error.strerror or str(error)).lower()}.") from error
