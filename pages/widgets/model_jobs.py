"""A session's hold on the worker's jobs: starting, following and stopping them, and the first download."""

import secrets
from collections.abc import Callable, Iterator
from typing import Any

import streamlit as st

from gistlab.engine import checkpoint
from gistlab.engine.jobs import Job, JobQueue
from gistlab.errors import GistlabError
from pages.widgets.access import is_researcher
from pages.widgets.common import show_problem

POLL_SECONDS = 1.0  # each poll takes processor time from the model, in the browser as well


@st.cache_resource(show_spinner=False)
def _queue(downloads: bool) -> JobQueue:
    """Downloads have a queue of their own, so that the models already here are not kept waiting."""
    return JobQueue()


class Slot:
    """One kind of work. Asking for other work in the same slot gives up the job before."""

    def __init__(self, name: str) -> None:
        self.name, self.watcher = name, secrets.token_hex(8)
        self.request: tuple[Any, ...] | None = None
        self.job: Job | None = None
        self.stopped = False
        self.done = False  # whether the job had finished when it was last followed

    @staticmethod
    def named(name: str) -> "Slot":
        return st.session_state.setdefault(f"slot {name}", Slot(name))

    @property
    def active(self) -> bool:
        return self.job is not None and self.job.active and not self.stopped

    def follow(
        self,
        function: Callable[..., Iterator[Any]],
        *arguments: Any,
        version: str = "",
        gives_way: bool = False,
    ) -> Job:
        abandoned = self.job is not None and self.job.state == "cancelled" and not self.stopped
        if self.job is None or abandoned or self.request != (function, arguments, version):
            self.clear()
            queue = _queue(downloads=function is checkpoint.download)
            self.job = queue.submit(self.watcher, function, *arguments, version=version, gives_way=gives_way)
            self.request = function, arguments, version
        self.done = self.job.state == "done"
        return self.job

    def stop(self) -> None:
        self.stopped = True
        if self.job:
            self.job.release(self.watcher)

    def clear(self) -> None:
        self.stop()
        self.job, self.stopped = None, False

    def show(
        self,
        describe: Callable[[Any], tuple[float, str]],
        outdated: Callable[[Any], bool] = lambda _: False,
        every: float = POLL_SECONDS,
    ) -> None:
        """Draw the progress, or why there is none. The page reruns at the end, or when `outdated`."""
        job = self.job
        if job is None or self.done:
            return
        if job.state == "done":  # only just, so this run may have read a part of its result
            st.rerun()

        @st.fragment(run_every=every)
        def poll() -> None:
            if not self.active or outdated(job.value):
                st.rerun()
            job.watch(self.watcher)
            share, text = describe(job.value) if job.state == "running" else (0.0, "Waiting for the model…")
            with st.container(horizontal=True, vertical_alignment="center"):
                st.progress(min(share, 1.0), text)
                st.button("Cancel", key=f"stop {self.name}", on_click=self.stop)

        if self.active:
            poll()
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            if job.error:
                show_problem(job.error)
            st.button(
                "Try again" if job.error else f"Continue the {self.name}",
                key=f"again {self.name}",
                on_click=self.clear,
            )


def model_version(name: str, role: str) -> str | None:
    """The fingerprint of the model's files. If it has none here, offer the download, and state its size."""
    slot, asked = Slot.named(f"{role} download"), f"download {role}"
    try:
        if st.session_state.get(asked) != name:
            slot.clear()
        if not slot.active and (folder := checkpoint.local_folder(name)):
            return checkpoint.fingerprint(folder)
        size = _download_bytes(name)
    except GistlabError as error:
        show_problem(str(error))
        return None
    if st.session_state.get(asked) == name:
        slot.follow(checkpoint.download, name)
        slot.show(lambda got: ((got or 0) / max(size, 1), f"Downloading: {_size(got or 0)} of {_size(size)}"))
    elif is_researcher():
        label = f"Download the {role} ({_size(size)}, once)"
        st.button(label, type="primary", on_click=st.session_state.__setitem__, args=(asked, name))
    return None


_download_bytes = st.cache_data(show_spinner="Asking the Hub…", max_entries=32)(checkpoint.download_bytes)


def _size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
