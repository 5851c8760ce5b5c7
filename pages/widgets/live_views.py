"""The model's part of the Long document page: the views and the advisor, written while the page is in use."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from gistlab.factorsum.advisor import write_advice_on_text
from gistlab.factorsum.options import NO_MODEL, Options
from gistlab.factorsum.views import View, write_views
from gistlab.text.document import Document
from pages.widgets.common import remember
from pages.widgets.model_jobs import Slot, model_version

_VIEWS, _ADVICE = "views", "advisor's summary"
_LISTED = 60  # views


def live_views(document: Document, options: Options) -> list[View]:
    """The views that are finished so far, under a progress bar while more are coming."""
    slot = Slot.named(_VIEWS)
    if options.model == NO_MODEL or not (version := model_version(options.model, "model")):
        slot.clear()
        return []
    job = slot.follow(write_views, document, options, version=version)
    # Until a job for more rounds has reported, the views of the rounds before still hold.
    views: list[View] = remember("views", (document, version, replace(options, rounds=1)), list)
    if job.value:
        views[:] = _finished(job.value)
    # Choosing again takes longer for a longer document, so it waits for a fifth more views.
    slot.show(_describe, outdated=lambda latest: len(_finished(latest)) > 1.2 * len(views))
    return list(views)


def live_advice(text: str, advisor: str | None) -> str | None:
    """The advisor's summary, once it is written. `advisor` is None until the user asks for one."""
    slot = Slot.named(_ADVICE)
    if advisor is None or not (version := model_version(advisor, "advisor")):
        slot.clear()
        return None
    job = slot.follow(write_advice_on_text, text, advisor, version=version)
    slot.show(
        lambda latest: (min(len(latest[0].text) / 500, 0.95) if latest else 0.0, "The advisor is writing…")
    )
    return job.value[0].text if slot.done else None


def is_writing_views() -> bool:
    return Slot.named(_VIEWS).active


def give_up_jobs() -> None:
    for name in (_VIEWS, _ADVICE):
        Slot.named(name).clear()


def list_views(advice: str | None) -> None:
    """What the model wrote, word by word while it is writing."""
    slot = Slot.named(_VIEWS)

    @st.fragment(run_every=1 if slot.active else None)
    def draw() -> None:
        views = [view for view in (slot.job and slot.job.value) or () if view.text]
        for number, view in enumerate(views[:_LISTED], 1):
            st.caption(f"View {number}, from {len(view.sentences)} sentences")
            st.text(view.text + ("" if view.done else " …"))
        if len(views) > _LISTED:
            st.caption(f"And {len(views) - _LISTED} more.")

    draw()
    if advice:
        st.caption("The advisor's summary")
        st.text(advice)


def _finished(views: Sequence[View] | None) -> list[View]:
    return [view for view in views or () if view.done]


def _describe(views: Sequence[View] | None) -> tuple[float, str]:
    read, done = sum(view.started for view in views or ()), len(_finished(views))
    if not views or not read:
        return 0.0, "Loading the model…"
    return (0.7 * read + 0.3 * done) / len(
        views
    ), f"Writing views: {read} of {len(views)} read, {done} finished"
