import textwrap
import threading

import pytest

from conversations.models import Attempt, Message, Source, Thread
from conversations.services.bots import ensure_bot
from conversations.services.curation import curate
from conversations.services.erasure import erase_thread, expire_messages
from conversations.services.replies import Draft, store_turns
from guardian import specimens
from tests.chat import GOOD, LOOP, SICK, reply, say
from tests.importing import export, load
from tests.model_server import Reply, tool_call

STORY = (
    "The lighthouse keeper rowed out at dawn with a crate of oil. Gulls followed him past the breakwater. "
    "By noon the fog had swallowed the town, and he could steer only by the bell. He reached the rock at dusk. "
    "Nobody had lit the lamp for nine winters, yet the glass was clean and the brass was warm to the touch."
)


@pytest.fixture
def prompt(model):
    """What the model was last sent."""
    return lambda: [(message["role"], message["content"]) for message in model.requests[-1]["messages"]]


def text_of(completion):
    return completion.choices[0].message.content


def conversation(thread=None):
    turns = (thread or Thread.objects.get()).messages.filter(discarded="")
    return list(turns.order_by("position").values_list("content", flat=True))


def as_chunks(text, width):
    pieces = textwrap.wrap(text.replace("lighthouse", "*Lighthouse*"), width)
    return [{"role": "assistant", "content": piece} for piece in pieces]


def user(text):
    return {"role": "user", "content": text}


def newest_reply():
    return Message.objects.filter(role="assistant").last().pk


@pytest.mark.parametrize("thread", ["named", None])
def test_resent_history_is_stored_once(chat, model, thread):
    model.will(GOOD, STORY, "Good night to you.")
    chat("When?", thread=thread)
    chat("When?", GOOD, "A story?", thread=thread)
    chat(user("A story?"), {"role": "assistant", "content": STORY + "\n"}, user("Thanks"), thread=thread)
    assert conversation() == ["When?", GOOD, "A story?", STORY, "Thanks", "Good night to you."]
    assert Attempt.objects.last().window == list(Message.objects.values_list("pk", flat=True).order_by("pk"))[2:5]


def test_healthy_history_reaches_the_model_exactly_as_sent(chat, model):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "What is this?"}, image], "name": "a"},
        {"role": "user", "content": "Well?", "name": "b"},
    ]
    chat(*messages)
    assert model.requests[0]["messages"] == messages


def test_a_tool_loop_stays_in_one_thread(chat, model):
    model.will(Reply(after=tool_call("weather", "{}"), finish_reason="tool_calls"), GOOD)
    call = chat("Weather?").choices[0].message
    chat(user("Weather?"), call, {"role": "tool", "tool_call_id": "call_1", "content": "Rain"})
    assert conversation() == ["Weather?", "", "Rain", GOOD]


def test_two_people_who_say_hi_do_not_share_a_thread(chat, model):
    model.default = "Hello there!"
    chat("hi")
    chat("hi")
    chat("hi", "Hello there!", "I am the first.")
    chat("hi", "Hello there!", "I am the second.")
    assert not any({"I am the first.", "I am the second."} <= set(conversation(each)) for each in Thread.objects.all())


def test_the_user_field_must_agree(chat, model):
    model.will(STORY)
    chat("A story?", user="first")
    chat("A story?", STORY, "More", user="second")
    assert Thread.objects.count() == 2
    chat("A story?", STORY, "Again", user="first")
    assert Thread.objects.count() == 2


def test_a_request_joins_an_imported_thread(chat, bot, prompt):
    thread = Thread.objects.create(bot=bot, key="old", source=Source.IMPORT)
    say(thread, "When?")
    healed = reply(thread, SICK).content
    chat("When?", SICK, "Sorry?", user="someone")
    assert (Thread.objects.count(), prompt()[1]) == (1, ("assistant", healed))


@pytest.mark.parametrize("thread", ["named", None])
def test_a_regenerate_is_a_new_exchange_and_the_client_may_go_back(chat, model, thread):
    model.will(GOOD, "First try, as asked.", "Second try, as asked.", "Fine by me.")
    chat("When?", thread=thread)
    answers = [text_of(chat("When?", GOOD, "Again", thread=thread)) for _ in range(2)]
    assert answers == ["First try, as asked.", "Second try, as asked."]
    assert conversation() == ["When?", GOOD, "Again", answers[1]]
    chat("When?", GOOD, "Again", answers[0], "That one", thread=thread)
    assert conversation() == ["When?", GOOD, "Again", answers[0], "That one", "Fine by me."]


