"""The one driver that calls models for replies, for the proxy, for REST and for WhatsApp."""

import asyncio
import contextlib
import random
import time
from collections.abc import Callable, Coroutine
from typing import Any, Protocol

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError

from conversations.models import Attempt, Bot, Source
from conversations.services import attempts, budgets
from conversations.services.attempts import Begun, Ending, Plan
from conversations.services.decisions import Decision, reply_draft
from conversations.services.executor import aside_if_long, in_database
from conversations.services.replies import Draft
from conversations.services.upstreams import quirks_of, remember_quirks, upstream_of
from guardian import gate, ladder, upstream
from guardian.asides import Asides
from guardian.generation import Generation, Result
from guardian.refusals import Refusal
from guardian.upstream import UpstreamError
from guardian.upstream.completion import Json
from guardian.upstream.quirks import Request

CROWDED_WAIT_SECONDS = 30
# Long enough for a database to restart or fail over.
OUTAGE_WAIT_SECONDS = 60

_running: set[asyncio.Task[Any]] = set()


class Audience(Protocol):
    """A streaming client."""

    def show(self, generation: Generation, text: str) -> None: ...

    def relay(self, chunks: list[Json]) -> None: ...


class Busy(Exception):
    """Another process is at work on this exchange."""


def detached[T](work: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
    """Run to the end even if the caller goes away, so that what was generated is always stored."""
    task = asyncio.ensure_future(work)
    _running.add(task)
    task.add_done_callback(_forget)
    return asyncio.shield(task)


def _forget(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled():
        task.exception()


class Driver:
    """Takes one exchange up the ladder. `claim` runs in the transaction that begins each attempt, and plans it."""

    def __init__(self, claim: Callable[[], Plan | Decision], audience: Audience | None = None) -> None:
        self._claim, self._audience = claim, audience
        self._deadline: asyncio.Timeout | None = None
        self._caller_left = False
        self.has_generated = False
        self.history: list[tuple[Attempt, Generation, Result]] = []

    def hang_up(self) -> None:
        """The caller has gone: stop generating, and store what there is."""
        self._caller_left = True
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    async def run(self) -> Decision:
        while True:
            begun = await self._begin()
            if isinstance(begun, Decision):
                return begun
            decision = await self._attempt(begun)
            if decision and decision.action == ladder.Rung.SEND:
                return decision
            if decision and begun.attempt.number == ladder.MAX_ATTEMPTS:
                raise Refusal(502, "no_usable_reply", "The model gave no usable JSON in two attempts.")

    async def _begin(self) -> Begun | Decision:
        patience = time.monotonic() + CROWDED_WAIT_SECONDS
        while not self._caller_left:
            try:
                return await in_database(attempts.begin, self._claim)
            except Busy:
                patience = time.monotonic() + CROWDED_WAIT_SECONDS
            except budgets.Crowded:
                if time.monotonic() > patience:
                    raise
            await asyncio.sleep(random.uniform(0.1, 0.25))
        raise Refusal(499, "caller_left", "The caller hung up.")

    async def _attempt(self, begun: Begun) -> Decision | None:
        draft = reply_draft(begun.plan.exchange.thread, begun.plan.window)
        generation = _watched(begun, draft)
        reason, error = await self._generate(begun, generation)

        completion = generation.completion
        result = await aside_if_long(generation.received_chars, generation.finish, interrupted=bool(reason))
        self.history.append((begun.attempt, generation, result))
        draft.text, draft.verdict, draft.shown = result.raw, result.verdict, result.shown
        draft.tool_calls, draft.reasoning = result.tool_calls, result.reasoning
        draft.model, draft.provider = completion.model, completion.provider
        reason = reason or completion.finish_reason
        self.has_generated |= reason != attempts.REFUSED
        ending = Ending(draft, result.usable, reason, generation.received_chars, completion.usage, error)
        finished = await _finish(begun, ending)
        if isinstance(finished, Refusal):
            raise finished
        if error:
            raise error
        return finished

    async def _generate(self, begun: Begun, generation: Generation) -> tuple[str, UpstreamError | None]:
        """Return why the call ended early, if it did."""
        heartbeat = asyncio.create_task(_keep_leased(begun.attempt))
        try:
            async with asyncio.timeout(0 if self._caller_left else begun.allowance.seconds) as self._deadline:
                stopped = await self._call_adjusting(begun, generation)
        except TimeoutError:
            return attempts.CLIENT if self._caller_left else attempts.DEADLINE, None
        except UpstreamError as error:
            return attempts.REFUSED if error.refused else attempts.ERROR, error
        finally:
            self._deadline = None
            heartbeat.cancel()
        return attempts.GATE if stopped else "", None

    async def _call_adjusting(self, begun: Begun, generation: Generation) -> bool:
        """Repeat a request that was refused for a parameter of Guardian's, and remember what worked."""
        plan, bot, model = begun.plan, begun.plan.bot, begun.attempt.model
        if bot.observing:
            return await self._call(bot, plan.body, generation)
        penalty = ladder.raised_penalty(plan.parameters.get("frequency_penalty"), bot.retry_penalty)
        request = Request(
            plan.body,
            cap=begun.allowance.max_tokens or bot.max_output_tokens,
            penalty=penalty if plan.number > 1 else None,
            is_openrouter="openrouter" in bot.upstream_url.lower(),
        )
        known = quirks_of(bot, model)
        quirks = set(known)
        while True:
            try:
                stopped = await self._call(bot, request.shaped(quirks), generation)
            except UpstreamError as error:
                if not (quirk := request.quirk_behind(error, quirks)):
                    raise
                quirks.add(quirk)
            else:
                if quirks != known:
                    detached(in_database(remember_quirks, bot, model, quirks))
                return stopped

    async def _call(self, bot: Bot, body: Json, generation: Generation) -> bool:
        """Return whether the gate ended the call."""
        async with contextlib.aclosing(upstream.call(upstream_of(bot), body, generation.completion)) as reads:
            async for read in reads:
                generation.feed(delta for _, delta in read)
                if bot.observing:
                    if self._audience:
                        self._audience.relay([chunk for chunk, _ in read])
                    continue
                if self._audience and (text := generation.show()):
                    self._audience.show(generation, text)
                if generation.should_stop and not generation.completion.finish_reason:
                    return True
        return False


def _watched(begun: Begun, draft: Draft) -> Generation:
    plan, bot = begun.plan, begun.plan.bot
    thresholds = begun.thresholds.for_json() if plan.wants_json else begun.thresholds
    watch = gate.Watch(
        draft.prompt,
        system=draft.system,
        thresholds=thresholds,
        usual_length=bot.usual_length,
        earlier=draft.earlier,
    )
    unwraps = plan.exchange.source == Source.PROXY and not bot.observing
    asides = Asides(draft.prompt, thresholds)
    return Generation(watch, asides, wants_json=plan.wants_json, unwraps=unwraps, observed=bot.observing)


async def _finish(begun: Begun, ending: Ending) -> Decision | Refusal | None:
    """The reply is paid for and exists nowhere else, so it waits for a database that is briefly away."""
    patience, finish = time.monotonic() + OUTAGE_WAIT_SECONDS, attempts.finish
    while True:
        try:
            return await in_database(finish, begun, ending)
        except OperationalError, InterfaceError:
            if time.monotonic() > patience:
                raise
        finish = attempts.finish_again
        await asyncio.sleep(0.5)


async def _keep_leased(attempt: Attempt) -> None:
    while True:
        await asyncio.sleep(attempts.LEASE.total_seconds() / 4)
        # The reply may well be stored once the database is back.
        with contextlib.suppress(DatabaseError):
            await in_database(attempts.renew, attempt)
