from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Alert, Attempt, Bot, Exchange, Message
from conversations.services.bots import create_bot, rotate_key
from tests.chat import GOOD, LOOP, SICK
from tests.model_server import Answer, Reply, refusal

CALL = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}


def test_check_gates_and_stores_nothing(rest):
    answer = rest.call("POST", "/check", {"text": SICK})
    assert answer["tripped"]
    assert set(answer["findings"][0]) == {"rule", "start", "end", "value", "threshold", "enforced"}
    assert not Message.objects.exists()


def test_a_healthy_reply_is_sent_as_it_is(rest):
    rest.say("When does it open?")
    decision = rest.reply(GOOD)
    assert (decision["action"], decision["outcome"], decision["chunks"]) == ("send", "clean", [GOOD])
    assert rest.window() == [("user", "When does it open?"), ("assistant", GOOD)]


def test_a_healthy_prefix_is_sent_and_the_rest_stays_out_of_the_window(rest):
    rest.say("When does it open?")
    decision = rest.reply(SICK)
    assert (decision["action"], decision["outcome"]) == ("send", "healed")
    assert rest.window()[-1] == ("assistant", decision["text"])
    assert rest.call("GET", "messages")["items"][-1]["raw"] == SICK


def test_a_whole_answer_that_only_lost_a_wrapper_is_sent(rest):
    rest.say("Six times seven?")
    assert rest.reply("<think>Multiply them.</think>42")["text"] == "42"


def test_the_ladder_regenerates_once_then_falls_back_and_stays_there(rest, bot):
    rest.say("Where do I live?")
    first, second, third = (rest.reply(LOOP) for _ in range(3))
    assert first["action"] == "regenerate"
    assert first["retry"] == {"messages": [{"role": "user", "content": "Where do I live?"}], "frequency_penalty": 1}
    assert [(each["action"], each["outcome"]) for each in (second, third)] == [("send", "fallback")] * 2
    assert second["text"] == bot.fallback_text
    assert rest.window() == [("user", "Where do I live?")]
    assert Alert.objects.filter(kind=Alert.Kind.FALLBACK).exists()


def test_a_good_second_attempt_is_regenerated_and_both_are_kept(rest):
    question = rest.say("Where do I live?")
    rest.reply(LOOP, model="small", provider="fast")
    assert rest.reply(GOOD, usage={"prompt_tokens": 7, "completion_tokens": 3})["outcome"] == "regenerated"
    first, second = Exchange.objects.get().attempts.order_by("number")
    assert (first.model, first.provider, first.window) == ("small", "fast", [question["id"]])
    assert (second.input_tokens, second.output_tokens) == (7, 3)


def test_racing_sick_replies_get_one_regeneration_between_them(rest):
    rest.say("Where do I live?")
    with ThreadPoolExecutor(8) as pool:
        actions = [decision["action"] for decision in pool.map(rest.reply, [LOOP] * 8)]
    assert actions.count("regenerate") == 1


def test_each_step_of_a_tool_loop_may_regenerate(rest):
    rest.say("Weather?")
    rest.reply(LOOP)
    rest.reply(None, tool_calls=[CALL])
    rest.say("Rain", tool_call_id="call_1")
    retry = rest.reply(LOOP)["retry"]
    assert [turn["role"] for turn in retry["messages"]] == ["user", "assistant", "tool"]


def test_a_repeated_external_id_gets_the_first_answer(rest):
    assert rest.say("Hi", external_id="u1") == rest.say("Other", external_id="u1")
    assert rest.reply(LOOP, external_id="r1") == rest.reply(LOOP, external_id="r1")
    assert Message.objects.count() == 2


def test_a_late_answer_stands_after_the_turn_that_it_answers(rest):
    first = rest.say("One?", external_id="u1")
    rest.say("Two?")
    rest.reply(GOOD, in_reply_to=first["id"])
    rest.reply("And another thing to add.", in_reply_to="u1")
    assert rest.texts() == ["One?", GOOD, "And another thing to add.", "Two?"]


def test_the_chunk_cap_limits_delivery_only(rest, configure):
    configure(chunk_chars=60, max_chunks=2)
    text = "Paris is large. Rome is older than most. Oslo is cold in winter. Lima is dry."
    text += " Cairo lies on the Nile. Bern is small. Quito is high."
    decision = rest.reply(text)
    assert (decision["outcome"], decision["text"], len(decision["chunks"])) == ("clean", text, 2)
    assert decision["chunks"][-1].endswith("[…]")
    assert [(finding["rule"], finding["enforced"]) for finding in decision["findings"]] == [("chunk_cap", False)]


