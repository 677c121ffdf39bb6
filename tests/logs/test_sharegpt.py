from tests.logs.samples import read, said, sharegpt_chat


def test_the_separate_system_prompt_comes_first():
    assert said(sharegpt_chat("Hi", system="Be brief.")) == [[("system", "Be brief."), ("user", "Hi")]]


def test_function_calls_and_observations_become_tool_turns():
    turns = [
        {"from": "function_call", "value": '{"name": "tide", "arguments": {}}'},
        {"from": "observation", "value": "noon"},
    ]
    call, result = read({"conversations": turns})[0].turns
    assert (call.role, call.text, call.tool_calls[0]["function"]["name"]) == ("assistant", "", "tide")
    assert (result.role, result.tool_call_id) == ("tool", call.tool_calls[0]["id"])


def test_a_botched_function_call_stays_as_text():
    assert said({"conversations": [{"from": "function_call", "value": '{"name": '}]}) == [[("assistant", '{"name": ')]]
