"""Caps against real servers: many calls at once, restarts and crashes."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.chat import GOOD
from tests.model_server import Reply
from tests.processes import Site, wait_until

# At gpt-4o's list price, $0.001025 a call.
USAGE = {"prompt_tokens": 10, "completion_tokens": 100}


def greedy(body):
    return Reply(GOOD, wait=0.2, usage=USAGE | {"completion_tokens": min(body["max_tokens"], 100)})


def ask(server, key, **headers):
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": "When does it open?"}], "max_tokens": 100}
    headers |= {"Authorization": f"Bearer {key}"}
    answer = requests.post(f"{server.url}/v1/chat/completions", json=body, headers=headers, timeout=60)
    return "answered" if answer.ok else answer.json()["error"]["code"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("caps")) as site:
        site.servers = [site.serve("web"), site.serve("web")]
        yield site


@pytest.mark.parametrize(
    ("setting", "limit", "headers"),
    [
        ("daily_token_cap", 1105, {}),
        ("daily_spend_cap", 0.01028, {}),
        ("token_budget", 1105, {"X-Guardian-Run": "fan-out"}),
        ("max_steps", 10, {"X-Guardian-Run": "fan-out"}),
    ],
)
def test_a_limit_holds_with_32_calls_at_once_from_two_processes(site, model, setting, limit, headers):
    key, model.default = site.bot(setting, upstream_url=model.url, **{setting: limit}), greedy
    with ThreadPoolExecutor(32) as pool:
        outcomes = list(pool.map(lambda server: ask(server, key, **headers), site.servers * 16))
    assert sorted(outcomes) == ["answered"] * 10 + [setting] * 22
    assert len(model.requests) == 10


def test_spend_survives_a_crash_and_a_dead_calls_reservation_expires(site, model):
    key = site.bot("crashing", upstream_url=model.url, daily_token_cap=230)
    doomed, survivor = site.serve("web"), site.servers[0]
    model.will(greedy, Reply(GOOD, wait=600), greedy)
    assert ask(doomed, key) == "answered"
    with ThreadPoolExecutor() as pool:
        pool.submit(ask, doomed, key)
        wait_until(lambda: len(model.requests) == 2)
        doomed.crash()
    assert site.sql("SELECT count(*) FROM conversations_reservation") == [(1,)]
    site.sql("UPDATE conversations_reservation SET expires_at = '2000-01-01 00:00:00'")
    assert [ask(survivor, key), ask(survivor, key)] == ["answered", "daily_token_cap"]