def test_observe_mode_passes_the_reply_and_records_what_would_have_happened(rest, configure):
    configure(mode="observe")
    rest.say("Where do I live?")
    decision = rest.reply(LOOP)
    assert (decision["action"], decision["text"]) == ("send", LOOP)
    assert rest.window()[-1] == ("assistant", LOOP)
    assert Message.objects.get(tripped=True).observed
    assert not Alert.objects.exists()


def test_respond_calls_the_model_once_however_often_it_is_asked(rest, model, configure):
    configure(system_prompt="Be brief.")
    model.will(Reply(GOOD, wait=0.2))
    rest.say("When?")
    with ThreadPoolExecutor(4) as pool:
        decisions = list(pool.map(lambda _: rest.respond(), range(4)))
    assert decisions == [rest.respond()] * 4
    (request,) = model.requests
    assert request["messages"] == [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "When?"}]
    assert (request["max_tokens"], request["model"]) == (8192, "scripted")


def test_respond_regenerates_with_a_penalty_and_half_the_history(rest, model, configure):
    configure(window_turns=8)
    for number in range(5):
        rest.say(f"Question {number}?")
        rest.reply(f"Answer {number}.")
    rest.say("Where do I live?")
    model.will(LOOP, GOOD)
    assert rest.respond()["outcome"] == "regenerated"
    first, second = model.requests
    assert (len(first["messages"]), len(second["messages"])) == (7, 3)
    assert ("frequency_penalty" in first, second["frequency_penalty"]) == (False, 1)


@pytest.mark.parametrize(("crashes", "calls", "outcome"), [(1, 1, "regenerated"), (2, 0, "fallback")])
def test_a_crashed_attempt_counts(rest, model, crashes, calls, outcome):
    turn = Message.objects.get(pk=rest.say("When?")["id"])
    exchange = Exchange.objects.create(thread=turn.thread, source="rest", user_turn=turn)
    for number in range(1, crashes + 1):
        exchange.attempts.create(thread=turn.thread, number=number, lease_until=timezone.now() - timedelta(seconds=1))
    assert (rest.respond()["outcome"], len(model.requests)) == (outcome, calls)


def test_a_providers_outage_uses_up_no_attempt(rest, model):
    rest.say("When?")
    model.will(*[refusal(500, "Down")] * 3, GOOD)
    for _ in range(3):
        assert rest.respond(500)["error"]["message"] == "Down"
    assert rest.respond()["outcome"] == "clean"
    assert Attempt.objects.count() == 1


def test_the_transcript_is_paged(rest):
    rest.backfill(*(f"Turn {number}" for number in range(130)))
    first = rest.call("GET", "messages")
    second = rest.call("GET", f"messages?cursor={first['next']}")
    assert [item["content"] for item in first["items"] + second["items"]] == [f"Turn {n}" for n in range(130)]
    assert second["next"] is None
    assert "cursor" in rest.call("GET", "messages?cursor=first", status=422)["error"]["message"]
    assert rest.call("GET", "messages?cursor=0", status=404)["error"]["code"] == "unknown_cursor"


def test_curation_changes_the_window_and_can_be_taken_back(rest):
    rest.say("When?")
    id = rest.reply(GOOD)["id"]
    rest.say("Thanks")
    assert rest.curate(id, "trim", keep_chars=23)["raw"] == GOOD
    assert rest.window()[1] == ("assistant", GOOD[:23])
    assert rest.curate(id, "quarantine")["quarantined"]
    assert rest.window() == [("user", "When?\n\nThanks")]
    assert rest.curate(id, "restore")["content"] == GOOD


def test_one_bots_key_reaches_nothing_of_anothers(rest):
    id = rest.say("A secret")["id"]
    rest.key = create_bot(Bot(name="other"))
    rest.call("GET", "messages", status=404)
    rest.call("GET", "window", status=404)
    rest.call("POST", f"/messages/{id}/curation", {"action": "quarantine"}, 404)
    rest.say("Mine")
    rest.call("POST", "replies", {"text": GOOD, "in_reply_to": id}, 404)
    assert rest.texts() == ["Mine"]


