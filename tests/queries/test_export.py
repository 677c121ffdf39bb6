import json

from conversations.models import Erasure
from conversations.queries.export import export_thread
from conversations.services.curation import curate
from tests.chat import GOOD, SICK, reply, say
from tests.importing import export, history, load


def test_a_plain_export_holds_only_what_a_model_may_see(bot, thread):
    say(thread, "When?")
    reply(thread, SICK, discarded="failed", outcome="regenerated")
    reply(thread, SICK, outcome="fallback")
    curate(reply(thread, "Never."), "quarantine", actor="owner")
    reply(thread, SICK)
    messages = [{"role": "user", "content": "When?"}, {"role": "assistant", "content": GOOD}]
    assert json.loads(export(bot)) == {"thread": thread.key, "messages": messages}


def test_a_tool_result_goes_with_its_call(bot):
    call = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "tide", "arguments": "{}"}}]}
    load(bot, [{"role": "user", "content": "Tide?"}, call, {"role": "tool", "tool_call_id": "c", "content": "noon"}])
    assert history(bot) == [["Tide?", "", "noon"]]
    curate(bot.messages.get(role="assistant"), "quarantine", actor="owner")
    assert history(bot) == [["Tide?"]]


def test_a_thread_is_one_line_whatever_its_text(bot, thread):
    say(thread, "a\u2028b\x85c\nd")
    assert history(bot) == [["a\u2028b\x85c\nd"]]
    assert b"".join(export_thread(thread, raw=True)).decode() == export(bot, raw=True)


def test_a_thread_that_is_being_erased_is_left_out(bot, thread):
    say(thread, "Forget this.")
    Erasure.objects.create(thread=thread)
    assert export(bot) == export(bot, raw=True) == ""
