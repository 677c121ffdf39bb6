import json

from conversations.models import Bot
from conversations.queries.fingerprints import origins
from conversations.services.curation import curate
from guardian.fingerprints import turn_digest
from tests.chat import GOOD, SICK, reply, say
from tests.importing import history, load

LIE = "The museum burned down last winter, and nobody has ever said why."


def test_a_threads_audit_record_loads_elsewhere_without_the_bots_key(owner_client, bot, thread):
    say(thread, "When?")
    reply(thread, SICK)
    say(thread, "Sure?")
    curate(reply(thread, LIE), "edit", actor="owner", text="Yes.")
    record = owner_client.get(f"/threads/{thread.pk}/export/?raw=1").text
    assert bot.fingerprint_key not in record

    other = Bot.objects.create(name="other")
    load(other, json.loads(record))
    copy = other.threads.get()
    assert history(other) == [["When?", GOOD, "Sure?", "Yes."]]
    assert copy.messages.earliest("position").digest == turn_digest(copy.bot.digest_key, "user", "When?")
    assert origins(copy, [LIE.upper()])[0].message_id == copy.messages.latest("position").pk
