"""The server's one store, and the latest results of its studies, which all tabs and downloads share."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gistlab.study.results import Results
    from gistlab.study.store import Store
    from gistlab.study.tables import StudyRow


@cache
def store() -> "Store":
    from gistlab.study.store import Store  # only now, so that the server starts quickly

    return Store()


def results_of(study: "StudyRow") -> "Results":
    """Read again only after a write to the study."""
    from gistlab.study.results import Results

    latest = _latest(study.id, study.revision)
    changes, results = latest[0]
    if results is None or changes != study.changes:
        latest[0] = study.changes, (results := Results(store().archive(study.id), results))
    return results


def delete_study(id: str) -> None:
    store().delete(id)
    _latest.cache_clear()


@lru_cache(maxsize=3)
def _latest(_id: str, _revision: int) -> list[tuple[int, "Results | None"]]:
    return [(0, None)]
