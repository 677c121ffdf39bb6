import io
import json
import tracemalloc

import pytest

from guardian import logs
from tests.logs.samples import json_lines, openai_chat, read, said

GOOD = json_lines(openai_chat("Hi", "Hello"))


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ('{"messages": [{"role": "user", "content": "cut\n', "the line ends inside a string"),
        ('{"messages": [{"role": "user"}\n', "the record that starts here is cut short"),
        ("{'messages': []}\n", "expecting property name"),
    ],
)
def test_names_the_line_of_broken_json(broken, cause):
    with pytest.raises(logs.LogError, match=f"line 5001: not valid JSON: {cause}"):
        read(GOOD * 5000 + broken + GOOD)


def test_an_array_without_its_end_is_cut_short():
    with pytest.raises(logs.LogError, match="cut short"):
        read("[" + GOOD)


@pytest.mark.parametrize("depth", [250, 100_000])
def test_refuses_deep_nesting(depth):
    with pytest.raises(logs.LogError, match="nested deeper"):
        read('{"messages": [], "x": ' + "[" * depth + "]" * depth + "}")


def test_takes_what_python_and_javascript_write():
    assert said(openai_chat("half \ud83d, nul \0", score=float("nan"), seed=2**80)) == [
        [("user", "half \ud83d, nul \0")]
    ]


def test_a_large_array_is_read_in_little_memory():
    file = io.BytesIO(json.dumps([openai_chat("word " * 1000)] * 2000).encode())
    tracemalloc.start()
    count = sum(1 for _ in logs.read(file, logs.Options()))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 2000
    assert peak < len(file.getvalue()) / 4