def test_an_edited_question_replaces_what_followed_it(chat, model):
    model.will(GOOD, STORY, "A poem, then.")
    chat("When?")
    chat("When?", GOOD, "A story?")
    chat("When?", GOOD, "A poem?")
    assert conversation() == ["When?", GOOD, "A poem?", "A poem, then."]


def test_a_user_who_repeats_themselves_keeps_every_turn(chat, model):
    model.default, history = "Sure.", []
    for _ in range(4):
        history += ["ok", text_of(chat(*history[-4:], "ok", thread="t"))]
    assert conversation() == history


def test_a_turn_that_guardian_never_saw_goes_through_the_gate(chat, prompt):
    chat("When?", SICK, "Sorry?")
    assert prompt()[1][1].count("Brighton") <= 1
    assert Message.objects.get(tripped=True).raw == SICK


@pytest.mark.parametrize("thread", ["named", None])
@pytest.mark.parametrize("width", [2000, 90, 40])
def test_a_quarantined_reply_is_dropped_and_roles_still_alternate(chat, model, rest, prompt, thread, width):
    model.will(GOOD, STORY)
    chat("When?", thread=thread)
    chat("When?", GOOD, "A story?", thread=thread)
    rest.curate(newest_reply(), "quarantine")
    chat("When?", GOOD, "A story?", *as_chunks(STORY, width), user("More"), thread=thread)
    assert prompt() == [("user", "When?"), ("assistant", GOOD), ("user", "A story?\n\nMore")]


@pytest.mark.parametrize("width", [2000, 90])
def test_a_trimmed_reply_keeps_only_its_kept_part(chat, model, rest, prompt, width):
    model.will(STORY)
    chat("A story?", thread="t")
    rest.curate(newest_reply(), "trim", keep_chars=STORY.index(" By noon"))
    chat("A story?", *as_chunks(STORY, width), user("More"), thread="t")
    assert [role for role, _ in prompt()] == ["user", "assistant", "user"]
    assert prompt()[1][1].endswith("breakwater.")
    assert Message.objects.count() == 4


@pytest.mark.parametrize(("thread", "seen"), [("named", True), (None, False)])
def test_the_owners_edit_is_added_only_to_a_thread_that_the_client_named(chat, model, rest, prompt, thread, seen):
    model.will(STORY)
    chat("A story?", thread=thread)
    rest.curate(newest_reply(), "edit", text="The owner's own words.")
    chat("A story?", STORY, "More", thread=thread)
    assert (("assistant", "The owner's own words.") in prompt(), "keeper" in str(prompt())) == (seen, False)


def test_a_released_reply_is_never_gated_again(chat, rest, prompt):
    chat("When?", SICK, "Sorry?", thread="t")
    rest.curate(Message.objects.get(tripped=True).pk, "release")
    chat("When?", SICK, "Sorry?", thread="t")
    assert prompt()[1] == ("assistant", SICK)


def test_a_long_removed_passage_is_dropped_from_a_request_that_joins_no_thread(chat, model, rest, prompt):
    model.will(STORY)
    chat("A story?")
    rest.curate(newest_reply(), "quarantine")
    chat("Something else", f"(1/2) {STORY[20:220]}", "More")
    assert prompt() == [("user", "Something else\n\nMore")]


def test_a_short_reply_quarantined_in_one_thread_is_left_alone_in_another(chat, model, rest, prompt):
    model.will(GOOD)
    chat("When?", thread="one")
    rest.curate(newest_reply(), "quarantine")
    chat("When?", GOOD, "Thanks", thread="two")
    assert prompt()[1] == ("assistant", GOOD)


def test_the_first_incidents_chunks_bring_back_nothing_that_was_cut(chat, bot, prompt):
    incident, thread = specimens.spiral(), Thread.objects.create(bot=bot, key="t", source=Source.REST)
    say(thread, incident.prompt)
    healed = reply(thread, incident.text, prompt=incident.prompt).content
    chat(incident.prompt, *as_chunks(incident.text, 1500), user("Hello?"), thread="t")
    assert "".join(prompt()[1][1].split()).replace("*L", "l").replace("*", "") == "".join(healed.split()).replace(
        "*", ""
    )
    assert len(prompt()) == 3


