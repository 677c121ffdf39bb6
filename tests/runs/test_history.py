from guardian.runs.history import count_results, tool_rounds


def round_of(arguments, result="none", call_id="1"):
    call = {"id": call_id, "function": {"name": "search", "arguments": arguments}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": result}]


def test_ids_spacing_and_key_order_do_not_make_a_call_new():
    first, second = tool_rounds(round_of('{"a":1,"b":2}') + round_of('{"b": 2, "a": 1}', call_id="2"), 9)
    assert first == second


def test_other_arguments_or_results_do():
    assert len(set(tool_rounds(round_of("{}") + round_of("{broken") + round_of("{}", "found"), 9))) == 3


def test_a_reply_in_words_ends_the_series():
    assert len(tool_rounds([*round_of("{}"), {"role": "assistant", "content": "None."}, *round_of("{}")], 9)) == 1


def test_the_older_function_call_form_counts():
    turns = [
        {"role": "assistant", "function_call": {"name": "search", "arguments": "{}"}},
        {"role": "function", "name": "search", "content": "none"},
    ]
    assert count_results(turns) == 1
    assert tool_rounds(turns, 9) == tool_rounds(round_of("{}"), 9)
