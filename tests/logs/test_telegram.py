import json

from tests.logs.samples import read, said, telegram_chat


def test_joins_entities_and_restores_code_fences():
    text = ["Run ", {"type": "bold", "text": "this"}, ":\n", {"type": "pre", "text": "ls", "language": "sh"}]
    assert said(telegram_chat("How?", text), assistant="Bot")[0][1] == ("assistant", "Run this:\n```sh\nls\n```")


def test_skips_service_messages_and_names_media():
    chat = telegram_chat("", "Nice")
    chat["messages"][0]["photo"] = "photos/1.jpg"
    chat["messages"].insert(0, {"type": "service", "date": "2025-06-15T10:00:00", "action": "clear_history"})
    assert said(chat, assistant="Bot") == [[("user", "[photo]"), ("assistant", "Nice")]]


def test_of_a_whole_account_only_the_chats_with_the_bot_are_read():
    account = {"about": "…", "chats": {"list": [telegram_chat("Private"), telegram_chat("Hi", "Hello")]}}
    assert said(account, assistant="Bot") == [[("user", "Hi"), ("assistant", "Hello")]]


def test_ids_that_went_through_a_table_stay_the_same():
    chat = telegram_chat("Hi", "Hello")
    tabled = json.loads(json.dumps(chat), parse_int=float)
    assert read(tabled, assistant="Bot") == read(chat, assistant="Bot")


def test_two_peoples_chats_with_one_bot_have_different_ids():
    [first], [second] = (read(telegram_chat("Hi", "Hello", user=user), assistant="Bot") for user in (1, 2))
    assert first.id != second.id
