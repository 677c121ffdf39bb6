import secrets
from datetime import timedelta

import pytest
from django.db.models import F

from conversations.models import Alert, Run, Source, Thread
from conversations.services import budgets
from conversations.services.budgets.controls import set_paused, stop_run
from guardian.refusals import Refusal
from guardian.usage import Usage
from tests.agents import TASK, begin, configure, finish, step, tool_loop, tool_round

GO_ON = {"role": "user", "content": "Continue."}
CONVERSATION = [TASK, {"role": "assistant", "content": "From where?"}, {"role": "user", "content": "London."}]


def refused(thread, *args, **how):
    with pytest.raises(Refusal) as caught:
        begin(thread, *args, **how)
    return caught.value


def let_pass(**time):
    Run.objects.update(started_at=F("started_at") - timedelta(**time), replied_at=F("replied_at") - timedelta(**time))


def test_an_ordinary_chat_turn_is_neither_shortened_nor_listed(thread):
    attempt = step(thread)
    assert attempt.allowance.max_tokens == 8192
    assert not attempt.run.listed


def test_calls_with_one_key_are_one_run_across_threads(bot, thread):
    other = Thread.objects.create(bot=bot, key="other", source=Source.PROXY)
    step(thread, run="job")
    run = step(other, [GO_ON], run="job").run
    assert (run.steps, run.tokens, run.listed) == (2, 240, True)


def test_the_refusal_names_the_limit_and_where_to_raise_it(bot, thread):
    configure(bot, max_steps=2)
    step(thread, run="job")
    step(thread, run="job")
    refusal = refused(thread, run="job")
    assert (refusal.status, refusal.code) == (402, "max_steps")
    assert "2 steps" in refusal.message
    assert f"/admin/conversations/bot/{bot.pk}/change/" in refusal.message


def test_a_stopped_run_stays_stopped_with_one_alert_and_no_further_step(bot, thread):
    configure(bot, max_steps=1)
    step(thread, run="job")
    refused(thread, run="job")
    configure(bot, max_steps=50)
    assert "1 step." in refused(thread, run="job").message
    assert Run.objects.get().steps == 1
    assert Alert.objects.get().kind == Alert.Kind.RUN_STOPPED


def test_a_regeneration_counts_its_tokens_but_is_no_step(bot, thread):
    configure(bot, max_steps=1)
    run = step(thread, retry_of=step(thread)).run
    assert (run.steps, run.tokens, Run.objects.count()) == (1, 240, 1)


def test_a_tool_loop_is_a_run_until_the_next_user_turn(bot, thread):
    configure(bot, max_steps=3)
    history = tool_loop(thread, "abc")
    assert refused(thread, history).code == "max_steps"
    assert step(thread, [*history, GO_ON]).run.steps == 1


def test_a_loop_that_is_met_midway_counts_the_steps_in_its_history(bot, thread):
    configure(bot, max_steps=3)
    history = [TASK, *tool_round("a"), *tool_round("b"), *tool_round("c")]
    assert refused(thread, history).code == "max_steps"


def test_a_scripted_continue_carries_the_run_on_and_waiting_does_not_free_it(bot, thread):
    configure(bot, max_steps=3)
    for _ in range(3):
        step(thread, [GO_ON])
    assert refused(thread, [GO_ON]).code == "max_steps"
    let_pass(minutes=5)
    assert refused(thread, [GO_ON]).code == "max_steps"


def test_a_person_who_repeats_themselves_starts_a_new_run_each_time(bot, thread):
    configure(bot, max_steps=1)
    step(thread, [GO_ON])
    let_pass(seconds=3)
    assert step(thread, [GO_ON]).run.steps == 1


def unnamed(bot, **fields):
    return Thread.objects.create(bot=bot, key=secrets.token_hex(6), named=False, source=Source.PROXY, **fields)


@pytest.mark.parametrize("key", ["", "job"])
def test_the_same_conversation_sent_again_and_again_is_a_loop(bot, thread, key):
    configure(bot, max_steps=3)
    assert [step(thread, CONVERSATION, run=key).run.steps for _ in range(3)] == [1, 2, 3]
    assert refused(thread, CONVERSATION, run=key).code == "max_steps"


@pytest.mark.parametrize("messages", [CONVERSATION, [TASK, *tool_round()]])
def test_a_resent_request_is_bounded_even_if_each_starts_a_new_thread(bot, messages):
    configure(bot, max_steps=3)
    step(unnamed(bot), messages)
    step(unnamed(bot), messages)
    with pytest.raises(Refusal, match="3 steps"):
        [step(unnamed(bot), messages) for _ in range(2)]


def test_people_who_open_alike_or_whose_user_field_differs_share_no_run(bot):
    configure(bot, max_steps=1)
    opening = [{"role": "system", "content": "Be kind."}, {"role": "assistant", "content": "Welcome!"}, TASK]
    calls = [step(unnamed(bot), opening) for _ in range(3)]
    calls += [step(unnamed(bot, user_digest=user), CONVERSATION) for user in range(3)]
    assert len({call.run.pk for call in calls}) == 6


