"""The OpenAI-compatible endpoints."""

import asyncio
import contextlib
import functools
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import unquote

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.csrf import csrf_exempt

from conversations.models import Attempt, Bot
from conversations.services import budgets
from conversations.services.driver import Driver, detached
from conversations.services.executor import in_database
from conversations.services.proxying import ProxyClaim
from conversations.services.upstreams import require_upstream, upstream_of
from guardian import upstream
from guardian.refusals import Refusal
from guardian.upstream.completion import Json
from guardian.usage import Usage

from . import chat_requests
from .access import caller
from .bodies import checked_key, json_object
from .chat_answers import EventStream, whole_answer
from .errors import error_response

STREAM_HEADERS = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
UNGATED_TEXT = ("responses", "completions")

type View = Callable[..., Awaitable[HttpResponseBase]]


def endpoint(*methods: str) -> Callable[[View], Callable[..., Any]]:
    """A view that a bot calls with its key. It gets the bot as its second argument."""

    def decorate(view: View) -> View:
        @functools.wraps(view)
        async def guarded(request: HttpRequest, **arguments: str) -> HttpResponseBase:
            try:
                bot = await caller(request)
                if methods and request.method not in methods:
                    raise Refusal(405, "method_not_allowed", f"Call this with {' or '.join(methods)}.")
                return await view(request, bot, **arguments)
            except Exception as error:  # noqa: BLE001 - it is logged, and clients read only JSON
                return error_response(error)

        return login_not_required(csrf_exempt(guarded))

    return decorate


@endpoint("POST")
async def chat_completions(request: HttpRequest, bot: Bot) -> HttpResponseBase:
    data = request.body
    body = json_object(data)
    require_upstream(bot)
    try:
        chat_requests.check(body)
        chat_requests.check_gateable(body)
    except Refusal:
        if bot.observing:
            return await _unobserved(bot, "chat/completions", data)
        raise
    thread_key, run_key = (_header(request, name) for name in ("X-Guardian-Thread", "X-Guardian-Run"))
    include_usage = bool((body.get("stream_options") or {}).get("include_usage"))
    stream = EventStream(include_usage=include_usage) if body.get("stream") else None
    driver = Driver(ProxyClaim(bot, body, thread_key=thread_key, run_key=run_key), stream)
    # Django runs the view and its response in one task, and cancels that when the client goes away.
    if task := asyncio.current_task():
        task.add_done_callback(lambda _: driver.hang_up())
    try:
        return await (_streamed(driver, stream) if stream else _whole(driver))
    except Exception as error:  # noqa: BLE001 - it is logged, and the client must know whether to retry
        return error_response(error, after_generation=driver.has_generated)


async def _whole(driver: Driver) -> HttpResponse:
    decision = await detached(driver.run())
    headers = {"X-Guardian-Outcome": decision.outcome, "X-Guardian-Message": str(decision.message.pk)}
    return JsonResponse(whole_answer(driver, decision), headers=headers)


async def _streamed(driver: Driver, stream: EventStream) -> StreamingHttpResponse:
    failures: list[Exception] = []

    async def drive() -> None:
        try:
            stream.conclude(driver, await driver.run())
        except Exception as error:  # noqa: BLE001 - whatever went wrong, the client must hear of it
            failures.append(error)
            stream.fail(error)

    detached(drive())
    # The headers wait for the first text, so that an early failure still gets its own status.
    await stream.ready()
    if failures and not stream.has_begun:
        raise failures[0]
    return StreamingHttpResponse(stream, content_type="text/event-stream", headers=STREAM_HEADERS)


@endpoint("GET")
async def models(request: HttpRequest, bot: Bot, name: str = "") -> HttpResponseBase:
    require_upstream(bot)
    if name:
        if name not in await upstream.list_models(upstream_of(bot)):
            raise Refusal(404, "model_not_found", "The model's server lists no model of this name.")
        return JsonResponse({"id": name, "object": "model", "created": 0, "owned_by": ""})
    async with upstream.forward(upstream_of(bot), "/models") as answer:
        return HttpResponse(await answer.read(), content_type="application/json")


@endpoint("POST")
async def embeddings(request: HttpRequest, bot: Bot) -> HttpResponseBase:
    require_upstream(bot)
    data = request.body
    return HttpResponse(await detached(_embed(bot, json_object(data), data)), content_type="application/json")


async def _embed(bot: Bot, body: Json, data: bytes) -> bytes:
    metered, answer = Attempt(), b""
    model, billed = str(body.get("model") or ""), {"input": body.get("input")}
    await in_database(budgets.reserve, bot, metered, model=model, body=billed, max_tokens=0)
    try:
        async with upstream.forward(upstream_of(bot), "/embeddings", data) as response:
            answer = await response.read()
    finally:
        await in_database(budgets.settle_call, bot, metered, _usage_in(answer), generated=bool(answer))
    return answer


def _usage_in(answer: bytes) -> Usage | None:
    try:
        return Usage.read(json.loads(answer).get("usage"))
    except ValueError, AttributeError:
        return None


@endpoint()
async def other(request: HttpRequest, bot: Bot, path: str) -> HttpResponseBase:
    if path not in UNGATED_TEXT:
        message = "Guardian serves /v1/chat/completions, /v1/models and /v1/embeddings. Call the provider for the rest."
        raise Refusal(404, "not_served", message)
    if bot.observing and request.method == "POST":
        require_upstream(bot)
        return await _unobserved(bot, path, request.body)
    raise Refusal(400, "not_gateable", f"Guardian cannot gate /v1/{path}. Use /v1/chat/completions instead.")


async def _unobserved(bot: Bot, path: str, data: bytes) -> StreamingHttpResponse:
    """Observe mode refuses nothing, so it passes on what it cannot read, and says so in a header."""
    connection = contextlib.AsyncExitStack()
    answer = await connection.enter_async_context(upstream.forward(upstream_of(bot), f"/{path}", data))

    async def relay() -> AsyncIterator[bytes]:
        async with connection:
            async for piece in answer.content.iter_any():
                yield piece

    headers = STREAM_HEADERS | {"X-Guardian-Outcome": "unobserved"}
    return StreamingHttpResponse(relay(), content_type=answer.headers.get("Content-Type"), headers=headers)


def _header(request: HttpRequest, name: str) -> str:
    return checked_key(unquote(request.headers.get(name, "").encode("latin-1")).strip(), name)
