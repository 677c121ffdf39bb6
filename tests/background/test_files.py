from concurrent.futures import ThreadPoolExecutor
from queue import Empty

import pytest
from kombu import Connection

from guardian.background.files import Transport


@pytest.fixture
def channel(tmp_path):
    return lambda: Connection("localhost", transport=Transport, transport_options={"folder": tmp_path}).channel()


def message(number):
    return {"headers": {"task": "work"}, "body": str(number), "padding": "x" * 20_000}


def test_busy_readers_get_each_message_whole_and_once(channel):
    taken = []

    def write():
        writer = channel()
        for number in range(500):
            writer._put("queue", message(number))

    def read():
        reader = channel()
        while not writing.done() or reader._size("queue"):
            try:
                taken.append(int(reader._get("queue")["body"]))
            except Empty:
                continue

    with ThreadPoolExecutor(3) as pool:
        writing = pool.submit(write)
        readers = [pool.submit(read), pool.submit(read)]
    assert [reader.result() for reader in readers] == [None, None]
    assert sorted(taken) == list(range(500))


def test_repeats_do_not_pile_up(channel):
    for _ in range(20):
        channel()._put("queue", message(1))
    assert channel()._size("queue") == 1


def test_a_file_emptied_by_a_power_cut_is_dropped(channel, tmp_path):
    (tmp_path / "broken.queue").touch()
    with pytest.raises(Empty):
        channel()._get("queue")
    assert not list(tmp_path.iterdir())
