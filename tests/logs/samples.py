"""Small logs in each format, and the means to read them."""

import io
import json
import zipfile

from guardian import logs


def as_bytes(log):
    if isinstance(log, bytes):
        return log
    return (log if isinstance(log, str) else json.dumps(log, indent=1)).encode()


def read(log, **options):
    return list(logs.read(io.BytesIO(as_bytes(log)), logs.Options(**options)))


def said(log, **options):
    return [[(turn.role, turn.text) for turn in logs.whole_turns(chat)] for chat in read(log, **options)]


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def openai_chat(*texts, **extra):
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)], **extra}


def sharegpt_chat(*texts, **extra):
    roles = ("human", "gpt")
    return {"conversations": [{"from": roles[n % 2], "value": text} for n, text in enumerate(texts)], **extra}


def openwebui_chat(*texts, id="chat-1"):
    tree = {
        f"m{n}": {"id": f"m{n}", "parentId": f"m{n - 1}" if n else None, "timestamp": 1750000000 + n, **message}
        for n, message in enumerate(openai_chat(*texts)["messages"])
    }
    return {"id": id, "title": "Tides", "chat": {"history": {"currentId": f"m{len(texts) - 1}", "messages": tree}}}


def sillytavern_chat(*texts):
    header = {"user_name": "unused", "character_name": "unused", "chat_metadata": {}}
    rows = [{"name": ("Me", "Bot")[n % 2], "is_user": n % 2 == 0, "mes": text} for n, text in enumerate(texts)]
    return json_lines(header, *rows)


def telegram_chat(*texts, user=7):
    senders = ({"from": "Me", "from_id": f"user{user}"}, {"from": "Bot", "from_id": "user99"})
    messages = [
        {"id": n + 1, "type": "message", "date_unixtime": str(1750000000 + 600 * n), "text": text, **senders[n % 2]}
        for n, text in enumerate(texts)
    ]
    return {"name": "Bot", "type": "bot_chat", "id": 99, "messages": messages}


def whatsapp_chat(*texts):
    return "".join(f"25/03/2025, 10:{n:02} - {('Me', 'Bot')[n % 2]}: {text}\n" for n, text in enumerate(texts))


JSON_FORMATS = [openai_chat, sharegpt_chat, openwebui_chat, sillytavern_chat, telegram_chat]
FORMATS = [*JSON_FORMATS, whatsapp_chat]
