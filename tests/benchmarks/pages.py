"""Times every page and API read on a database of a given size.

    python -m tests.benchmarks.pages --messages 1000000

It works on a scratch SQLite file, or on the empty database that DATABASE_URL names. With --keep FOLDER, a second run
uses the same data again. A time is the median of seven requests, in this process, from middleware to rendered body.
The CPU time is steadier on a busy machine, but leaves out what a PostgreSQL server does.
"""

import argparse
import os
import statistics
import tempfile
import time

import django

ROUNDS = 7


def addresses():
    from conversations.models import Message, Run, Thread
    from conversations.queries.cursors import Cursor
    from tests.benchmarks.filling import LONG_THREAD

    spiral = Thread.objects.filter(title__contains="spiral").earliest("pk").messages.get(tripped=True)
    long, run = Thread.objects.get(key=LONG_THREAD), Run.objects.filter(bot__name="sample-support").earliest("pk")
    halfway = long.messages.order_by("position")[long.message_count // 2]
    middle = Message.objects.get(pk=Message.objects.latest("pk").pk // 2)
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


def measure(client, address, headers):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    client.get(address, headers=headers)
    times, cpu_started = [], time.process_time()
    for _ in range(ROUNDS):
        started = time.perf_counter()
        client.get(address, headers=headers)
        times.append(time.perf_counter() - started)
    cpu = (time.process_time() - cpu_started) / ROUNDS
    with CaptureQueriesContext(connection) as queries:
        status = client.get(address, headers=headers).status_code
    failure = f"  (status {status})" if status >= 400 else ""
    print(f"{statistics.median(times) * 1000:6.0f} {cpu * 1000:6.0f} {len(queries):7}  {address.rstrip('?')}{failure}")


def run(messages):
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    from conversations.models import Message
    from conversations.services.bots import rotate_key
    from conversations.services.database import prepare_database
    from tests.benchmarks.filling import fill

    prepare_database()
    if not Message.objects.exists():
        fill(messages)
        User.objects.create_superuser("benchmark@example.com")
    client = Client(headers={"host": "localhost"})
    # This fails on a database that the benchmark did not fill, before any bot's key is changed.
    client.force_login(User.objects.get(username="benchmark@example.com"))
    print(f"{Message.objects.count():,} messages on {connection.display_name}\n{'ms':>6} {'CPU ms':>6} {'queries':>7}")
    for address, bot in addresses().items():
        measure(client, address, {"authorization": f"Bearer {rotate_key(bot)}"} if bot else {})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, default=20_000)
    parser.add_argument("--keep", metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(GUARDIAN_DATA_DIR=options.keep or scratch, DJANGO_SETTINGS_MODULE="guardian.settings")
        os.environ.setdefault("GUARDIAN_SECRET_KEY", "a secret for this benchmark only, and long enough to be accepted")
        django.setup()
        run(options.messages)


if __name__ == "__main__":
    main()
