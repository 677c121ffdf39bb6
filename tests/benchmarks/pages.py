"""Times every page and API read at 10,000 messages, then grows the database and times them again.

    python -m tests.benchmarks.pages --messages 1000000

It works on a scratch SQLite file, or on the empty database that DATABASE_URL names. A time runs from middleware to
rendered body, in this process. It is the fastest of nine passes over all the pages, since other load only adds to it.
"""

import argparse
import math
import os
import sys
import tempfile
import time

import django

PASSES, BASELINE = 9, 10_000


def addresses():
    from conversations.models import Message, Run, Thread
    from conversations.queries.cursors import Cursor
    from tests.benchmarks.filling import LONG_THREAD

    spiral = Thread.objects.filter(title__contains="spiral").earliest("pk").messages.get(tripped=True)
    long, run = Thread.objects.get(key=LONG_THREAD), Run.objects.exclude(key=None).earliest("pk")
    halfway = long.messages.order_by("position")[long.message_count // 2]
    middle = Message.objects.order_by("sent_at").only("sent_at")[Message.objects.count() // 2]
    lists = [
        "",
        "bot=sample-support",
        "rule=loop",
        "rule=gibberish",
        "outcome=fallback",
        "model=sample-small",
        "review=open",
        "review=false_alarm",
        f"until={middle.sent_at.date()}",
        f"after={Cursor(middle.sent_at, middle.pk)}",
        "rule=loop&bot=sample-support&review=right_call",
        "q=brighton",
        "q=nowhere-to-be-found",
        "show=tripped&model=sample-large&provider=Cedar",
        "show=style",
        "show=all",
        "show=all&bot=sample-story",
        "show=all&outcome=fallback",
        "show=all&q=nowhere-to-be-found",
    ]
    pages = [
        *(f"/?{query}" for query in ("period=24h", "period=7d", "period=30d", "period=30d&bot=sample-story")),
        *(f"/replies/?{query}" for query in lists),
        f"/replies/{spiral.pk}/",
        f"/replies/{spiral.pk}/older/",
        *(f"/threads/?{query}" for query in ("", "health=tripped", "bot=sample-story", "q=nowhere-to-be-found")),
        *(f"/threads/?health=tripped&bot={name}" for name in ("sample-companion", "sample-story")),
        *(f"/runs/?{query}" for query in ("state=stuck", "bot=sample-support", "bot=sample-support&state=running")),
        *(f"/threads/{long.pk}/?{query}" for query in ("", f"turn={halfway.pk}", f"turn={halfway.pk}&panel=trail")),
        f"/threads/{spiral.thread_id}/?turn={spiral.pk}&panel=trail",
        *("/threads/rescans/", "/runs/", f"/runs/{run.pk}/", "/alerts/", "/try/", "/upload/", "/connect/"),
        f"/connect/{long.bot_id}/",
        *("/admin/", "/admin/conversations/bot/", f"/admin/conversations/bot/{long.bot_id}/change/"),
        f"/admin/conversations/bot/{long.bot_id}/rules/",
        f"/admin/conversations/bot/{long.bot_id}/rules/loop/",
    ]
    reads = {
        f"/api/v1/threads/{LONG_THREAD}/window": long.bot,
        f"/api/v1/threads/{LONG_THREAD}/messages": long.bot,
        f"/api/v1/runs/{run.key}": run.bot,
    }
    return dict.fromkeys(pages) | reads


def measure(client):
    """For each address: its time in milliseconds, and its number of queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from conversations.services.bots import rotate_key

    pages = addresses()
    keys = {bot: rotate_key(bot) for bot in set(pages.values()) if bot}
    results = dict.fromkeys(pages, (math.inf, math.inf))
    for _ in range(PASSES):
        for address, bot in pages.items():
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                response = client.get(address, headers={"authorization": f"Bearer {keys[bot]}"} if bot else {})
                taken = (time.perf_counter() - started) * 1000
            if response.status_code >= 400:
                sys.exit(f"{address} answered with status {response.status_code}.")
            results[address] = tuple(map(min, results[address], (taken, len(queries)), strict=False))
    return results


def run(messages):
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    from conversations.models import Bot, Message
    from conversations.services.database import prepare_database
    from tests.benchmarks.filling import Filler

    prepare_database()
    if Bot.objects.exists():
        sys.exit("This benchmark needs an empty database.")
    client, filler, results = Client(headers={"host": "localhost"}), Filler(), []
    client.force_login(User.objects.create_superuser("benchmark@example.com"))
    for size in (BASELINE, messages):
        started = time.perf_counter()
        filler.grow_to(size)
        seconds = time.perf_counter() - started
        print(f"{Message.objects.count():,} messages on {connection.display_name}, in {seconds:.0f} s", flush=True)
        results.append(measure(client))
    print(f"{'ms before':>9} {'ms after':>9} {'ratio':>6} {'queries':>8}")
    for (before, few), (address, (after, many)) in zip(results[0].values(), results[1].items(), strict=True):
        print(f"{before:9.1f} {after:9.1f} {after / before:6.1f} {few:4} {many:3}  {address.rstrip('?')}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(GUARDIAN_DATA_DIR=scratch, DJANGO_SETTINGS_MODULE="guardian.settings")
        os.environ.setdefault("GUARDIAN_SECRET_KEY", "a secret for this benchmark only, and long enough to be accepted")
        django.setup()
        run(options.messages)


if __name__ == "__main__":
    main()
