"""How much a large import, rescan or backtest slows a live bot's sends.

    python -m tests.benchmarks.sends [--messages 50000]

It uses the database that DATABASE_URL names a server for, or else SQLite.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.load import write_log
from tests.processes import Site, wait_until

QUIET_SENDS = 300
# So strict that the rescan has a good part of the replies to rewrite.
STRICT = '{"length": {"mode": "enforce", "max_ratio": 1.5, "min_chars": 100}}'
RESCAN = "from conversations.services import rescans; rescans.start(Bot.objects.get(name='old'), actor='owner')"
APPLY = "from conversations.services import rescans; rescans.apply(Rescan.objects.get(), actor='owner')"
BACKTEST = """
from conversations.services.backtests import start_backtest
start_backtest(Bot.objects.get(name="old"), "loop", {"min_repeats": 4}, days=None)
"""


def p95_while(site, key, is_busy):
    """In milliseconds, of a user turn and its reply over REST. Any failed send ends the benchmark."""
    times = []
    while len(times) < 20 or is_busy(len(times)):
        began = time.perf_counter()
        for path, text in (("messages", "When do you open?"), ("replies", "We open at ten every day but Monday.")):
            address = f"/api/v1/threads/t{len(times) % 20}/{path}"
            site.request("POST", address, key=key, json={"text": text}).raise_for_status()
        times.append((time.perf_counter() - began) * 1000)
        time.sleep(0.05)
    return statistics.quantiles(times, n=20)[-1], len(times)


def measure(site, log):
    key = site.bot("live")
    site.bot("old")
    site.serve().wait_for("The worker is ready")
    quiet, _ = p95_while(site, key, lambda sent: sent < QUIET_SENDS)
    print(f"{'quiet':16} p95 {quiet:6.1f} ms")

    def report(name, is_busy):
        p95, count = p95_while(site, key, is_busy)
        print(f"{name:16} p95 {p95:6.1f} ms, {p95 / quiet:.1f} times quiet, over {count} sends", flush=True)

    def has_rows(table, condition):
        return lambda _: site.sql(f"SELECT 1 FROM conversations_{table} WHERE {condition} LIMIT 1")

    load = site.start("load", log, "--bot", "old")
    report("import", lambda _: load.poll() is None)
    wait_until(lambda: not has_rows("message", "screening_due")(0), seconds=600)
    site.run("bot", "old", "--set", f"rules={STRICT}")
    for name, code, is_busy in (
        ("rescan, preview", RESCAN, has_rows("rescan", "state = 'previewing'")),
        ("rescan, apply", APPLY, has_rows("rescan", "state = 'applying'")),
        ("backtest", BACKTEST, has_rows("backtest", "NOT finished")),
    ):
        site.python(code)
        report(name, is_busy)
    print(f"the rescan changed {site.sql('SELECT count(*) FROM conversations_curation')[0][0]:,} replies")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as name, Site(Path(name)) as site:
        measure(site, write_log(Path(name) / "log.jsonl", parser.parse_args().messages, seed=1))


if __name__ == "__main__":
    main()
