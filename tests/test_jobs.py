import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from conftest import until
from slow_work import count, crash, refuse

from gistlab.engine.jobs import MAX_WAITING, JobQueue
from gistlab.errors import InputError


@pytest.fixture
def queue(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    return JobQueue()


def test_the_same_work_is_one_job_which_ends_with_its_last_value(queue):
    job = queue.submit("ann", count, 30)
    assert queue.submit("bob", count, 30) is job
    until(lambda: not job.active)
    assert (job.state, job.value) == ("done", 29)


def test_a_job_streams_and_is_cancelled_when_its_last_watcher_leaves(queue):
    job = queue.submit("ann", count, 10**6)
    queue.submit("bob", count, 10**6)
    job.release("ann")
    until(lambda: (job.value or 0) > 40)
    job.release("bob")
    until(lambda: job.state == "cancelled")
    again = queue.submit("ann", count, 10**6)
    again.release("ann")
    assert again is not job


@pytest.mark.parametrize(("work", "message"), [(refuse, "It cannot be done."), (crash, "process stopped")])
def test_a_failure_is_explained_and_the_next_job_runs(queue, work, message):
    failing, following = queue.submit("ann", work), queue.submit("ann", count, 3)
    until(lambda: not following.active)
    assert failing.state == "failed" and message in failing.error
    assert following.value == 2


def test_a_job_that_gives_way_lets_others_by_and_goes_on_where_it_was(queue):
    long = queue.submit("ann", count, 10**6, gives_way=True)
    reached = until(lambda: (long.value or 0) > 40 and long.value)
    other, failing = queue.submit("ann", count, 4, gives_way=True), queue.submit("bob", refuse)
    quick = queue.submit("bob", count, 3)
    until(lambda: not quick.active)
    assert (failing.state, quick.value, other.state) == ("failed", 2, "waiting")
    paused = long.value
    assert until(lambda: long.value != paused and long.value) > paused >= reached
    long.release("ann")
    until(lambda: other.state == "done")


def test_a_job_that_gave_way_to_a_crash_is_told(queue):
    long = queue.submit("ann", count, 10**6, gives_way=True)
    queue.submit("bob", crash)
    following = queue.submit("bob", count, 3)
    until(lambda: not following.active)
    assert "process stopped" in long.error and following.value == 2


def test_a_job_that_cannot_be_sent_fails_alone(queue):
    failing, following = queue.submit("ann", count, lambda: 3), queue.submit("ann", count, 3)
    until(lambda: not following.active)
    assert failing.state == "failed" and "log has the details" in failing.error
    assert following.value == 2


@pytest.fixture
def busy(queue):
    job = queue.submit("bob", count, 10**6)
    until(lambda: job.state == "running")
    yield queue
    job.release("bob")


def test_a_full_queue_refuses_at_once_and_has_room_when_someone_leaves(busy):
    jobs = [busy.submit("ann", count, i) for i in range(MAX_WAITING)]
    with pytest.raises(InputError, match="32 jobs are already waiting"):
        busy.submit("ann", count, 100)
    assert busy.submit("cat", count, 1) is jobs[1]
    jobs[0].release("ann")
    assert busy.submit("ann", count, 100).state == "waiting"


def test_jobs_that_were_given_up_do_not_pile_up_behind_a_long_one(busy):
    jobs = []
    for number in range(500):
        (job := busy.submit("ann", count, number)).release("ann")
        jobs.append(weakref.ref(job))
    held = [job for job in (reference() for reference in jobs) if job]
    assert len(held) < 100 and sum(job.request is not None for job in held) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="there, it ends when it next reports")
def test_a_silent_worker_does_not_outlive_a_killed_server(queue):
    program = (
        "import os, conftest, slow_work; from gistlab.engine.jobs import JobQueue;"
        "job = JobQueue().submit('ann', slow_work.hang); conftest.until(lambda: job.value); os._exit(0)"
    )
    # The worker shares this standard error, which so ends only when the worker does.
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120).stderr == b""
