import time
from pathlib import Path

import pytest
from slow_work import count, crash, refuse

from gistlab.engine.jobs import MAX_WAITING, JobQueue
from gistlab.errors import InputError


@pytest.fixture
def queue(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    return JobQueue()


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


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


def test_a_full_queue_refuses_at_once(queue):
    jobs = [queue.submit("ann", count, 10**6 + i) for i in range(MAX_WAITING)]
    with pytest.raises(InputError, match="already waiting"):
        queue.submit("ann", count, 1)
    for job in jobs:
        job.release("ann")
