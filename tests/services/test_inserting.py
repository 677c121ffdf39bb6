from django.forms import model_to_dict

from conversations.models import Finding, Message, Role
from conversations.services.inserting import ROWS_PER_STATEMENT, insert


def messages(thread):
    details = {"bot": thread.bot, "thread": thread, "role": Role.USER, "sent_at": thread.created_at, "digest": -(2**63)}
    return [
        Message(position=n, content=f"100% {{{n}}}", kept=[[0, n]] if n % 2 else None, **details)
        for n in range(ROWS_PER_STATEMENT + 1)
    ]


def test_stores_what_bulk_create_stores_and_sets_the_ids(thread):
    ours, djangos = messages(thread), Message.objects.bulk_create(messages(thread))
    insert(ours)
    stored = Message.objects.in_bulk()
    for one, other in zip(ours, djangos, strict=True):
        assert model_to_dict(stored[one.pk], exclude=["id"]) == model_to_dict(stored[other.pk], exclude=["id"])


def test_a_row_may_point_at_one_that_was_inserted_after_it_was_made(thread):
    message = messages(thread)[0]
    finding = Finding(message=message, start=0, end=1, value=1, threshold=1, enforced=True, sent_at=message.sent_at)
    insert([message])
    insert([finding])
    assert message.findings.get() == finding
