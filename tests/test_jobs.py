import threading

import pytest

from dbp import DbpError, jobs
from dbp.jobs import Job, JobQueue
from dbp.parallel import thread_map


@pytest.fixture
def queue():
    queue = JobQueue()
    yield queue
    queue.close()


def endless(progress):
    while True:
        progress("Working", 1, 2)
        threading.Event().wait(0.01)


def finished(job):
    assert job.finished.wait(30)
    return job


def test_long_jobs_wait_in_turn_and_quick_ones_pass_them(queue):
    first, second, third = (
        queue.submit(Job("predict", False, 0), work) for work in (endless, endless, lambda _: "done")
    )
    assert [queue.ahead_of(job) for job in (first, second, third)] == [0, 1, 2]
    assert finished(queue.submit(Job("predict", True, 0), lambda _: 7)).result == 7
    queue.discard(second)
    assert queue.ahead_of(third) == 1
    queue.discard(first)
    assert finished(third).result == "done"
    assert (queue.get(first.id), str(first.error)) == (None, "The job was cancelled.")


def test_a_fault_is_reported_without_its_details(queue):
    assert "secret" not in str(finished(queue.submit(Job("predict", True, 0), lambda _: {}["secret"])).error)


def test_results_are_bounded_and_expire(queue, monkeypatch):
    old, new = (finished(queue.submit(Job("predict", True, jobs.KEPT_BYTES * 2 // 3), str)) for _ in range(2))
    assert (queue.get(old.id), queue.get(new.id)) == (None, new)
    monkeypatch.setattr(jobs, "KEPT_SECONDS", -1)
    queue.sweep()
    assert queue.get(new.id) is None


def test_a_full_queue_refuses(queue, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_WAITING", 1)
    queue.submit(Job("predict", False, 0), endless)
    with pytest.raises(DbpError, match="queue is full"):
        queue.submit(Job("predict", False, 0), endless)


def test_a_long_job_leaves_a_core_while_pages_are_in_use(monkeypatch):
    monkeypatch.setattr(jobs, "cores", lambda: 2)
    queue, busy = JobQueue(), threading.Lock()
    queue.page_last_drawn = float("inf")

    def runs_alone(_):
        alone = busy.acquire(blocking=False)
        threading.Event().wait(0.01)
        if alone:
            busy.release()
        return alone

    job = queue.submit(Job("predict", False, 0), lambda _: list(thread_map(runs_alone, range(8), threads=4)))
    assert finished(job).result == [True] * 8
