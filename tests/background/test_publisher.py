import threading

import pytest

from guardian.background import publisher
from tests.processes import wait_until


class Stuck(publisher.Publisher):
    """Its broker hangs until released, and then fails once."""

    def __init__(self):
        super().__init__()
        self.batches, self.release = [], threading.Event()

    def _send(self, nudges):
        self.batches.append(list(nudges))
        if len(self.batches) == 1:
            self.release.wait()
            raise TimeoutError


@pytest.fixture
def stuck():
    stuck = Stuck()
    stuck.put("first")
    wait_until(lambda: stuck.batches)
    yield stuck
    stuck.release.set()


def test_equal_nudges_become_one_and_go_out_after_a_failure(stuck):
    for _ in range(1000):
        stuck.put("screen")
        stuck.put("answer", 7)
    stuck.release.set()
    assert wait_until(lambda: stuck.batches[1:]) == [[("screen", ()), ("answer", (7,))]]


def test_nudges_do_not_pile_up_behind_a_hung_broker(stuck):
    for number in range(publisher.BACKLOG * 2):
        stuck.put("answer", number)
    stuck.release.set()
    assert len(wait_until(lambda: stuck.batches[1:])[0]) == publisher.BACKLOG
