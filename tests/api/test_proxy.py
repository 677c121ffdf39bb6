import http.client
import json
import threading

import openai
import pytest

from conversations.models import Attempt, Bot, Message
from guardian import specimens
from tests.chat import GOOD, LOOP, SICK
from tests.model_server import USAGE, Answer, Reply, refusal, tool_call
from tests.processes import wait_until

LONG = (
    f"{GOOD} Tickets cost twelve pounds, though children go free. The cafe on the top floor has a view of the "
    "harbour, and it is quiet before noon. Do take a coat, since the east wing is never heated in spring."
)
JSON = {"response_format": {"type": "json_object"}}


@pytest.fixture(params=["whole", "streamed"])
def ask(request, sdk):
    """The final completion, whichever way it came."""

    def whole(text="When?", **options):
        return sdk.chat.completions.create(model="scripted", messages=[{"role": "user", "content": text}], **options)

    def streamed(text="When?", **options):
        state = openai.lib.streaming.chat.ChatCompletionStreamState()
        for chunk in whole(text, stream=True, stream_options={"include_usage": True}, **options):
            state.handle_chunk(chunk)
        return state.current_completion_snapshot

    return {"whole": whole, "streamed": streamed}[request.param]


def shown(stream):
    return "".join(choice.delta.content or "" for chunk in stream for choice in chunk.choices)


def test_a_healthy_reply_passes_with_its_usage_and_unknown_fields(ask, model):
    model.will(Reply(LONG, after=[{"annotations": [{"type": "note"}]}], extra={"provider": "Fast", "novel": [1]}))
    answer = ask(temperature=0.3, extra_body={"top_k": 5})
    assert (answer.choices[0].message.content, answer.choices[0].finish_reason) == (LONG, "stop")
    assert (answer.usage.total_tokens, answer.novel, len(answer.choices[0].message.annotations)) == (30, [1], 1)
    assert model.requests[0].items() >= {"top_k": 5, "temperature": 0.3, "stream": True, "max_tokens": 8192}.items()
    assert model.headers[0]["Authorization"] == "Bearer sk-provider-secret"
    assert Attempt.objects.values_list("provider", "input_tokens", "message__content").get() == ("Fast", 20, LONG)


