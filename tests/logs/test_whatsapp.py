from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from guardian.logs import AmbiguousDates, LogError
from tests.logs.samples import read, said, whatsapp_chat


def times(log, **options):
    return [turn.sent_at for turn in read(log, assistant="Bot", **options)[0].turns]


@pytest.mark.parametrize(
    "stamp",
    [
        "25/03/2025, 22:41 - ",
        "3/25/25, 10:41\u202fPM - ",
        "25/3/25 10:41\xa0p.\xa0m. - ",
        "25.03.25, 10:41 nachm. - ",
        "25/03/2025 10:41 da noite - ",
        "25/03/25, 10:41 at night - ",
        "25-03-2025 22:41 - ",
        "25/03/25 22.41 - ",
        "25.3.2025 klo 22.41 - ",
        "25. 3. 2025 22:41 - ",
        "25.03.25 г., 22:41 ч. - ",
        "25/03/2025 à 22:41 - ",
        "2025-03-25, 22 h 41 - ",
        "2025. 03. 25. 22:41 - ",
        "2025/3/25 晚上10:41 - ",
        "2025년 3월 25일 오후 10:41 - ",
        "25.03.2025 ÖS 10:41 - ",
        "٢٥\u200f/٣\u200f/٢٠٢٥، ١٠:٤١ م - ",
        "۱۴۰۴/۱/۵, ۲۲:۴۱ - ",
        "25/3/68 22:41 น. - ",
        "22:41, 25/03/2025 - ",
        "[25/03/25, 22:41:00] ",
        "\u200e[3/25/25, 10:41:00\u202fPM] ",
        "[2025/3/25 下午10:41:00] ",
        "[2025. 3. 25. 오후 10:41:00] ",
        "[25/3/2568 BE, 22:41:00] ",
        "[22:41, 25/03/2025] ",
    ],
)
def test_reads_the_stamps_of_many_locales(stamp):
    [turn] = read(f"{stamp}Bot: Good night\n", assistant="Bot")[0].turns
    assert (turn.text, turn.sent_at) == ("Good night", datetime(2025, 3, 25, 22, 41, tzinfo=UTC))


@pytest.mark.parametrize(("clock", "hour"), [("12:05 AM", 0), ("12:05 PM", 12), ("00:05 a. m.", 0), ("中午1:05", 13)])
def test_reads_the_hours_around_noon_and_midnight(clock, hour):
    assert times(f"3/25/25, {clock} - Bot: Hi")[0].hour == hour


def test_a_stamp_that_cannot_be_read_is_named_as_the_cause():
    with pytest.raises(LogError, match="line 1: the date and time in '25 Mar"):
        read("25 Mar 2025 22:41 - Bot: Hi")


def test_times_are_in_the_given_zone():
    assert times(whatsapp_chat("a", "b"), zone=ZoneInfo("Asia/Tokyo"))[0] == datetime(2025, 3, 25, 1, tzinfo=UTC)


def test_one_late_date_settles_the_order_for_the_whole_file():
    assert times("01/02/25, 10:00 - Bot: a\n01/13/25, 10:00 - Me: b")[0].month == 1


def test_asks_when_no_date_settles_the_order():
    log = "01/01/25, 10:00 - Bot: a\n01/02/25, 10:00 - Me: b"
    with pytest.raises(AmbiguousDates, match=r"line 2: .* 01/02/25"):
        times(log)
    assert [times(log, date_order=order)[1].month for order in ("dmy", "mdy")] == [2, 1]


def test_an_impossible_date_is_named():
    with pytest.raises(LogError, match="line 2: 31/02/25 is no date"):
        times("25/01/25, 10:00 - Bot: a\n31/02/25, 10:00 - Me: b")


def test_a_title_above_the_chat_is_skipped_but_an_unreadable_message_is_not():
    assert len(times("Exported 25/03/2025 10:00\n" + whatsapp_chat("a", "b"))) == 2
    with pytest.raises(LogError, match="line 1: the date and time"):
        times("25/03/2025, 9:00 früh - Me: Hi\n" + whatsapp_chat("a", "b"))


def test_undated_and_pasted_lines_continue_the_message():
    text = "Look:\n\n[24/03/25, 09:00:00] Bot: old"
    assert said(whatsapp_chat(text, "Yes"), assistant="Bot") == [[("user", text), ("assistant", "Yes")]]


@pytest.mark.parametrize("name", ["Ama :)", 'Ann "Bot" Lee', "R2-D2 - home"])
def test_a_name_may_hold_punctuation(name):
    assert said(f"25/03/2025, 10:00 - {name}: Note: hi", assistant=name) == [[("assistant", "Note: hi")]]


def test_android_notices_are_no_messages():
    notices = '25/03/2025, 09:00 - You were added\n25/03/2025, 09:01 - Me changed the subject to "Plans: May"\n'
    assert said(notices + whatsapp_chat("a", "b"), assistant="Bot") == [[("user", "a"), ("assistant", "b")]]


def test_ios_notices_are_no_messages_but_attachments_are():
    log = (
        "[25/03/25, 09:00:00] Bot: \u200eNachrichten sind Ende-zu-Ende-verschlüsselt.\n"
        "\u200e[25/03/25, 09:01:00] Me: \u200eBild weggelassen\n"
        "[25/03/25, 09:02:00] ~\u202fBot: Schön \u200e<This message was edited>\n"
    )
    assert said(log, assistant="Bot") == [[("user", "Bild weggelassen"), ("assistant", "Schön")]]
