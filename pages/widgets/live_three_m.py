"""The model's part of the Multiple documents page: 3M's summaries as they are written, and its insides."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gistlab.errors import GistlabError
from gistlab.factorsum.options import NO_MODEL
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.options import DEFAULT_WEIGHT, ClusterOptions
from gistlab.three_m.stored import locate
from gistlab.three_m.summary import describe
from gistlab.three_m.writing import Writing, write_on_texts
from pages.widgets.common import component, remember, show_problem
from pages.widgets.model_jobs import POLL_SECONDS, Slot, model_version

_SLOT = "3M summary"
_STREAM_SECONDS = 0.3
_MAP_COLUMNS = 120
_COLOURS = (0, 1, 3, 4, 5, 6, 2)  # grey comes last


def colour_of(document: int) -> int:
    return _COLOURS[document % len(_COLOURS)]


def live_writings(
    texts: tuple[str, ...], mains: Sequence[int], budget: int, options: ClusterOptions
) -> dict[int, Writing]:
    """What 3M has written around each main document so far. It works through `mains` in order."""
    slot, alone = Slot.named(_SLOT), options.method_name == "3m"
    if not (version := _version(options)):
        slot.clear()
        return {}
    # Only what changes 3M's own text, so that neither the weight nor the method makes it write again.
    options = replace(options, budget=None, main="auto", method="3m", weight=DEFAULT_WEIGHT, seed=0)
    kept: dict[tuple[int, int], Writing] = remember("writings", (texts, version, options), dict)
    latest = {}
    for main in mains:
        if (main, budget) not in kept:
            job = slot.follow(write_on_texts, texts, main, budget, options, version=version)
            if not slot.done:
                shown = latest[main] = job.value or Writing()
                slot.show(
                    lambda now, main=main: _progress(now or Writing(), main, budget),  # type: ignore[misc]
                    outdated=partial(_outdated, shown, alone),
                    every=_STREAM_SECONDS if _is_read(shown) else POLL_SECONDS,
                )
                break
            kept[main, budget] = job.value
    else:
        slot.clear()
    return {main: writing for (main, length), writing in kept.items() if length == budget} | latest


def give_up_writing() -> None:
    Slot.named(_SLOT).clear()


def insides(cluster: Cluster, writing: Writing | None) -> None:
    """Of the main document's summary, word by word while it is being written."""
    slot = Slot.named(_SLOT)
    live = slot.active and writing is not None and _is_read(writing) and not writing.done

    @st.fragment(run_every=_STREAM_SECONDS if live else None)
    def draw() -> None:
        latest = (live and slot.job and slot.job.value) or writing
        if latest and (latest.sentences or latest.unfinished):
            component("insides", "Insides")(key="insides", data=_insides(cluster, latest))
        else:
            st.caption("This fills in as 3M writes.")

    draw()


def _version(options: ClusterOptions) -> str | None:
    if options.model == NO_MODEL:
        return None
    try:
        backbone, trained = locate(options.model)
    except GistlabError as error:
        show_problem(str(error))
        return None
    version = model_version(backbone, "model")
    return version and f"{version} {trained}"


def _is_read(writing: Writing | None) -> bool:
    return writing is not None and writing.share_read == 1


def _outdated(shown: Writing, alone: bool, now: Writing | None) -> bool:
    """Once the documents are read, the page starts to stream. 3M's own summary follows every word."""
    return _is_read(now) != _is_read(shown) or (alone and _length(now) != _length(shown))


def _length(writing: Writing | None) -> tuple[int, int]:
    return (len(writing.sentences), len(writing.unfinished)) if writing else (0, 0)


def _progress(writing: Writing, main: int, budget: int) -> tuple[float, str]:
    what, done, total = describe(writing, budget)
    share = 0.3 * done / total if writing.share_read < 1 else 0.3 + 0.7 * done / total
    return share, f"{what}, with document {main + 1} as the main one…"


def _insides(cluster: Cluster, writing: Writing) -> dict[str, Any]:
    sentences = [{"words": w.words, "instead": w.replaced and w.candidate.text} for w in writing.sentences]
    if writing.unfinished:
        sentences.append({"words": writing.unfinished, "instead": False})
    rows = [written.mmr for written in writing.sentences if written.mmr]
    highest = sorted(range(len(writing.scored)), key=lambda n: -sum(row[n] for row in rows))[:_MAP_COLUMNS]
    columns = sorted(highest, key=writing.scored.__getitem__)
    minors = [(writing.scored[n], int(cluster.owner[writing.scored[n]])) for n in columns]
    hint = "Point at a cell to read its sentence." if writing.scored else "There are no minor sentences."
    if len(writing.scored) > len(columns):
        hint += f" These are the highest {len(columns)} of {len(writing.scored):,}."
    return {
        "sentences": sentences,
        "minors": [
            {"text": cluster.quoted[i].text, "document": d + 1, "colour": colour_of(d)} for i, d in minors
        ],
        "rows": [[round(row[n], 4) for n in columns] for row in rows],
        "hint": hint,
    }
