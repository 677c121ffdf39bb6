import pytest

from guardian.logs import LogError, limits
from tests.logs.samples import FORMATS, as_bytes, json_lines, openai_chat, read, said, whatsapp_chat, zipped

TURNS = [[("user", "Café?"), ("assistant", "Yes.\nAt noon.")]]
WAYS_TO_SAVE = {
    "clean": lambda data: data,
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n \n" + data + b"\n\n",
    "zipped": lambda data: zipped({"export/chat.txt": data, "photo.jpg": b"\xff\xd8", "__MACOSX/._chat.txt": b"\0"}),
}


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_every_format_reads_the_same_however_it_was_saved(write, way):
    assert said(WAYS_TO_SAVE[way](as_bytes(write("Café?", "Yes.\nAt noon."))), assistant="bot") == TURNS


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_gets_advice(encoding):
    with pytest.raises(LogError, match=r"not UTF-8.*Save as"):
        read(whatsapp_chat("Café?").encode(encoding))


def test_a_bad_byte_far_into_the_file_is_given_its_line():
    with pytest.raises(LogError, match="line 9001: the file is not UTF-8"):
        read(json_lines(*[openai_chat("Hi")] * 9000).encode() + b"\xe9\n")


def test_finds_the_chat_among_the_documents_in_a_zip():
    archive = zipped({"notes.txt": "Milk", "Chat mit Bot.txt": whatsapp_chat("Café?", "Yes.\nAt noon.")})
    assert said(archive, assistant="Bot") == TURNS


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (b"", "the file is empty"),
        (b"[]", "no messages"),
        (b"\n<html>", "line 2: no chat log starts with '<html>'"),
        (b'{"name": "x"}', 'no "messages"'),
        (zipped({"a.jpg": "x"}), "holds no .txt"),
        (zipped({"a.json": "[]", "b.json": "[]"}), "holds 2 files"),
        (zipped({"_chat.txt": whatsapp_chat("Hi")})[:40], "damaged or incomplete"),
    ],
)
def test_says_why_a_file_is_no_log(log, cause):
    with pytest.raises(LogError, match=cause):
        read(log)


@pytest.mark.parametrize(
    ("limit", "log"),
    [
        ("FILE_BYTES", whatsapp_chat("x" * 2000)),
        ("UNZIPPED_BYTES", zipped({"_chat.txt": whatsapp_chat("x" * 2000)})),
        ("CONVERSATION_CHARS", whatsapp_chat("x" * 2000)),
        ("CONVERSATION_CHARS", openai_chat("x" * 1_000_000)),
    ],
    ids=["file", "zip", "text chat", "JSON chat"],
)
def test_refuses_what_is_over_a_limit(monkeypatch, limit, log):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(LogError, match="over the limit"):
        read(log)
