"""`guardian load` beside a bare `bulk_create` of the same rows, and its memory at two sizes.

    python -m tests.benchmarks.load [--messages 50000] [--log FILE]

It uses the database that DATABASE_URL names a server for, or else SQLite.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from tests.processes import Site

BARE = """
import time
from guardian import logs
with open({path!r}, "rb") as file:
    turns = [turn for chat in logs.read(file, logs.Options()) for turn in chat.turns]
thread = Thread.objects.create(bot=Bot.objects.get(name="bare"), key="bare")
began, cpu = time.perf_counter(), time.process_time()
Message.objects.bulk_create(
    (
        Message(bot_id=thread.bot_id, thread=thread, position=n, role=turn.role, content=turn.text, digest=n)
        for n, turn in enumerate(turns)
    ),
    batch_size=1000,
)
print(len(turns), time.perf_counter() - began, time.process_time() - cpu)
"""


def write_log(path, messages, seed):
    """Chats of 2 to 24 turns, with replies of about 500 characters. One reply in a hundred loops."""
    dice = random.Random(seed)
    words = ["".join(dice.choices("etaoinshrdlucmfwyp", k=dice.randint(2, 9))) for _ in range(5000)]

    def text(sentences):
        return " ".join(
            " ".join(dice.choices(words, k=dice.randint(5, 16))).capitalize() + "." for _ in range(sentences)
        )

    with path.open("w") as file:
        while messages > 0:
            turns = []
            for _ in range(dice.randint(1, 12)):
                loop = f" {text(1)}" * 40 if dice.random() < 0.01 else ""
                turns.append({"role": "user", "content": text(dice.randint(1, 2))})
                turns.append({"role": "assistant", "content": text(dice.randint(1, 13)) + loop})
            file.write(json.dumps({"messages": turns}) + "\n")
            messages -= len(turns)
    return path


def timed_load(site, path, bot):
    """Seconds, CPU seconds and peak megabytes of the whole command, start-up included."""
    began = time.perf_counter()
    process = site.start("load", path, "--bot", bot)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, process.log
    return (
        time.perf_counter() - began,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024),
    )


def speed(site, log, small_log):
    for bot in ("small", "large", "bare"):
        site.bot(bot)
    *_, small_memory = timed_load(site, small_log, "small")
    seconds, cpu, memory = timed_load(site, log, "large")
    again, again_cpu, _ = timed_load(site, log, "large")
    rows, bare, bare_cpu = map(float, site.python(BARE.format(path=str(log))).split())
    print("messages a second, and a CPU second")
    for name, wall, used in (("load", seconds, cpu), ("load again", again, again_cpu), ("bulk_create", bare, bare_cpu)):
        print(f"{name:12} {rows / wall:8,.0f} {rows / used:8,.0f}")
    print(f"load runs at {bare / seconds:.2f} of bulk_create's speed, and at {bare_cpu / cpu:.2f} by CPU time")
    print(f"memory       {memory:8,.0f} MB, and {small_memory:,.0f} MB for the small log")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--log", type=Path, help="A log of your own, in place of the generated one.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log = given.log.resolve() if given.log else write_log(folder / "large.jsonl", given.messages, seed=1)
        with Site(folder / "speed") as site:
            speed(site, log, write_log(folder / "small.jsonl", given.messages // 10, seed=2))


if __name__ == "__main__":
    main()