def test_what_a_stream_showed_before_a_late_marker_is_healed_when_it_comes_back(chat, model, prompt):
    marker, was_shown = {"content": "</think>The hours are ten to five, every day."}, threading.Event()
    model.will(Reply(f"{STORY} {GOOD}", hold=was_shown, after=[marker]))
    stream = chat("When?", thread="t", stream=True)
    was_shown.set()
    seen = "".join(choice.delta.content or "" for chunk in stream for choice in chunk.choices)
    chat("When?", seen, "Sorry?", thread="t")
    assert "lighthouse" in seen
    assert "lighthouse" not in str(prompt())


def test_dropping_a_tool_loops_answer_drops_the_loop(chat, model, rest, prompt):
    model.will(Reply(after=tool_call("weather", "{}")), GOOD)
    call = chat("Weather?", thread="t").choices[0].message
    loop = [user("Weather?"), call, {"role": "tool", "tool_call_id": "call_1", "content": "Rain"}]
    answer = chat(*loop, thread="t").choices[0].message
    rest.curate(newest_reply(), "quarantine")
    chat(*loop, answer, user("Well?"), thread="t")
    assert prompt() == [("user", "Weather?\n\nWell?")]


@pytest.mark.parametrize("thread", ["named", None])
def test_an_erased_thread_does_not_come_back(chat, model, prompt, thread):
    model.will(STORY)
    chat("My address is 1 Pier Road.", thread=thread)
    erase_thread(Thread.objects.get())
    chat("My address is 1 Pier Road.", STORY, "Hello?", thread=thread)
    assert prompt() == [("user", "Hello?")]
    assert conversation() == ["Hello?", model.default]


