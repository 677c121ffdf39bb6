from urllib.parse import urlencode, urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from conversations.models import Bot, Chunk, Inbound, Thread
from conversations.tasks.whatsapp import answer_whatsapp
from conversations.whatsapp.answering import threads_due, unfinished
from tests.twilio_server import signature

ORIGIN = "https://guardian.example.com"


class Channel:
    """A WhatsApp bot, with the test as both Twilio and the worker."""

    def __init__(self, bot, twilio):
        self.bot, self.twilio = bot, twilio

    def set(self, **settings):
        Bot.objects.filter(pk=self.bot.pk).update(**settings)

    def post(self, form, url=f"{ORIGIN}/whatsapp/companion/", signed=None):
        """As a reverse proxy passes it on: plain HTTP, to another host name."""
        return Client(enforce_csrf_checks=True).post(
            urlsplit(url)._replace(scheme="", netloc="").geturl(),
            urlencode(form),
            content_type="application/x-www-form-urlencoded",
            headers={"X-Twilio-Signature": signature(url, form) if signed is None else signed},
        )

    def hear(self, text, **fields):
        form = self.twilio.incoming(text, **fields)
        assert self.post(form).status_code == 200
        return form

    def work(self):
        for thread_id in threads_due():
            answer_whatsapp(thread_id)

    def work_after_the_pause(self):
        unfinished().update(due_at=timezone.now())
        self.work()

    def ask(self, text="Hello", **fields):
        self.hear(text, **fields)
        self.work()

    def report(self, index, status, **fields):
        sent = self.twilio.sent[index]
        form = {"MessageSid": sent["MessageSid"], "MessageStatus": status} | fields
        assert self.post(form, sent["StatusCallback"]).status_code == 200

    @property
    def transcript(self):
        return list(Thread.objects.get().messages.order_by("position").values_list("content", flat=True))

    @property
    def inbound(self):
        return Inbound.objects.latest("id")

    @property
    def statuses(self):
        return [Chunk.Status(chunk.status).name.lower() for chunk in self.inbound.chunks.all()]


@pytest.fixture
def channel(transactional_db, bot, model, twilio, settings):
    settings.GUARDIAN_URL = ORIGIN
    channel = Channel(bot, twilio)
    channel.set(upstream_url=model.url, model="scripted", system_prompt="Be kind.", **twilio.settings)
    return channel