def test_a_loop_is_hung_up_on_before_two_percent_of_it_is_generated(ask, model):
    incident = specimens.brighton()
    model.will(reply := Reply(incident.text[: len(incident.text) // 50], ending="hang"))
    choice = ask(incident.prompt).choices[0]
    assert choice.message.content.startswith(incident.healthy.strip())
    assert choice.message.content.count("Brighton. Brighton. Brighton.") == 0
    assert choice.finish_reason == "stop"
    wait_until(lambda: reply.hung_up)
    assert Message.objects.get(role="assistant").raw_text == incident.text[: len(Message.objects.last().raw)]


def test_the_client_sees_only_the_second_attempt(ask, model):
    model.will(LOOP, GOOD)
    assert ask(frequency_penalty=0.8).choices[0].message.content == GOOD
    assert [request["frequency_penalty"] for request in model.requests] == [0.8, 1.3]


def test_two_sick_attempts_get_the_fallback_line(ask, model, bot):
    model.default = LOOP
    assert ask().choices[0].message.content == bot.fallback_text
    assert len(model.requests) == 2


def test_tool_calls_pass_whole(ask, model):
    calls = tool_call("weather", '{"city": "Oslo"}') + tool_call("time", "{}", "call_2", 1)
    model.will(Reply(after=calls, finish_reason="tool_calls"))
    choice = ask().choices[0]
    made = [(call.id, call.function.name, call.function.arguments) for call in choice.message.tool_calls]
    assert made == [("call_1", "weather", '{"city": "Oslo"}'), ("call_2", "time", "{}")]
    assert (choice.finish_reason, choice.message.content) == ("tool_calls", None)


def test_tool_calls_without_an_index_keep_their_extra_content(ask, model):
    calls = [
        {"id": id, "type": "function", "function": {"name": "f", "arguments": "{}"}, "extra_content": {"sign": id}}
        for id in "ab"
    ]
    model.will(Reply(after=[{"tool_calls": [call]} for call in calls]))
    assert [call.extra_content for call in ask().choices[0].message.tool_calls] == [{"sign": "a"}, {"sign": "b"}]


@pytest.mark.parametrize(
    ("sick", "rule"),
    [
        (Reply(after=tool_call("say", '{"text": "' + LOOP), ending="hang"), "argument_loop"),
        (Reply(before=[{"reasoning_content": " Brighton."}] * 200, ending="hang"), "reasoning_loop"),
        (Reply(before=[{"reasoning_details": [{"text": " Brighton."}]}] * 200, ending="hang"), "reasoning_loop"),
        (Reply(after=tool_call("say", '{"text": "Hel'), finish_reason="length"), "cut_off"),
    ],
    ids=["arguments", "reasoning", "reasoning details", "cut off"],
)
def test_a_fault_beside_the_text_is_regenerated(ask, model, sick, rule):
    model.will(sick, GOOD)
    message = ask().choices[0].message
    assert (message.content, message.tool_calls) == (GOOD, None)
    failed = Message.objects.get(discarded="failed")
    assert failed.findings.filter(rule=rule, enforced=True).exists()


def test_a_leading_reasoning_block_moves_to_its_field_and_needs_no_review(ask, model):
    model.will("<think>They want the hours.</think>\n\n" + LONG)
    message = ask().choices[0].message
    assert (message.content, message.reasoning_content.strip()) == (LONG, "They want the hours.")
    assert Message.objects.values_list("outcome", "flagged").get(role="assistant") == ("clean", False)


def test_a_reasoning_field_passes(ask, model):
    model.will(Reply(LONG, before=[{"reasoning": "First, "}, {"reasoning": "the hours."}]))
    assert ask().choices[0].message.reasoning == "First, the hours."


def test_a_refusal_is_not_an_empty_reply(ask, model):
    model.will(Reply(after=[{"refusal": "I cannot help with that."}]))
    assert ask().choices[0].message.refusal == "I cannot help with that."


def test_a_reply_that_reached_the_cap_is_not_sick(ask, model):
    model.will(Reply(LONG[:150], finish_reason="length"))
    choice = ask(max_tokens=30).choices[0]
    assert (choice.message.content, choice.finish_reason, model.requests[0]["max_tokens"]) == (LONG[:150], "length", 30)


def test_json_that_looks_like_a_tool_call_passes_when_json_was_asked_for(ask, model):
    model.will(text := json.dumps({"name": "search", "arguments": {"query": "museums"}}))
    assert ask(**JSON).choices[0].message.content == text


@pytest.mark.parametrize("broken", ['{"a": 1', '[{"a": 1}', '{"a": "}', '{"a": "\\"}'])
def test_json_that_stops_short_is_regenerated(ask, model, broken):
    model.will(broken, '{"a": "{"}')
    assert ask(**JSON).choices[0].message.content == '{"a": "{"}'


def test_an_emoji_split_between_chunks_is_stored_whole(ask, model):
    model.will(Reply(LONG, before=[{"content": "Hello \ud83d"}, {"content": "\ude42 "}]))
    assert ask().choices[0].message.content == f"Hello 🙂 {LONG}"
    assert Message.objects.latest("pk").content == f"Hello 🙂 {LONG}"


def test_json_is_regenerated_and_then_fails_clearly(ask, model):
    model.default = '{"answer": "' + SICK * 3
    with pytest.raises(openai.APIStatusError) as failure:
        ask(**JSON)
    assert (failure.value.code, len(model.requests)) == ("no_usable_reply", 2)


def test_a_server_that_ignores_streaming_still_works(ask, model):
    choice = {"index": 0, "message": {"role": "assistant", "content": SICK}, "finish_reason": "length"}
    model.will(Answer(200, {"id": "x", "choices": [choice], "usage": USAGE}))
    assert ask().choices[0].message.content.count("Brighton") <= 2


@pytest.mark.parametrize(
    ("answer", "status", "said"),
    [
        (refusal(400, "Bad model", code="model_not_found"), 400, "Bad model"),
        (Answer(400, [{"error": {"message": "In an array", "code": 400}}]), 400, "In an array"),
        (Answer(200, {"error": {"message": "Inside a 200", "code": 429}}), 429, "Inside a 200"),
        (Answer(200, {"choices": None}), 502, "not a chat completion"),
        (Answer(200, "<html>"), 502, "not a chat completion"),
        (Reply("Hel", ending=b'data: {"error": {"message": "Overloaded"}}\n\n'), 502, "Overloaded"),
        (Reply("Hel", ending=b'error: {"message": "Context full"}\n\ndata: [DONE]\n\n'), 502, "Context full"),
        (Reply("Hel", ending=b'data: {"object": "error", "message": "No room"}\n\ndata: [DONE]\n\n'), 502, "No room"),
        (Reply("Hel", ending=b"data: garbage\n\n"), 502, "not a chat completion"),
        (Reply("Hel", ending=b'data: {"choices": [{"delta": {"content": 5}}]}\n\n'), 502, "not a chat completion"),
        (Reply("Hel", finish_reason="error"), 502, "reported an error"),
        (Reply("Hel", ending="silence"), 502, "ended before"),
        (Reply("Hel", ending="drop"), 502, "broke"),
        (Reply("Hel", ending="hang"), 504, "idle_timeout"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_providers_error_is_an_error_that_is_not_retried_and_never_text(ask, model, configure, answer, status, said):
    configure(idle_timeout=0.3 if status == 504 else 30)
    model.will(answer)
    with pytest.raises(openai.APIStatusError, match=said) as failure:
        ask()
    assert (failure.value.status_code, len(model.requests)) == (status, 1)
    assert not Message.objects.filter(role="assistant", discarded="").exists()


def test_an_error_after_text_was_shown_is_raised_from_the_stream(chat, model):
    model.will(Reply(LONG, hold=(was_shown := threading.Event()), after=[{}], ending="silence"))
    stream = chat("When?", stream=True)
    was_shown.set()
    with pytest.raises(openai.APIError, match="ended before"):
        shown(stream)


def test_a_rate_limit_before_any_generation_may_be_retried(chat, model):
    model.will(Answer(429, {"error": {"message": "Slow down"}}, {"Retry-After": "0"}), GOOD)
    assert chat("When?", thread="t").choices[0].message.content == GOOD
    assert Message.objects.filter(role="user").count() == 1


def test_an_error_in_the_second_attempt_is_not_retried(chat, model):
    model.will(LOOP, refusal(500, "Down"))
    with pytest.raises(openai.InternalServerError):
        chat("When?")
    assert len(model.requests) == 2


def test_the_providers_key_is_not_passed_back_in_its_error(chat, model):
    model.will(refusal(401, "Wrong key: sk-provider-secret"))
    with pytest.raises(openai.AuthenticationError, match=r"Wrong key: \[key\]"):
        chat("When?")


def test_a_slow_trickle_ends_at_the_total_timeout(chat, model, configure):
    configure(total_timeout=0.3)
    model.will(Reply(LONG, pause=0.05))
    with pytest.raises(openai.APIStatusError, match="total_timeout"):
        chat("When?")


def test_a_client_that_hangs_up_stops_the_model_and_what_there_was_is_stored(chat, model):
    model.will(reply := Reply(LONG, ending="hang"))
    with chat("When?", stream=True) as stream:
        next(stream)
    stored = wait_until(Message.objects.filter(role="assistant").first)
    assert (LONG.startswith(stored.content), stored.attempt.finish_reason) == (True, "client")
    wait_until(lambda: reply.hung_up)


def test_a_client_that_stops_waiting_stops_the_model_too(base_url, bot, model):
    model.will(reply := Reply(wait=600))
    connection = http.client.HTTPConnection(base_url.removeprefix("http://"))
    body = json.dumps({"messages": [{"role": "user", "content": "When?"}]})
    connection.request("POST", "/v1/chat/completions", body, {"Authorization": f"Bearer {bot.key}"})
    wait_until(lambda: model.requests)
    connection.close()
    wait_until(lambda: reply.hung_up and Attempt.objects.filter(finish_reason="client").exists())
    assert len(model.requests) == 1


def test_a_refused_cap_name_is_changed_and_remembered(chat, model):
    said = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    model.default = lambda body: refusal(400, said, code="unsupported_parameter") if "max_tokens" in body else GOOD
    chat("When?")
    wait_until(lambda: Bot.objects.get().quirks)
    chat("Where?")
    assert [request.get("max_completion_tokens") for request in model.requests] == [None, 8192, 8192]
    assert Attempt.objects.count() == 2


def test_a_default_cap_above_the_models_own_limit_is_left_out(chat, model):
    model.will(refusal(400, "max_tokens is too large: 8192. This model supports at most 4096 completion tokens."))
    chat("When?")
    assert "max_tokens" not in model.requests[1]


@pytest.mark.parametrize(
    "refused",
    [
        refusal(400, "Penalty is not enabled for this model"),
        refusal(404, "No endpoints found that can handle the requested parameters."),
        refusal(503, "No provider meets your routing requirements"),
        refusal(400, "Request contains an invalid argument."),
        refusal(404, "Not found"),
    ],
    ids=[400, 404, 503, "unexplained 400", "unexplained 404"],
)
def test_a_refused_penalty_is_dropped_without_using_up_the_attempt(chat, model, refused):
    model.will(LOOP, refused, GOOD, LOOP, GOOD)
    assert chat("When?").choices[0].message.content == GOOD
    wait_until(lambda: Bot.objects.get().quirks)
    chat("Where?")
    assert ["frequency_penalty" in request for request in model.requests] == [False, True, False, False, False]


def test_openrouter_must_support_every_parameter_unless_the_client_says_otherwise(chat, model, configure):
    configure(upstream_url=model.url.replace("/v1", "/openrouter/v1"))
    chat("When?", extra_body={"provider": {"sort": "price"}})
    chat("When?", extra_body={"provider": {"require_parameters": False}})
    providers = [request["provider"] for request in model.requests]
    assert providers == [{"require_parameters": True, "sort": "price"}, {"require_parameters": False}]


def test_observe_mode_changes_neither_request_nor_reply(ask, model, configure):
    configure(mode="observe")
    model.will(SICK)
    assert ask().choices[0].message.content == SICK
    assert model.requests[0].keys() <= {"model", "messages", "stream", "stream_options"}
    assert Message.objects.values_list("outcome", "observed").get(tripped=True) == ("healed", True)


def test_observe_mode_passes_on_what_it_cannot_gate(chat, sdk, model, configure):
    configure(mode="observe")
    model.will(Answer(200, {"id": "resp_1"}))
    assert sdk.responses.create(model="scripted", input="When?").id == "resp_1"
    assert chat("When?", n=2).choices[0].message.content == model.default


def test_what_cannot_be_gated_is_refused_with_the_way_out(chat, sdk, model):
    with pytest.raises(openai.BadRequestError, match="Leave n out"):
        chat("When?", n=2)
    with pytest.raises(openai.BadRequestError, match="Use /v1/chat/completions"):
        sdk.responses.create(model="scripted", input="When?")
    assert not model.requests


def test_models_and_embeddings_pass_through(sdk, model):
    usage = {"prompt_tokens": 2, "total_tokens": 2}
    model.will(Answer(200, {"data": [{"embedding": [0.5], "index": 0}], "usage": usage}))
    assert sdk.embeddings.create(model="e", input="Hi", extra_body={"messages": 5}).data[0].embedding == [0.5]
    assert [each.id for each in sdk.models.list()] == [sdk.models.retrieve("scripted").id]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "messages must be"),
        ({"messages": ["Hi"]}, "messages[0] must be an object"),
        ({"messages": [{"role": "king"}]}, "messages[0].role"),
        ({"messages": [{"role": "user", "content": [{"text": 5}]}]}, "messages[0].content"),
        ({"messages": [{"role": "assistant", "tool_calls": [1]}]}, "messages[0].tool_calls"),
        ({"messages": [{"role": "user"}], "max_tokens": "many"}, "max_tokens must be"),
    ],
)
def test_a_malformed_request_is_refused_with_its_cause(rest, body, cause):
    response = rest.send("POST", "/v1/chat/completions", json=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]


def test_an_oversize_body_is_refused_before_it_is_read(base_url, bot):
    connection = http.client.HTTPConnection(base_url.removeprefix("http://"))
    headers = {"Authorization": f"Bearer {bot.key}", "Content-Length": str(10**9)}
    connection.request("POST", "/v1/chat/completions", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()


def test_an_oversize_body_of_unstated_length_is_refused_too(rest, monkeypatch):
    monkeypatch.setattr("conversations.api.asgi.MAX_BODY_BYTES", 100)
    assert rest.send("POST", "/v1/chat/completions", data=iter([b" " * 60] * 2)).status_code == 413


def test_a_nul_and_half_an_emoji_pass_both_ways(rest, model):
    model.will(text := f"{GOOD} \x00\ud83d")
    answer = rest.send("POST", "/v1/chat/completions", json={"messages": [{"role": "user", "content": text}]}).json()
    assert answer["choices"][0]["message"]["content"] == model.requests[0]["messages"][0]["content"] == text


def test_reasoning_that_is_only_a_signature_passes(ask, model):
    details = [{"type": "reasoning.encrypted", "data": "c2lnbmVk", "index": 0}]
    model.will(Reply(before=[{"reasoning_details": details}], after=tool_call("time", "{}")))
    assert ask().choices[0].message.reasoning_details == details


def test_calls_with_neither_index_nor_id_stay_apart(ask, model):
    calls = [{"id": "", "type": "function", "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    model.will(Reply(after=[{"tool_calls": [call]} for call in calls]))
    assert [call.function.name for call in ask().choices[0].message.tool_calls] == ["a", "b"]


def test_looping_reasoning_is_not_shown_even_if_the_answer_came_with_it(ask, model):
    message = {"role": "assistant", "content": LONG, "reasoning": LOOP}
    model.will(Answer(200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}))
    answer = ask().choices[0].message
    assert (answer.content, "Brighton" in answer.to_json()) == (LONG, False)


def test_an_owner_who_only_reports_loops_gets_repetitive_arguments_whole(ask, model, configure):
    configure(rules={"loop": {"mode": "report"}})
    model.will(Reply(after=tool_call("write", arguments := json.dumps({"text": LOOP}))))
    assert ask().choices[0].message.tool_calls[0].function.arguments == arguments


@pytest.mark.parametrize("text", [LONG, LONG + LOOP, f"{LONG}<|im_end|>user: more", f"<think>Hm.</think>{LONG}{LOOP}"])
@pytest.mark.parametrize("piece", [1, 7, 500])
def test_a_stream_shows_what_is_stored_and_at_most_the_first_word_of_a_loop(chat, model, text, piece):
    model.will(Reply(text, piece=piece, pause=0.0002))
    seen, stored = shown(chat("When?", stream=True)), Message.objects.get(role="assistant").content
    assert seen.startswith(stored)
    assert " Brighton.".startswith(seen.removeprefix(stored))


@pytest.mark.parametrize("number", [b"1e999", b"NaN"])
def test_a_number_that_is_not_finite_is_refused(rest, number):
    body = b'{"messages": [{"role": "user", "content": "Hi"}], "temperature": %s}' % number
    assert "finite" in rest.send("POST", "/v1/chat/completions", data=body).json()["error"]["message"]