def assistant(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def test_people_who_get_the_same_greeting_or_examples_do_not_share_a_thread(chat):
    for opening in ([assistant(STORY)], [user("2 + 2?"), assistant("Four.")]):
        chat(*opening, user("I am the first."))
        chat(*opening, user("I am the second."))
    assert (Thread.objects.count(), Message.objects.exclude(discarded="").count()) == (4, 0)


def test_a_request_that_is_sent_again_whole_stays_in_its_thread(chat):
    for _ in range(2):
        chat("When?", GOOD, "Thanks")
    assert Thread.objects.count() == 1


def test_a_thread_is_found_though_its_last_turns_are_everybodys(chat, model, bot):
    others = [Thread(bot=bot, key=str(number), source=Source.PROXY) for number in range(30)]
    store_turns([Draft(each, *turn) for each in others for turn in (("user", "Thanks"), ("assistant", "Any time."))])
    model.will(GOOD, "Any time.")
    history = ["When does the museum open?", GOOD, "Thanks", "Any time.", "Bye"]
    for length in (1, 3, 5):
        chat(*history[:length])
    assert Thread.objects.count() == 31


def test_a_prefill_passes_and_does_not_start_a_thread(chat, model, prompt):
    model.will(GOOD)
    chat("When?")
    chat("When?", GOOD, "And on Sunday?", "<think>")
    assert (Thread.objects.count(), prompt()[-1]) == (1, ("assistant", "<think>"))


@pytest.mark.parametrize("label", ["({}/9) ", "Ada: "])
def test_labelled_chunks_are_known_as_their_reply(chat, model, rest, prompt, label):
    model.will(STORY)
    chat("A story?")
    story = newest_reply()
    chunks = [assistant(label.format(at) + piece) for at, piece in enumerate(textwrap.wrap(STORY, 110), start=1)]
    chat("A story?", *chunks, user("More"))
    assert conversation() == ["A story?", STORY, "More", model.default]
    rest.curate(story, "quarantine")
    chat("A story?", *chunks, user("More"), assistant(model.default), user("Go on"))
    assert prompt()[0] == ("user", "A story?\n\nMore")


def test_numbered_chunks_of_a_trimmed_reply_keep_the_part_that_was_kept(chat, model, rest, prompt):
    model.will(STORY)
    chat("A story?")
    rest.curate(newest_reply(), "trim", keep_chars=STORY.index(" He reached"))
    chunks = [assistant(f"{piece} ({at}/5)") for at, piece in enumerate(textwrap.wrap(STORY, 70), start=1)]
    chat("A story?", *chunks, user("More"))
    assert prompt()[1][1].split() == STORY[: STORY.index(" He reached")].split()


def test_a_reply_that_is_quarantined_after_its_chat_branched_goes_from_the_branch_too(chat, model, rest, prompt):
    model.will(STORY, GOOD)
    chat("A story?")
    story = newest_reply()
    chat("A tale?", STORY, "When?")
    rest.curate(story, "quarantine")
    chat("A tale?", STORY, "When?", GOOD, "Thanks")
    assert (Thread.objects.count(), prompt()[0]) == (2, ("user", "A tale?\n\nWhen?"))


@pytest.mark.parametrize(("thread", "seen"), [(None, False), ("another", True)])
def test_a_long_quarantined_user_turn_is_dropped_unless_another_thread_is_named(chat, rest, prompt, thread, seen):
    chat(STORY)
    rest.curate(Message.objects.get(role="user").pk, "quarantine")
    chat("Hello", "Hello to you.", STORY, GOOD, "Well?", thread=thread)
    assert ("lighthouse" in str(prompt())) == seen


def test_the_fallback_line_is_dropped_from_a_request_that_joins_no_thread(chat, bot, prompt):
    chat("When?", bot.fallback_text, "When, I said?")
    assert prompt() == [("user", "When?\n\nWhen, I said?")]


def test_erasing_one_chat_leaves_the_opening_that_all_chats_share(chat, prompt):
    opening = [user("Tell me a story."), assistant(STORY)]
    for name in ("first", "second"):
        chat(*opening, user(f"I am the {name}."), thread=name)
    erase_thread(Thread.objects.get(key="first"))
    chat(*opening, user("I am the third."), thread="third")
    assert prompt()[:2] == [("user", "Tell me a story."), ("assistant", STORY)]


@pytest.mark.parametrize("opening", [[assistant(STORY)], [user("Tell me a story."), assistant(STORY)]])
@pytest.mark.parametrize("thread", ["named", None])
def test_erasing_the_only_chat_leaves_its_opening_to_new_chats(chat, model, opening, thread):
    chat(*opening, user("This is a test."))
    erase_thread(Thread.objects.get())
    chat(*opening, user("I am the first real user."), thread=thread)
    assert model.requests[-1]["messages"][:-1] == opening


@pytest.mark.parametrize("thread", ["named", None])
@pytest.mark.parametrize("later", [[], [GOOD, "Hello?"]])
def test_an_erased_chat_that_began_before_guardian_does_not_come_back(chat, model, thread, later):
    history = ["My address is 1 Pier Road.", STORY, "When does it open?"]
    model.will(GOOD)
    chat(*history, thread=thread)
    erase_thread(Thread.objects.get())
    chat(*history, *later, thread=thread)
    assert [turn["content"] for turn in model.requests[-1]["messages"]] == [[*history, *later][-1]]


def test_another_bots_copy_does_not_bring_an_erased_chat_back(chat, model, prompt, bot):
    model.will(STORY)
    chat("My address is 1 Pier Road.")
    load(ensure_bot("restored"), export(bot, raw=True))
    erase_thread(bot.threads.get())
    chat("My address is 1 Pier Road.", STORY, "Hello?")
    assert prompt() == [("user", "Hello?")]


@pytest.mark.parametrize("thread", ["named", None])
def test_a_chunked_chat_stays_in_step_when_the_user_repeats_a_turn(chat, model, thread):
    history, replies = [], [STORY, GOOD, "It is closed on Mondays, and on the first of May.", model.default]
    for question, answer in zip(["A story?", "go on", "go on", "go on"], replies, strict=True):
        model.will(answer)
        chat(*history, user(question), thread=thread)
        history += [user(question), *as_chunks(answer, 30)]
    assert conversation()[1::2] == replies
    assert Message.objects.count() == 8


@pytest.mark.parametrize("width", [60, 260])
def test_short_chunks_of_a_long_removed_reply_are_dropped_from_another_thread(chat, model, prompt, width):
    model.will(STORY)
    chat("A story?", thread="first")
    curate(Message.objects.get(role="assistant"), "quarantine", actor="owner")
    chat(user("Once more?"), *as_chunks(STORY, width), user("Thanks"))
    assert prompt() == [("user", "Once more?\n\nThanks")]


def expire_all():
    expire_messages(Message.objects.values_list("pk", flat=True))


@pytest.mark.parametrize("thread", ["named", None])
def test_expired_turns_reach_the_model_and_are_not_stored_again(chat, model, prompt, thread):
    history = ["My name is Ana.", STORY, "Go on.", GOOD, "What is my name?"]
    model.will(STORY, GOOD)
    chat(*history[:1], thread=thread)
    expire_all()
    chat(*history[:3], thread=thread)
    chat(*history, thread=thread)
    assert [text for _, text in prompt()] == history
    assert conversation(Thread.objects.get(message_count__gt=0)) == [*history[2:], model.default]


def test_a_quarantined_turn_stays_out_after_it_has_expired(chat, model, prompt):
    model.will(STORY)
    chat("A story?", thread="t")
    curate(Message.objects.get(role="assistant"), "quarantine", actor="owner")
    expire_all()
    chat("A story?", STORY, "More", thread="t")
    assert prompt() == [("user", "A story?\n\nMore")]


@pytest.mark.parametrize("thread", ["named", None])
def test_an_erasure_covers_the_turns_that_had_expired(chat, model, prompt, thread):
    history = ["My name is Ana.", STORY, "Go on.", GOOD, "Hello?"]
    model.will(STORY, GOOD)
    chat(*history[:1], thread=thread)
    chat(*history[:3], thread=thread)
    expire_messages(Message.objects.filter(content__in=history[:2]).values_list("pk", flat=True))
    erase_thread(Thread.objects.get())
    chat(*history, thread=thread)
    assert prompt() == [("user", "Hello?")]


def test_a_trimmed_reply_loses_the_reasoning_that_drafted_it(chat, model, rest):
    model.will(STORY)
    chat("A story?")
    rest.curate(newest_reply(), "trim", keep_chars=STORY.index(" By noon"))
    chat("A story?", assistant(STORY, reasoning_content=f"I will say: {STORY}"), "More")
    assert "fog" not in str(model.requests[-1])


def test_looping_reasoning_is_taken_from_an_unseen_turn_every_time(chat, model):
    sick, healthy = assistant(GOOD, reasoning=LOOP), assistant(STORY, reasoning="A story, then.")
    for _ in range(2):
        chat("When?", sick, "A story?", healthy, "More", thread="t")
        assert model.requests[-1]["messages"][1::2] == [assistant(GOOD), healthy]
    assert Message.objects.filter(role="user").count() == 3


@pytest.mark.parametrize("text", [None, "Let me look that up for you."])
def test_an_unseen_call_with_looping_arguments_goes_with_its_result_every_time(chat, model, rest, text):
    call = {"id": "call_1", "type": "function", "function": {"name": "say", "arguments": LOOP}}
    loop = [assistant(text, tool_calls=[call]), {"role": "tool", "tool_call_id": "call_1", "content": "Done"}]
    rest.thread = "t"
    for _ in range(2):
        chat("When?", *loop, assistant(GOOD), user("Thanks"), thread="t")
        assert [message["role"] for message in model.requests[-1]["messages"]] == ["user", "assistant", "user"]
        assert "Brighton" not in f"{model.requests[-1]} {rest.call('GET', 'window')}"
    assert Message.objects.filter(findings__rule="argument_loop").count() == 1


def test_unseen_json_is_left_alone_in_a_request_for_json(chat, prompt):
    answer = '{"name": "search", "arguments": {"query": "museums"}}'
    chat("Museums?", answer, "Parks?", response_format={"type": "json_object"})
    assert prompt()[1] == ("assistant", answer)


@pytest.mark.parametrize(
    "edited", [STORY.replace("fog had", "mist had"), f"{STORY} He lit it."], ids=["edit", "continue"]
)
def test_a_users_own_change_to_a_healed_reply_passes(chat, model, prompt, edited):
    model.will(STORY + LOOP)
    chat("A story?", thread="t")
    chat("A story?", edited, "More", thread="t")
    assert prompt()[1] == ("assistant", edited)
