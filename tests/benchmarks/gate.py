"""CPU time of the gate beside zlib, and how it grows on hostile shapes. Run: python -m tests.benchmarks.gate"""

import random
import re
import time
import zlib
from functools import partial

from guardian import gate, specimens

ADVICE = specimens.spiral().healthy
# A joining word keeps its next word, or the filler would be cut as salad.
WORDS = re.findall(r"(?:(?:the|of|to|for|and|an?|is|in|it|that) )*\w+", ADVICE)
SIZES = (50_000, 500_000)


def words(size):
    return " ".join(random.Random(size).choices(WORDS, k=size // 4))[:size]


def parted(piece):
    """Many of `piece`, with fresh words between so that no loop ends the work early."""

    def shape(size):
        pick = partial(random.Random(size).choices, WORDS, k=4)
        return "".join(f"{' '.join(pick())}. {piece}" for _ in range(size // 20))[:size]

    return shape


def runs_under_the_threshold(size):
    pick = partial(random.Random(size).choices, WORDS, k=5)
    return "".join(f"{' '.join(pick())}. " * 7 for _ in range(size // 100))[:size]


SHAPES = {
    "prose": parted("\n"),
    "one endless line": words,
    "one word": lambda size: "".join(random.Random(size).choices("abcdefghij", k=size)),
    "digits": lambda size: "".join(random.Random(size).choices("0123456789", k=size)),
    "figures": lambda size: ", ".join(map(str, random.Random(size).choices(range(999), k=size)))[:size],
    "a loop": lambda size: "Brighton. " * (size // 10),
    "spaces": lambda size: "a" + " " * size + "b",
    "runs under the threshold": runs_under_the_threshold,
    "open brackets": parted("<[{<|"),
    "open JSON": parted('\n{"name": '),
    "fences": parted("\n```"),
    "quoted markers": parted("`<tool_call>` `<think>` "),
    "reasoning blocks": parted("<think>hm</think>"),
    "open reasoning": lambda size: "<think>" + parted("\n")(size),
    "labels": parted("\nQ: "),
    "talk of users": parted("The user asked. "),
    "plans": parted("\n\nWait, I need "),
    "hesitation on one line": lambda size: parted("Wait, I should ask you ")(size).replace(".", ""),
    "a plan and a long answer": lambda size: (
        "The user wants tips. I should help.\n\n" + parted("I will tell you ")(size)
    ),
    "assistants": parted("The user and the assistant "),
    "envelopes": lambda size: "<tool_result>" + parted("</tool_result><tool_result>")(size),
    "slips": parted("the of "),
    "ellipses": parted("\n…\n…\n"),
    "warnings": parted("\n⚠️ Error: "),
    "many scripts": parted("(мир, λόγος, 世界, שלום) "),
    "salad": parted("]{ ,, oakТам "),
    "syllables": lambda size: "".join(random.Random(size).choices(["KO", "VRA", "LE"], k=size // 2))[:size],
    "thoughts": lambda size: "Thought: The user waits.\nAnswer: " + parted("\nThought: ")(size),
    "blocks in blocks": lambda size: "<think><think>" + parted("</think>")(size),
    "flags": lambda size: "🇳🇿" * (size // 2),
}


def seconds(work, repeat=1):
    best = float("inf")
    for _ in range(3 if repeat > 1 else 1):
        started = time.process_time()
        for _ in range(repeat):
            work()
        best = min(best, time.process_time() - started)
    return best / repeat


def stream(text, size=4):
    watch = gate.Watch()
    for start in range(0, len(text), size):
        watch.feed(text[start : start + size])
    watch.finish()


def main():
    print(f"{'microseconds':26}{'zlib':>10}{'inspect':>10}{'Watch':>10}{'screen':>10}")
    replies = {f"healthy, {size:,}": ADVICE[:size] for size in (200, 1_500, 10_000)}
    for name, text in (replies | {"Brighton": specimens.brighton().text, "spiral": specimens.spiral().text}).items():
        jobs = (lambda text: zlib.compress(text.encode()), gate.inspect, stream, lambda text: gate.screen(text).values)
        print(f"{name:26}" + "".join(f"{seconds(partial(job, text), 10) * 1e6:10,.0f}" for job in jobs))
    print(f"\n{'ms at 500,000, and growth':26}{'inspect':>16}{'Watch':>16}")
    for name, shape in SHAPES.items():
        texts = [shape(size) for size in SIZES]
        times = [[seconds(partial(job, text)) for text in texts] for job in (gate.inspect, stream)]
        print(
            f"{name:26}" + "".join(f"{large * 1e3:10,.0f}{large / small:5.0f}x" for small, large in times), flush=True
        )


if __name__ == "__main__":
    main()
