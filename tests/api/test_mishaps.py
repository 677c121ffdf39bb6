"""The send path when a provider, a connection or the database lets it down."""

import asyncio
import json

import openai
import pytest
from django.db import OperationalError

from conversations.models import Attempt, Message
from conversations.services import attempts, budgets
from tests.chat import GOOD
from tests.model_server import Answer, Reply, refusal
from tests.processes import wait_until

KEY = "sk-provider-secret"


def text_of(completion):
    return completion.choices[0].message.content


def test_a_connection_that_went_stale_is_made_again_within_the_attempt(chat, model):
    chat("When?")
    model.will(Reply(ending="unanswered"), GOOD)
    assert text_of(chat("Where?")) == GOOD
    assert list(Attempt.objects.values_list("number", flat=True)) == [1, 1]


def test_more_than_a_hundred_streams_reach_the_model_at_once(base_url, bot, model):
    count = 110
    model.default = Reply(wait=120)

    async def crowd():
        async with openai.AsyncOpenAI(base_url=f"{base_url}/v1", api_key=bot.key) as client:
            request = {"model": "m", "messages": [{"role": "user", "content": "When?"}], "stream": True}
            calls = [asyncio.create_task(client.chat.completions.create(**request)) for _ in range(count)]
            async with asyncio.timeout(60):
                while len(model.requests) < count:
                    await asyncio.sleep(0.05)
            for call in calls:
                call.cancel()
            await asyncio.wait(calls)

    asyncio.run(crowd())
    wait_until(lambda: Attempt.objects.filter(finish_reason="client").count() == count)


@pytest.mark.parametrize(("module", "name"), [(budgets, "settle"), (attempts, "finish")], ids=["before", "after"])
def test_a_reply_is_stored_once_if_the_database_is_lost_around_its_commit(chat, model, monkeypatch, module, name):
    real = getattr(module, name)

    def blink(*args, **kwargs):
        monkeypatch.setattr(module, name, real)
        real(*args, **kwargs)
        raise OperationalError("the connection is lost")

    monkeypatch.setattr(module, name, blink)
    model.will(GOOD)
    assert text_of(chat("When?")) == GOOD
    attempt = Attempt.objects.get()
    assert (attempt.message, attempt.run.tokens) == (Message.objects.get(role="assistant"), 30)


@pytest.mark.parametrize(
    "answer",
    [
        Answer(200, {"error": {"message": f"Wrong key: {KEY}"}}),
        Reply(ending=f"data: {json.dumps({'error': {'message': 'No', 'metadata': {'raw': [KEY]}}})}\n\n".encode()),
        Answer(401, json.dumps({"error": KEY}).replace("-", "\\u002d")),
    ],
    ids=["in a 200", "in a stream", "escaped"],
)
def test_the_providers_key_is_in_no_error_record_or_log(chat, model, caplog, answer):
    model.will(answer)
    with pytest.raises(openai.APIStatusError) as failure:
        chat("When?")
    assert "[key]" in failure.value.response.text
    assert KEY not in failure.value.response.text + Attempt.objects.get().error + caplog.text


def test_a_key_that_cannot_be_sent_is_explained_and_not_quoted(sdk, configure, caplog):
    configure(upstream_key=f"{KEY}\nmore")
    with pytest.raises(openai.APIStatusError, match="line break") as failure:
        sdk.with_options(max_retries=0).chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
    assert KEY not in failure.value.response.text + caplog.text


def test_text_that_arrives_together_with_an_error_is_gated_and_kept(chat, model):
    events = ({"choices": [{"delta": {"content": GOOD}}]}, {"error": {"message": "Overloaded"}})
    model.will(Reply(ending="".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()))
    with pytest.raises(openai.APIStatusError, match="Overloaded"):
        chat("When?")
    assert Message.objects.values_list("content", "tripped").get(discarded="failed") == (GOOD, False)


def test_the_caps_other_name_is_tried_when_openrouter_finds_no_provider(chat, model):
    model.will(refusal(404, "No endpoints found that can handle the requested parameters."), GOOD)
    assert text_of(chat("When?")) == GOOD
    assert ("max_tokens" in model.requests[1], model.requests[1]["max_completion_tokens"]) == (False, 8192)


def test_a_legacy_function_call_passes_whole(chat, model):
    deltas = [{"function_call": {"name": "time", "arguments": "{"}}, {"function_call": {"arguments": "}"}}]
    model.will(Reply(after=deltas, finish_reason="function_call"))
    choice = chat("When?").choices[0]
    assert (choice.message.function_call.arguments, choice.finish_reason) == ("{}", "function_call")


def test_a_filtered_reply_keeps_its_reason_and_is_not_regenerated(chat, model):
    model.will(Reply(finish_reason="content_filter"))
    assert (chat("When?").choices[0].finish_reason, len(model.requests)) == ("content_filter", 1)
