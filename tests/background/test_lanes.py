import threading

import pytest
from celery import Celery

from guardian.background.lanes import Lane, LanePool, threads
from tests.processes import wait_until


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


def test_repeats_during_a_job_become_one_more_run(release):
    lane, runs = Lane("work", width=4), []

    def job():
        runs.append("began")
        release.wait()
        runs.append("ended")

    lane.offer("key", job)
    wait_until(lambda: runs)
    assert [lane.offer("key", job) for _ in range(3)] == [True, False, False]
    release.set()
    assert wait_until(lambda: len(runs) == 4 and runs) == ["began", "ended", "began", "ended"]


def test_a_failed_job_does_not_block_its_key():
    lane, done = Lane("work", width=1), threading.Event()
    lane.offer("key", lambda: 1 / 0)
    wait_until(lambda: lane.offer("key", done.set))
    assert done.wait(30)


def test_slow_tasks_cannot_starve_another_kind(release):
    app, swept, started = Celery(set_as_current=False, fixups=[]), threading.Event(), []

    @app.task(name="slow", shared=False)
    @threads(2)
    def slow():
        started.append(True)
        release.wait()

    @app.task(name="quick", shared=False)
    def quick():
        swept.set()

    pool = LanePool(app=app)
    pool.start()

    def apply(name, body):
        pool.on_apply(lambda *_: app.tasks[name].run(), (name, "id", {}, body), {}, callback=id, accept_callback=max)

    for number in range(50):
        apply("slow", number)
    apply("quick", 0)
    assert swept.wait(30)
    assert wait_until(lambda: len(started) == 2)
