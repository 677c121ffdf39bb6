import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.runs.history import split_at_prompt, tool_rounds
from guardian.runs.tokens import estimate_input, estimate_text

any_json = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "type", "function"]), inner),
    max_leaves=5,
)


def saying(content, **body):
    return estimate_input({"messages": [{"role": "user", "content": content}], **body})


def test_an_image_is_not_measured_by_its_encoded_length():
    def image(size):
        return saying([{"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * size}}])

    assert image(100) == image(5_000_000) < 2000


def test_scripts_that_take_more_tokens_count_for_more():
    assert saying("你好" * 100) >= 200 > saying("hi" * 100)


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("The museum opens at ten, so we have time for a coffee first.", 15),
        ("3141592653589793238462643383279", 31),
        ("VGhlIG11c2V1bSBvcGVucyBhdCB0ZW4u", 25),
        ("for(i=0;i<n;i++){s+=a[i]*b[i];}", 25),
        ("今天的天气很好，我们一起去公园。", 30),
    ],
)
def test_the_estimate_keeps_up_with_dense_text(text, counted):
    """The counts are those of SmolLM2's tokenizer."""
    assert 0.9 * counted <= estimate_text(text) <= 2 * counted


def test_tool_definitions_count():
    assert saying("Hi", tools=[{"function": {"description": "word " * 100}}]) > saying("Hi") + 100


def test_embeddings_count_text_and_token_ids():
    assert estimate_input({"input": ["abcdefgh", "abc"]}) == estimate_input({"input": [[7, 8], [9]]}) == 3


@given(content=any_json, calls=any_json)
def test_odd_values_in_a_message_are_no_error(content, calls):
    messages = [{"role": role, "content": content, "tool_calls": calls} for role in ("user", "assistant", "tool")]
    assert estimate_input({"messages": messages}) >= 12
    assert len(tool_rounds(split_at_prompt(messages)[1], 9)) == 1
