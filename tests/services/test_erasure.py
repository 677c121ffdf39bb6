from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import CASCADE, Sum
from django.utils import timezone

from conversations import models
from conversations.models import Fingerprint, Message, Source, Tally, Thread
from conversations.queries.visible import visible_threads
from conversations.services import batches, budgets, erasure, rescans, uploads
from conversations.services.alerts import record_alert
from conversations.services.curation import curate
from conversations.services.erasure import delete_bot, discard_thread, erase_thread, expire_messages
from conversations.tasks import erasure as erasure_tasks
from guardian.usage import Usage
from tests.chat import GOOD, SICK, reply, say
from tests.logs.samples import as_bytes, openai_chat

SECRET = "Quillfeather"
PRIVATE = f"My landlord, Mr {SECRET}, keeps the spare key under the third flowerpot from the door."


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 2)


@pytest.fixture
def private_thread(bot):
    """A thread that every feature has had a hand in."""
    thread = Thread.objects.create(bot=bot, key=f"user:{SECRET}", title=SECRET, source=Source.WHATSAPP)
    question = say(thread, PRIVATE, external_id=SECRET)
    calls = [{"id": "a", "function": {"name": "note", "arguments": PRIVATE}}]
    answer = reply(thread, f"{PRIVATE} {SICK}", reasoning=PRIVATE, tool_calls=calls)
    curate(reply(thread, PRIVATE), "edit", actor="owner", text=f"Ask Mr {SECRET}.")

    exchange = models.Exchange.objects.create(thread=thread, source=Source.REST, user_turn=question, reply=answer)
    attempt = models.Attempt(exchange=exchange, number=1, thread=thread, message=answer, error=PRIVATE)
    budgets.record(attempt, Usage(100, 20))
    attempt.run = models.Run.objects.create(bot=bot, thread=thread)
    attempt.save()
    record_alert(models.Alert.Kind.FALLBACK, message=answer, summary=PRIVATE)
    record_alert(models.Alert.Kind.RUN_STOPPED, run=attempt.run, summary=PRIVATE)
    models.Mute.objects.create(thread=thread)
    models.Judgement.objects.create(message=answer, bot=bot, verdicts=[{"reason": PRIVATE}])
    inbound = models.Inbound.objects.create(thread=thread, turn=question, reply=answer)
    inbound.chunks.create(number=1, text=PRIVATE)

    bot.rules = {"loop": {"mode": "report"}}
    for scope in (None, thread):
        rescans.work(rescans.start(bot, scope, actor="owner").pk, seconds=60)
    return thread


def tables_holding(text):
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            rows = [
                [bytes(cell) if isinstance(cell, memoryview) else cell for cell in row] for row in cursor.fetchall()
            ]
            if text in str(rows):
                found.add(table)
    return found


def counters():
    return dict(Tally.objects.values_list("counter").annotate(total=Sum("count")).exclude(total=0))


@pytest.mark.parametrize("delete", [erase_thread, discard_thread, lambda thread: delete_bot(thread.bot)])
def test_no_table_holds_the_text_afterwards(private_thread, delete):
    assert len(tables_holding(SECRET)) >= 7
    delete(private_thread)
    assert tables_holding(SECRET) == set()


def test_an_interrupted_erasure_stays_hidden_and_the_sweep_finishes_it(private_thread, monkeypatch):
    def first_batch_only(ids):
        yield ids[:1]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(erasure, "message_batches", first_batch_only)
        erase_thread(private_thread)
    assert (Message.objects.count(), visible_threads().count()) == (2, 0)

    monkeypatch.setattr(erasure_tasks, "nudge", lambda name: getattr(erasure_tasks, name)())
    erasure_tasks.resume_erasures()
    assert tables_holding(SECRET) == set()


def test_whatever_points_at_a_thread_or_message_goes_with_the_thread():
    """A new table fails this until it cascades, or is named here as one that holds no text."""
    links = [
        (model, field)
        for model in apps.get_app_config("conversations").get_models()
        for field in model._meta.fields
        if field.related_model in (Thread, Message)
    ]
    going = {model for model, field in links if field.remote_field.on_delete is CASCADE}
    assert {model for model, _ in links} - going == {Fingerprint, models.Transcript}


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reuses the space in its own time.")
def test_the_database_files_do_not_hold_the_text_either(transactional_db, private_thread):
    database = Path(connection.settings_dict["NAME"])

    def is_on_disk():
        return any(SECRET.encode() in path.read_bytes() for path in database.parent.glob(f"{database.stem}*[3l]"))

    assert is_on_disk()
    erase_thread(private_thread)
    assert not is_on_disk()


def test_erasure_leaves_fingerprints_and_discarding_leaves_none(bot, thread, private_thread):
    discard_thread(private_thread)
    assert not Fingerprint.objects.exists()
    reply(thread, PRIVATE)
    erase_thread(thread)
    kinds = set(Fingerprint.objects.filter(message=None).values_list("kind", flat=True))
    assert kinds >= {Fingerprint.Kind.TURN, Fingerprint.Kind.WORDING, Fingerprint.Kind.PASSAGE}


def test_an_uploaded_log_leaves_no_trace_and_does_not_come_back(bot, owner_client):
    def upload(name):
        file = SimpleUploadedFile(name, as_bytes(openai_chat(PRIVATE, SICK)))
        owner_client.post("/upload/", {"bot": bot.name, "file": file}, follow=True)
        uploads.load_upload(models.Upload.objects.latest("pk").pk)

    upload(f"Chat with {SECRET}.json")
    erase_thread(Thread.objects.get())
    upload("again.json")
    assert (tables_holding(SECRET), Thread.objects.count()) == (set(), 0)


def test_spend_stays_counted(private_thread):
    before = list(models.Spend.objects.order_by("pk").values())
    erase_thread(private_thread)
    assert before
    assert list(models.Spend.objects.order_by("pk").values()) == before


def test_other_threads_and_their_figures_are_untouched(thread, private_thread):
    kept = reply(thread, GOOD)
    erase_thread(private_thread)
    assert (list(Message.objects.all()), counters()) == ([kept], {"replies": 1})


def test_deleting_single_turns_keeps_the_threads_totals_right(thread):
    older = reply(thread, SICK, sent_at=timezone.now() - timedelta(days=1))
    expire_messages([say(thread, "Hello").pk, reply(thread, SICK).pk, reply(thread, GOOD).pk])
    thread.refresh_from_db()
    totals = (thread.message_count, thread.reply_count, thread.trip_count, thread.last_tripped_at)
    assert totals == (1, 1, 1, older.sent_at)
