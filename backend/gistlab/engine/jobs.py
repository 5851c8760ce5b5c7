"""The table of jobs that the worker process runs, one at a time. Asking twice for a job starts it once."""

import hashlib
import logging
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from gistlab.engine.worker import send, unexpected
from gistlab.errors import InputError

MAX_WAITING = 32
_KEPT = 64  # finished jobs
_PATIENCE = 150  # seconds; a browser polls once a minute from a tab in the background


@dataclass(eq=False)
class Job:
    request: tuple[Callable[..., Iterator[Any]], tuple[Any, ...]] | None
    gives_way: bool = False  # between its values, to any job that does not
    state: str = "waiting"  # then running, and at last done, failed or cancelled
    value: Any = None  # the latest that it yielded
    error: str = ""
    watchers: dict[str, float] = field(default_factory=dict)  # when each last looked

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    def watch(self, watcher: str) -> None:
        self.watchers[watcher] = time.monotonic()

    def release(self, watcher: str) -> None:
        """A job that nobody watches is cancelled."""
        self.watchers.pop(watcher, None)

    @property
    def wanted(self) -> bool:
        return any(time.monotonic() - seen < _PATIENCE for seen in list(self.watchers.values()))


class JobQueue:
    def __init__(self) -> None:
        self._jobs: dict[bytes, Job] = {}
        self._waiting: deque[Job] = deque()
        self._lock = threading.Condition()
        self._worker: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._serve, daemon=True).start()

    def submit(
        self,
        watcher: str,
        function: Callable[..., Iterator[Any]],
        *arguments: Any,
        version: str = "",
        gives_way: bool = False,
    ) -> Job:
        """The job for this call of a generator function. One that failed or was cancelled starts again.

        `version` stands for whatever else the result depends on, such as a model's files.
        """
        key = hashlib.sha256(
            repr((function.__module__, function.__name__, arguments, version)).encode()
        ).digest()
        with self._lock:
            job = self._jobs.get(key)
            if job and job.state not in ("failed", "cancelled"):
                job.watch(watcher)
                return job
            self._forget_unwanted()
            if len(self._waiting) >= MAX_WAITING:
                raise InputError(f"{MAX_WAITING} jobs are already waiting for the model; try again later.")
            self._jobs.pop(key, None)  # so that it counts as the newest
            self._jobs[key] = job = Job((function, arguments), gives_way)
            job.watch(watcher)
            self._waiting.append(job)
            self._lock.notify()
            return job

    def _forget_unwanted(self) -> None:
        """Behind one long job, those that were given up would pile up, each with its document."""
        for job in [job for job in self._waiting if not job.wanted]:
            self._waiting.remove(job)
            job.request, job.state = None, "cancelled"
        for key in [key for key, job in self._jobs.items() if not job.active][:-_KEPT]:
            del self._jobs[key]

    def _goes_on(self, job: Job) -> bool:
        """Decided under the lock, so that nobody is handed a job that is about to stop."""
        with self._lock:
            if not job.wanted:
                job.state = "cancelled"
            return job.active

    def _serve(self) -> None:
        while True:
            with self._lock:
                self._lock.wait_for(lambda: self._waiting)
                job = self._waiting.popleft()
            self._attend(job)

    def _attend(self, job: Job) -> None:
        try:
            state = self._run(job) if self._goes_on(job) else "cancelled"
        except (EOFError, OSError, pickle.UnpicklingError):
            state, job.error = "failed", "The model's process stopped, perhaps for lack of memory."
            self._end_worker()
        except Exception as error:  # this thread must outlive any job
            logging.getLogger("gistlab").exception("A job could not be run")
            state, job.error = "failed", unexpected(error)
            self._end_worker()
        job.request, job.state = None, state

    def _take_urgent(self) -> Job | None:
        with self._lock:
            if job := next((job for job in self._waiting if not job.gives_way), None):
                self._waiting.remove(job)
            return job

    def _end_worker(self) -> None:
        """Its pipes may hold half a message."""
        if worker := self._worker:
            self._worker = None
            with suppress(OSError), worker:
                worker.kill()

    def _run(self, job: Job) -> str:
        if self._worker is None or self._worker.poll() is not None:
            # -P keeps the current folder, which may be anyone's downloads, off the import path.
            command = [sys.executable, "-P", "-m", "gistlab.engine.worker"]
            # In a session of its own, the terminal's Ctrl-C cannot reach it as it starts.
            self._worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        worker, requests, replies = self._worker, self._worker.stdin, self._worker.stdout
        assert requests and replies
        job.state = "running"
        send(requests, job.request)
        while True:
            state, value = pickle.load(replies)
            if state == "failed":
                job.error = value
            else:
                job.value = value
            if state != "running":
                return state
            while job.gives_way and (urgent := self._take_urgent()):
                self._attend(urgent)
                if self._worker is not worker:  # with which this job's progress was lost
                    raise EOFError
            send(requests, self._goes_on(job))