def test_a_named_run_is_timed_by_the_clock(bot, thread):
    configure(bot, run_timeout=60)
    step(thread, run="job")
    let_pass(seconds=50)
    assert step(thread, run="job").allowance.seconds == pytest.approx(10, abs=3)
    let_pass(seconds=11)
    assert refused(thread, run="job").code == "timeout"


def test_a_tool_that_waits_for_a_person_is_not_timed_out(bot, thread):
    configure(bot, run_timeout=60)
    history = tool_loop(thread, "ab", seconds=20)
    let_pass(days=2)
    assert begin(thread, history).allowance.seconds == pytest.approx(20)


def test_a_call_cut_at_the_deadline_stops_its_run(thread):
    attempt = finish(begin(thread, run="job"), None, text="", timed_out=True)
    assert attempt.refusal.code == attempt.run.stopped_by == "timeout"
    assert attempt.at_reservation


def test_the_output_cap_is_lowered_to_what_is_left(bot, thread):
    configure(bot, token_budget=1000)
    step(thread, usage=Usage(100, 400), run="job")
    assert begin(thread, run="job").allowance.max_tokens == 1000 - 500 - 100


def test_a_call_is_refused_rather_than_cut_to_a_few_tokens(bot, thread):
    configure(bot, token_budget=10_000)
    step(thread, usage=Usage(10, 9950), run="job")
    assert refused(thread, run="job").code == "token_budget"


def test_parallel_calls_of_a_run_share_its_budget_and_waiting_stops_nothing(bot, thread):
    configure(bot, token_budget=1000)
    first = begin(thread, run="job", max_tokens=600)
    assert isinstance(refused(thread, run="job", max_tokens=600), budgets.Crowded)
    finish(first)
    assert step(thread, run="job", max_tokens=600).run.steps == 2


@pytest.mark.parametrize("key", ["", "job"])
@pytest.mark.parametrize("results", ["aaaaa", "xyababababab", "abc" * 5])
def test_the_same_results_again_and_again_are_stuck(thread, key, results):
    assert refused(thread, tool_loop(thread, results, run=key), run=key).code == "stuck"


def test_polling_whose_results_change_is_not_stuck(thread):
    history = tool_loop(thread, [f"{percent}% done" for percent in range(25)])
    assert step(thread, history).run.steps == 26


def test_an_agent_that_sends_only_its_newest_result_can_be_stuck(thread):
    for _ in range(5):
        step(thread, [TASK, *tool_round()], run="job")
    assert refused(thread, [TASK, *tool_round()], run="job").code == "stuck"


def test_retries_after_a_providers_error_are_not_stuck(thread):
    history = tool_loop(thread, "a")
    for _ in range(8):
        run = step(thread, history, None, text="").run
    assert not run.stopped_by


def test_a_person_may_ask_for_the_same_lookup_many_times_in_a_named_run(thread):
    for turn in range(8):
        asked = [{"role": "user", "content": f"And now, for time number {turn}?"}]
        step(thread, asked, run="chat")
        run = step(thread, [*asked, *tool_round()], run="chat").run
    assert (run.steps, run.stopped_by) == (16, "")


def test_observe_mode_refuses_and_lowers_nothing_but_notes_the_stop(bot, thread):
    configure(bot, mode="observe", max_steps=2, token_budget=9000, daily_token_cap=10**6)
    attempts = [step(thread, run="job", max_tokens=None) for _ in range(4)]
    run = attempts[-1].run
    assert {attempt.allowance for attempt in attempts} == {(None, None)}
    assert (run.stopped_by, run.stopped_after, run.steps, run.halted) == ("max_steps", 2, 4, False)
    assert not Alert.objects.exists()


def test_leaving_observe_mode_enforces_a_noted_stop(bot, thread):
    configure(bot, mode="observe", max_steps=1)
    step(thread, run="job")
    step(thread, run="job")
    configure(bot, mode="guard")
    assert refused(thread, run="job").code == "max_steps"


@pytest.mark.parametrize("mode", ["guard", "observe"])
def test_the_owner_can_stop_a_run_or_pause_a_bot(bot, thread, mode):
    configure(bot, mode=mode)
    stop_run(step(thread, run="job").run.pk)
    assert refused(thread, run="job").code == "owner"
    set_paused(bot, True)
    assert refused(thread, run="next").code == "paused"
    set_paused(bot, False)
    assert step(thread, run="next").run.steps == 1


def test_a_run_keeps_no_text(thread):
    tool_loop(thread, ["passport 1234", "passport 5678"], run="job")
    kept = str(Run.objects.values().get())
    assert not any(word in kept for word in ("passport", "Lisbon", "search"))
