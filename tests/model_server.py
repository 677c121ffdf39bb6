"""A scripted OpenAI-compatible server on loopback, in place of a paid model."""

import asyncio
import json
import threading
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

USAGE = {"prompt_tokens": 20, "completion_tokens": 10, "total_tokens": 30}


@dataclass
class Reply:
    """What the model does for one request. A plain string stands for `Reply(text)`."""

    text: str = ""
    # Streamed before and after the text, as they are.
    before: list = field(default_factory=list)
    after: list = field(default_factory=list)
    finish_reason: str | None = "stop"
    usage: dict | None = field(default_factory=lambda: USAGE)
    extra: dict = field(default_factory=dict)
    piece: int = 4
    wait: float = 0
    pause: float = 0
    # What comes after the text waits until this is set.
    hold: threading.Event | None = None
    # How the stream ends: "done", "silence" (it just stops), "drop", "hang", or bytes to send last.
    # "unanswered" closes the connection without a word, as happens with a stale one.
    ending: str | bytes = "done"
    # What has been sent so far, and whether the caller went away first.
    sent_chars: int = 0
    hung_up: bool = False


@dataclass
class Answer:
    """A plain HTTP answer, such as an error."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def refusal(status, message, **details):
    return Answer(status, {"error": {"message": message, **details}})


def tool_call(name, arguments, id="call_1", index=0):
    """The deltas of one tool call, for `Reply(after=...)`."""
    first = {"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": ""}}
    pieces = [{"index": index, "function": {"arguments": arguments[at : at + 5]}} for at in range(0, len(arguments), 5)]
    return [{"tool_calls": [call]} for call in [first, *pieces]]


class ModelServer:
    """Answers from `script`, in order, and then with `default`, which may be a function of the request's body."""

    def __init__(self):
        self.script = deque()
        self.default = "That sounds like a good plan to me."
        self.requests = []
        self.headers = []
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._run(self._start())

    def will(self, *answers):
        self.script.extend(answers)

    def stop(self):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _start(self):
        app = web.Application(client_max_size=2**27)
        app.router.add_get("/{prefix:.*}v1/models", self._models)
        app.router.add_post("/{prefix:.*}v1/{endpoint:.+}", self._answer)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=512).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _models(self, request):
        return web.json_response({"object": "list", "data": [{"id": "scripted", "object": "model"}]})

    async def _answer(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        answer = self.script.popleft() if self.script else self.default
        answer = answer(body) if callable(answer) else answer
        if isinstance(answer, Answer):
            text = answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
            return web.json_response(text=text, status=answer.status, headers=answer.headers)
        reply = Reply(answer) if isinstance(answer, str) else answer
        if reply.ending == "unanswered":
            request.transport.close()
            return web.Response()
        envelope = {"id": "chatcmpl-1", "created": 1, "model": body.get("model", "scripted"), **reply.extra}
        try:
            await asyncio.sleep(reply.wait)
            if body.get("stream"):
                return await self._stream(request, body, reply, envelope)
        except asyncio.CancelledError, ConnectionError:
            reply.hung_up = True
            return web.Response()
        message = {"role": "assistant", "content": reply.text}
        choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
        return web.json_response(envelope | {"object": "chat.completion", "choices": [choice], "usage": reply.usage})

    async def _stream(self, request, body, reply, envelope):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)

        async def send(**fields):
            chunk = envelope | {"object": "chat.completion.chunk"} | fields
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        await response.write(b": keep-alive\n\n")
        texts = [{"content": reply.text[at : at + reply.piece]} for at in range(0, len(reply.text), reply.piece)]
        for delta in [{"role": "assistant"}, *reply.before, *texts, *reply.after]:
            while reply.hold and reply.sent_chars == len(reply.text) and not reply.hold.is_set():
                await asyncio.sleep(0.01)
            await send(choices=[{"index": 0, "delta": delta, "finish_reason": None}])
            reply.sent_chars += len(delta.get("content") or "")
            if reply.pause:
                await asyncio.sleep(reply.pause)
        if reply.ending == "done":
            await send(choices=[{"index": 0, "delta": {}, "finish_reason": reply.finish_reason}])
            if reply.usage and body.get("stream_options", {}).get("include_usage"):
                await send(choices=[], usage=reply.usage)
            await response.write(b"data: [DONE]\n\n")
        elif reply.ending == "hang":
            await asyncio.Event().wait()
        elif reply.ending == "drop":
            request.transport.close()
        elif isinstance(reply.ending, bytes):
            await response.write(reply.ending)
        return response
