from conversations.queries.window import window_of
from conversations.services.replies import Draft, store_turn
from tests.chat import GOOD, reply, say


def test_it_is_the_newest_thirty_turns_within_the_character_budget(thread):
    for number in range(40):
        say(thread, f"Question {number}?")
        reply(thread, f"Answer {number}.")
    messages = window_of(thread).messages
    assert (len(messages), messages[0]["content"]) == (30, "Question 25?")
    say(thread, "x" * 19_980)
    assert [message["content"] for message in window_of(thread).messages[:-1]] == []


def test_replies_to_the_newest_turn_stay_within_the_budget_too(thread):
    thread.bot.window_chars = 80
    say(thread, "When?")
    reply(thread, GOOD)
    reply(thread, "Tickets are sold at the door.")
    assert [message["content"] for message in window_of(thread).messages] == ["When?", "Tickets are sold at the door."]


def test_a_tool_loop_longer_than_the_window_keeps_its_user_turn_and_no_orphan(thread):
    thread.bot.window_turns = 5
    say(thread, "Book it.")
    for id in "abcdef":
        reply(thread, "", tool_calls=[{"id": id, "function": {"name": "step", "arguments": "{}"}}])
        store_turn(Draft(thread, "tool", "done", tool_call_id=id))
    assert [message["role"] for message in window_of(thread).messages] == ["user", *["assistant", "tool"] * 2]


def test_an_imported_system_turn_gives_way_to_the_bots_own(thread):
    store_turn(Draft(thread, "system", "Old persona."))
    say(thread, GOOD)
    assert window_of(thread).messages[0] == {"role": "system", "content": "Old persona."}
    thread.bot.system_prompt = "New persona."
    assert [message["content"] for message in window_of(thread).messages] == ["New persona.", GOOD]
