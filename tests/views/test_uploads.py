from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from conversations.models import Bot, Upload, UploadPart
from conversations.services import uploads
from conversations.tasks.uploads import tidy_imports
from guardian.logs import limits
from tests.chat import GOOD, SICK
from tests.importing import history
from tests.logs.samples import as_bytes, openai_chat


@pytest.fixture
def send(owner_client, bot):
    def send(log, bot="companion", name="chat.txt"):
        return owner_client.post("/upload/", {"bot": bot, "file": SimpleUploadedFile(name, as_bytes(log))}, follow=True)

    return send


@pytest.fixture
def after_work(owner_client):
    """The newest upload's page, once the worker has had its turn."""

    def after_work(**answer):
        upload = Upload.objects.latest("pk")
        if answer:
            owner_client.post(upload.get_absolute_url(), answer)
        uploads.load_upload(upload.pk)
        return owner_client.get(upload.get_absolute_url()).text

    return after_work


def test_a_log_loads_in_the_background_and_its_bytes_go(bot, send, after_work, monkeypatch):
    monkeypatch.setattr(UploadPart, "BYTES", 100)
    assert "Waiting for the worker" in send(openai_chat("When?", SICK)).text
    assert history(bot) == []
    assert "1 of 1 reply tripped" in after_work()
    assert (history(bot), UploadPart.objects.count()) == ([["When?", GOOD]], 0)


def test_a_new_name_creates_the_bot(send, after_work):
    send(openai_chat("Hi"), bot="fresh")
    after_work()
    assert history(Bot.objects.get(name="fresh")) == [["Hi"]]


def test_asks_for_the_order_of_dates_and_for_the_bot(bot, send, after_work):
    send("01/02/25, 10:00 - Me: Hi\n01/02/25, 10:01 - <b>Bot</b>: Hello")
    assert "01/02/25" in after_work()
    assert "&lt;b&gt;Bot&lt;/b&gt;" in after_work(choice=1)
    assert "No reply tripped" in after_work(choice=1)
    reply = bot.messages.get(role="assistant")
    assert (reply.content, reply.sent_at.month) == ("Hello", 1)
    assert Upload.objects.values_list("assistant", "question").get() == ("", None)


def test_a_bad_file_shows_its_line_and_cause(send, after_work):
    send('{"messages": []}\n{"messages": [1]}')
    assert "Line 2: message 1: it should be an object" in after_work()
    assert not UploadPart.objects.exists()


def test_a_file_over_the_limit_is_refused(send, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
    assert "field-error" in send(openai_chat("Hi")).text
    assert not Upload.objects.exists()


def test_a_dead_workers_upload_is_taken_up_again_but_not_for_ever(send, after_work):
    send(openai_chat("Hi"))
    Upload.objects.update(state="loading", lease_until=timezone.now() + timedelta(seconds=9), tries=uploads.MAX_TRIES)
    assert not uploads.due_uploads().exists()
    Upload.objects.update(lease_until=timezone.now())
    assert uploads.due_uploads().exists()
    assert "The worker stopped" in after_work()


def test_cancelling_deletes_the_file(send, owner_client):
    send(openai_chat("Hi"))
    owner_client.post(f"/upload/{Upload.objects.get().pk}/delete/")
    assert not UploadPart.objects.exists()


def test_an_unanswered_upload_goes_after_a_day(send, after_work):
    send("25/02/25, 10:00 - Me: Hi")
    after_work()
    Upload.objects.update(created_at=timezone.now() - uploads.KEPT_FOR)
    tidy_imports()
    assert not Upload.objects.exists()
