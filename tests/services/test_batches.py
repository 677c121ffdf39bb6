from conversations.services.batches import BATCH_CHARS, message_batches
from tests.chat import say


def test_long_messages_come_fewer_to_a_batch(thread):
    ids = [say(thread, "x" * length).pk for length in (10, 10, 2 * BATCH_CHARS, BATCH_CHARS // 2, 10)]
    assert list(message_batches(ids)) == [ids[:2], ids[2:3], ids[3:]]
