"""The HTTP side of a model call: connections, time-outs and server-sent events."""

import asyncio
import atexit
import functools
import json
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from .completion import Completion, Json
from .errors import UpstreamError

# A reply of 200,000 tokens, at one chunk each, is about 60 MB on the wire.
MAX_ANSWER_BYTES = 256 * 2**20
NOT_A_REPLY = "The model's server sent something that is not a chat completion."

_sessions: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}


@dataclass(frozen=True)
class Upstream:
    url: str
    key: str = field(default="", repr=False)
    connect_timeout: float = 10
    idle_timeout: float = 300
    total_timeout: float = 900


async def call(upstream: Upstream, body: Json, completion: Completion) -> AsyncGenerator[list[tuple[Json, Json]]]:
    """Ask for a chat completion. For each network read, yield its chunks, each with what it adds to the message.

    Closing the generator hangs up, which stops the generation.
    """
    async with _open(upstream, "POST", "/chat/completions", json.dumps(body).encode()) as response:
        try:
            if response.content_type == "application/json":
                completion.whole = whole = json.loads(await _read(response))
                delta = completion.add(whole)
                if not whole.get("choices"):
                    raise UpstreamError(502, NOT_A_REPLY)
                yield [(whole, delta)]
                return
            async for events in _events(response):
                read: list[tuple[Json, Json]] = []
                try:
                    for event in events:
                        if event == b"[DONE]":
                            break
                        chunk = json.loads(event)
                        read.append((chunk, completion.add(chunk)))
                except UpstreamError:
                    # What came before the error is still gated and kept.
                    yield read
                    raise
                yield read
                if b"[DONE]" in events:
                    return
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise UpstreamError(502, NOT_A_REPLY) from error
        except aiohttp.ClientError:
            # Only the usage is lost if the line drops after the reply's end.
            if not completion.finish_reason:
                raise
        if not completion.finish_reason:
            raise UpstreamError(
                502, "The model's stream ended before its reply did." if completion.envelope else NOT_A_REPLY
            )


async def complete(upstream: Upstream, body: Json) -> Completion:
    completion = Completion()
    async with aclosing(call(upstream, body, completion)) as reads:
        async for _ in reads:
            pass
    return completion


@asynccontextmanager
async def forward(upstream: Upstream, path: str, body: bytes | None = None) -> AsyncIterator[aiohttp.ClientResponse]:
    """Pass a request on as it is."""
    async with _open(upstream, "GET" if body is None else "POST", path, body) as response:
        yield response


async def list_models(upstream: Upstream) -> list[str]:
    async with forward(upstream, "/models") as response:
        try:
            return [str(model["id"]) for model in json.loads(await _read(response))["data"] or ()]
        except (ValueError, TypeError, KeyError) as error:
            raise UpstreamError(
                502, "The server's answer is no list of models. Does the address end in /v1?"
            ) from error


def run[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a call from synchronous code. All such calls share one loop, and so their connections."""
    return asyncio.run_coroutine_threadsafe(coroutine, _background_loop()).result()


async def close() -> None:
    """Close the running loop's connections."""
    if session := _sessions.pop(asyncio.get_running_loop(), None):
        await session.close()


@functools.cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="upstream", daemon=True).start()
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(close(), loop).result(timeout=2))
    return loop


def _session() -> aiohttp.ClientSession:
    loop = asyncio.get_running_loop()
    if loop not in _sessions:
        # The default limit would queue the 101st stream silently, and cookies would pass from bot to bot.
        connector = aiohttp.TCPConnector(limit=0)
        _sessions[loop] = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
    return _sessions[loop]


@asynccontextmanager
async def _open(
    upstream: Upstream, method: str, path: str, body: bytes | None
) -> AsyncIterator[aiohttp.ClientResponse]:
    request = functools.partial(
        _session().request,
        method,
        upstream.url.rstrip("/") + path,
        data=body,
        headers={"Content-Type": "application/json"}
        | ({"Authorization": f"Bearer {upstream.key}"} if upstream.key else {}),
        timeout=aiohttp.ClientTimeout(
            total=upstream.total_timeout,
            connect=upstream.connect_timeout,
            sock_read=upstream.idle_timeout,
            ceil_threshold=float("inf"),
        ),
        allow_redirects=False,
    )
    try:
        async with await _send(request) as response:
            if response.status >= 300:
                text = (await _read(response)).decode(errors="replace")
                raise UpstreamError.of_response(response.status, text, response.headers.get("Retry-After", ""))
            yield response
    except UpstreamError as error:
        raise error.fit_to_show(upstream.key) from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise _explained(error, upstream) from None


async def _send(request: Callable[[], Awaitable[aiohttp.ClientResponse]]) -> aiohttp.ClientResponse:
    try:
        return await request()
    except aiohttp.ClientConnectorError:
        raise
    except aiohttp.ServerDisconnectedError, aiohttp.ClientOSError, ConnectionResetError:
        # A kept-alive connection that the server has closed meanwhile.
        return await request()
    except ValueError:
        # Its message may quote the key.
        message = "The model's address or key cannot be sent. Check them for a line break, or a password in both."
        raise UpstreamError(502, message, refused=True) from None


def _explained(error: Exception, upstream: Upstream) -> UpstreamError:
    timed_out = {"code": "upstream_timeout"}
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        message = f"No connection to the model within {upstream.connect_timeout:g} seconds (connect_timeout)."
        return UpstreamError(504, message, details=timed_out, refused=True)
    if isinstance(error, aiohttp.SocketTimeoutError):
        message = f"The model was silent for {upstream.idle_timeout:g} seconds (idle_timeout)."
        return UpstreamError(504, message, details=timed_out)
    if isinstance(error, TimeoutError):
        message = f"The model did not finish within {upstream.total_timeout:g} seconds (total_timeout)."
        return UpstreamError(504, message, details=timed_out)
    if isinstance(error, aiohttp.ClientConnectorError):
        return UpstreamError(502, f"The model's server cannot be reached: {error}", refused=True)
    return UpstreamError(502, f"The connection to the model broke ({type(error).__name__}).")


async def _reads(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    async for data in response.content.iter_any():
        if response.content.total_bytes > MAX_ANSWER_BYTES:
            raise UpstreamError(502, f"The model's answer is larger than {MAX_ANSWER_BYTES // 2**20} MB.")
        yield data


async def _read(response: aiohttp.ClientResponse) -> bytes:
    return b"".join([data async for data in _reads(response)])


async def _events(response: aiohttp.ClientResponse) -> AsyncIterator[list[bytes]]:
    """The data of the server-sent events that each network read completes."""
    unfinished = bytearray()
    async for data in _reads(response):
        unfinished += data
        if b"\n" in data:
            *lines, unfinished = unfinished.split(b"\n")
            yield _data(lines)
    yield _data([unfinished])


def _data(lines: list[bytearray]) -> list[bytes]:
    events = []
    for line in lines:
        if line.startswith(b"data:") and (data := line[5:].strip()):
            events.append(bytes(data))
        elif line.startswith(b"error:"):
            # Some servers give an error a field of its own, and then end the stream as if all were well.
            events.append(b'{"error": %b}' % bytes(line[6:]))
    return events
