"""From a file's bytes to its text."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TextIO

from guardian.logs import limits, whatsapp
from guardian.logs.errors import LogError

HEAD_CHARS = 64 * 1024
NOT_UTF8 = 'the file is not UTF-8 text. Open it in an editor, choose "Save as" with the encoding UTF-8, and try again'
_LOG_SUFFIXES = (".txt", ".json", ".jsonl")


@contextmanager
def open_text(file: IO[bytes]) -> Iterator[TextIO]:
    """The text of a seekable file, or of the log inside it if it is a zip. The file stays open."""
    if file.seek(0, io.SEEK_END) > limits.FILE_BYTES:
        raise LogError(f"the file is over the limit of {limits.in_words(limits.FILE_BYTES)}")
    file.seek(0)
    is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    file.seek(0)
    with ExitStack() as stack:
        if is_zip:
            file = stack.enter_context(_open_zipped_log(file))
        text = io.TextIOWrapper(file, encoding="utf-8-sig")
        try:
            yield text
        except UnicodeDecodeError as error:
            raise LogError(NOT_UTF8, line=_line_of(error, file)) from None
        finally:
            if not file.closed:
                text.detach()


def _line_of(error: UnicodeDecodeError, file: IO[bytes]) -> int:
    remaining = file.tell() - len(error.object) + error.start
    file.seek(0)
    line = 1
    while remaining > 0 and (block := file.read(min(remaining, limits.MB))):
        line += block.count(b"\n")
        remaining -= len(block)
    return line


@contextmanager
def _open_zipped_log(file: IO[bytes]) -> Iterator[IO[bytes]]:
    try:
        with zipfile.ZipFile(file) as archive:
            member = _find_log(archive)
            # zipfile never reads past the declared size, so this also stops a bomb that lies.
            if member.file_size > limits.UNZIPPED_BYTES:
                raise LogError(f"unzipped, the log is over the limit of {limits.in_words(limits.UNZIPPED_BYTES)}")
            with archive.open(member) as log:
                yield log
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        NotImplementedError,
        OSError,
        ValueError,
    ) as error:
        raise LogError(f"the zip file is damaged or incomplete ({error})") from None


def _find_log(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith(_LOG_SUFFIXES) and not member.filename.startswith("__MACOSX/")
    ]
    if any(member.flag_bits & 1 for member in members):
        raise LogError("the zip file has a password. Unzip it, and load the log itself")
    if len(members) > 1:
        # The others are documents that were sent in the chat.
        named = [member for member in members if member.filename.rpartition("/")[2] in ("_chat.txt", "result.json")]
        members = named or [member for member in members if _is_whatsapp_chat(archive, member)] or members
    if not members:
        raise LogError("the zip file holds no .txt, .json or .jsonl file")
    if len(members) > 1:
        raise LogError(f"the zip file holds {len(members):,} files that may be logs. Unzip it, and load those you want")
    return members[0]


def _is_whatsapp_chat(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    with archive.open(member) as file:
        return whatsapp.recognises(file.read(4096).decode(errors="replace"))
