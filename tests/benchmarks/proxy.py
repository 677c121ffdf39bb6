"""The latency that the proxy adds to a direct call, beside LiteLLM's proxy, and 200 slow streams at once.

    python -m tests.benchmarks.proxy [--litellm PATH] [--rounds 100]

The targets take turns within each round, so that all meet the same noise. It uses the database that DATABASE_URL
names a server for, or else SQLite.
"""

import argparse
import asyncio
import contextlib
import json
import multiprocessing
import os
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

import aiohttp
import requests

from guardian import specimens
from tests.model_server import ModelServer, Reply
from tests.processes import Process, Site, free_port, wait_until

LITELLM_OFFLINE = {"LITELLM_TELEMETRY_DISABLED": "true"} | {
    f"LITELLM_LOCAL_{name}": "True"
    for name in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
}
WORDS = [word for word in specimens.spiral().healthy.split() if word.isalpha()]
DICE = random.Random(0)
FILL = """
from conversations.services.replies import Draft, store_turns
thread = Thread(bot=Bot.objects.get(), key="long", source="proxy")
store_turns([Draft(thread, ("user", "assistant")[n % 2], f"This is turn {n}.", sent=False) for n in range(10_000)])
"""


def prose(chars):
    text = ""
    while len(text) < chars:
        words = DICE.choices(WORDS, k=DICE.randint(6, 18))
        text += " ".join(words).capitalize() + ". "
    return text[: chars - 1] + "."


def serve_model(pipe):
    """The request says what to answer, so that the model does the same work for every target."""
    model = ModelServer()

    def answer(body):
        model.requests.clear()
        model.headers.clear()
        pause, text = body["messages"][-1]["content"].split("|", 1)
        return Reply(text[::-1], pause=float(pause))

    model.default = answer
    pipe.send(model.url)
    threading.Event().wait()


def question(chars, pause=0):
    return {"role": "user", "content": f"{pause}|{prose(chars)[::-1]}"}


async def timed(session, target, messages, stream, thread=""):
    url, key = target
    headers = {"Authorization": f"Bearer {key}", "X-Guardian-Thread": thread}
    body = {"model": "gpt-4o-mini", "messages": messages, "stream": stream}
    began = time.perf_counter()
    async with session.post(f"{url}/chat/completions", json=body, headers=headers) as response:
        answer = await response.read()
    assert response.status == 200, answer
    assert not stream or answer.endswith(b"[DONE]\n\n"), answer[-300:]
    return time.perf_counter() - began


async def compare(session, targets, rounds, label, chars, *, stream=False, history=0, thread=None):
    times, turns = {name: [] for name in targets}, []
    for number in range(rounds + history):
        messages = [*turns[-history:], question(chars)] if history else [question(chars)]
        for name, target in targets.items():
            key = f"{label} {number}" if thread is None else thread
            times[name].append(await timed(session, target, messages, stream, key))
            # The next request comes after a pause, as a person's does, and not on top of this one's clean-up.
            await asyncio.sleep(0.02)
        turns += [messages[-1], {"role": "assistant", "content": messages[-1]["content"].split("|", 1)[1][::-1]}]
    direct = statistics.median(times.pop("direct")[history:])
    added = {name: (statistics.median(each[history:]) - direct) * 1000 for name, each in times.items()}
    figures = "".join(f"  {name} +{milliseconds:.1f} ms" for name, milliseconds in added.items())
    ratio = f"  ({added['litellm'] / added['guardian']:.1f} times as much)" if "litellm" in added else ""
    print(f"{label:34} direct {direct * 1000:5.1f} ms{figures}{ratio}", flush=True)


async def crowd(session, site, targets):
    spans = {}
    for name in ("direct", "guardian"):
        asked = [[question(400, pause=0.1)] for _ in range(200)]
        began = time.perf_counter()
        streams = asyncio.gather(*(timed(session, targets[name], messages, True) for messages in asked))
        await asyncio.sleep(5)
        if site.on_postgresql and name == "guardian":
            count = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"
            print(f"database connections meanwhile: {site.sql(count)[0][0]}")
        await streams
        spans[name] = time.perf_counter() - began
    print(f"200 slow streams: {spans['guardian']:.1f} s, {spans['guardian'] / spans['direct']:.2f} times direct")


async def measure(site, targets, rounds):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await compare(session, targets, 10, "(warming up)", 60)
        await compare(session, targets, rounds, "short reply", 60)
        await compare(session, targets, rounds, "short reply, streamed", 60, stream=True)
        await compare(session, targets, rounds // 2, "300 chunks, streamed", 1200, stream=True)
        await compare(session, targets, rounds, "30 turns of history", 60, history=30, thread="thirty")
        await compare(session, targets, rounds, "the same, no thread header", 60, history=30, thread="")
        await compare(session, targets, rounds, "the same, in a 10,000-turn thread", 60, history=30, thread="long")
        await crowd(session, site, targets)


@contextlib.contextmanager
def litellm(command, folder, model_url):
    entry = {"model": "openai/gpt-4o-mini", "api_base": model_url, "api_key": "none"}
    config = {
        "model_list": [{"model_name": "gpt-4o-mini", "litellm_params": entry}],
        "general_settings": {"master_key": (key := f"sk-{os.urandom(24).hex()}")},
    }
    (folder / "litellm.yaml").write_text(json.dumps(config))
    port = free_port()
    # It would take Guardian's database and Redis for its own.
    variables = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
    arguments = [command, "--config", folder / "litellm.yaml", "--host", "127.0.0.1", "--port", str(port)]
    with Process(arguments, folder / "litellm.log", env=variables | LITELLM_OFFLINE) as process:
        try:
            wait_until(lambda: is_up(f"http://127.0.0.1:{port}/health/liveliness"), seconds=180)
            yield f"http://127.0.0.1:{port}/v1", key
        finally:
            process.kill()


def is_up(url):
    with contextlib.suppress(requests.ConnectionError):
        return requests.get(url, timeout=5).ok


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--litellm", help="the `litellm` command of an environment with litellm[proxy]")
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve_model, args=[theirs], daemon=True).start()
    model_url = ours.recv()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site, contextlib.ExitStack() as peers:
        key = site.bot(upstream_url=model_url, daily_token_cap=10**9, daily_spend_cap=1000)
        site.python(FILL)
        site.serve()
        targets = {"direct": (model_url, "none"), "guardian": (f"{site.url}/v1", key)}
        if options.litellm:
            targets["litellm"] = peers.enter_context(litellm(options.litellm, Path(folder), model_url))
        asyncio.run(measure(site, targets, options.rounds))
        assert site.sql("SELECT count(*) FROM conversations_message WHERE tripped") == [(0,)]


if __name__ == "__main__":
    main()
