"""The route of a study's exports."""

from pages.widgets.downloads import File, download_route
from pages.widgets.study_store import results_of, store


def _export(id: str, what: str) -> File:
    from gistlab.study.export import EXPORTS, export  # only now, so that the server starts quickly

    study = store().study(id)
    data = export(results_of(study), what)
    return f"{what}-{study.id}{EXPORTS[what].suffix}", [data]


DOWNLOADS = download_route("/export/{id}/{what}", _export)