def test_a_rotated_key_stops_working_at_once(rest, bot):
    rest.say("Hi")
    new_key = rotate_key(bot)
    assert rest.call("GET", "window", status=401)["error"]["code"] == "invalid_api_key"
    rest.key = new_key
    assert rest.window() == [("user", "Hi")]


def test_the_rate_limit_says_when_to_come_back(rest, configure):
    configure(rate_limit=2)
    responses = [rest.send("POST", "/api/v1/check", json={"text": "Hi"}) for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert 0 < int(responses[-1].headers["Retry-After"]) <= 30


@pytest.mark.parametrize(
    ("data", "status", "cause"),
    [
        (b'{"text": ', 400, "not valid JSON"),
        (b"\xff\xfe\x00", 400, "not valid JSON"),
        (b"[]", 400, "JSON object"),
        (b'{"text": NaN}', 400, "NaN"),
        (b"[" * 100_000, 400, "nested"),
        (b'{"text": "", "a": ' + b"[" * 200 + b"]" * 200 + b"}", 400, "nested"),
        (b"{}", 422, "text: Field required"),
        (b'{"text": ["a"]}', 422, "text:"),
        (b'{"text": "' + b"a" * 3_000_000 + b'"}', 422, "at most 2000000"),
    ],
    ids=range(9),
)
def test_a_bad_body_is_refused_with_its_cause(rest, data, status, cause):
    response = rest.send("POST", "/api/v1/threads/a/messages", data=data)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_a_nul_and_half_an_emoji_are_stored(rest):
    assert rest.say("a\x00b\ud83d", external_id="\x00")["content"] == "a\ufffdb\ufffd"
    rest.call("POST", "/threads/a%00/messages", {"text": "Hi"}, 400)


def test_an_unknown_call_is_answered_in_json(rest):
    assert rest.call("GET", "/nothing", status=404)["error"]["code"] == "no_such_call"
    assert rest.call("GET", "/check", status=405)["error"]["code"] == "no_such_call"
    assert "ends in /v1" in rest.send("POST", "/chat/completions", json={}).json()["error"]["message"]


def test_a_quarantined_reply_is_not_given_out_again(rest, model, bot):
    model.will(GOOD)
    for ask in (rest.respond, lambda: rest.reply(GOOD, external_id="reply")):
        rest.say("When?")
        rest.curate(ask()["id"], "quarantine")
        again = ask()
        assert (again["outcome"], again["text"], again["chunks"]) == (
            "fallback",
            bot.fallback_text,
            [bot.fallback_text],
        )
    assert len(model.requests) == 1


def test_a_quarantined_question_is_not_answered(rest, model):
    rest.curate(rest.say("When?")["id"], "quarantine")
    assert (rest.respond(409)["error"]["code"], model.requests) == ("nothing_to_answer", [])


def test_a_posted_call_with_looping_arguments_is_regenerated(rest):
    rest.say("Weather?")
    decision = rest.reply(None, tool_calls=[CALL | {"function": {"name": "weather", "arguments": LOOP}}])
    assert (decision["action"], decision["tool_calls"]) == ("regenerate", None)
    assert [finding["rule"] for finding in decision["findings"]] == ["argument_loop"]


def test_observe_mode_changes_no_reply_whose_reasoning_and_call_looped(rest, model, configure):
    configure(mode="observe")
    calls = [CALL | {"function": {"name": "weather", "arguments": LOOP}}]
    model.will(Answer(200, {"choices": [{"message": {"content": GOOD, "reasoning": LOOP, "tool_calls": calls}}]}))
    rest.say("When?")
    decision = rest.respond()
    assert (decision["text"], decision["tool_calls"], rest.window()[-1][1]) == (GOOD, calls, GOOD)
    assert {finding["rule"] for finding in decision["findings"]} == {"reasoning_loop", "argument_loop"}


def test_a_reply_may_name_its_turn_by_a_channels_number(rest):
    rest.say("When?", external_id=987654)
    rest.say("Where?")
    rest.reply(GOOD, in_reply_to=987654)
    assert rest.texts() == ["When?", GOOD, "Where?"]


def test_a_long_reply_is_gated_like_a_short_one(rest):
    healed = rest.reply(SICK)["text"]
    for key in (rest.thread, "new"):
        rest.thread = key
        assert rest.reply(SICK + LOOP * 20)["text"] == healed
