import pytest

from guardian.logs import LogError
from tests.logs.samples import openwebui_chat, read, said


def test_follows_the_branch_on_screen():
    chat = openwebui_chat("Hi", "Shown")
    chat["chat"]["history"]["messages"]["other"] = {"parentId": "m0", "role": "assistant", "content": "Discarded"}
    assert said([chat]) == [[("user", "Hi"), ("assistant", "Shown")]]


def test_a_bare_chat_is_known_by_its_first_message_and_read_once():
    bare = openwebui_chat("Hi", "Hello")["chat"]
    [chat] = read(bare | {"id": "", "messages": list(bare["history"]["messages"].values())})
    assert (chat.id, len(chat.turns)) == ("m0", 2)


def test_drops_its_own_folds_but_not_the_models():
    own = "<details><summary>More</summary>Text</details>"
    chat = openwebui_chat("Hi", f'<details type="reasoning" done="true">\n> hm\n</details>\n{own}')
    assert said(chat)[0][1] == ("assistant", own)


def test_refuses_a_tree_with_a_cycle():
    chat = openwebui_chat("Hi", "Hello")
    chat["chat"]["history"]["messages"]["m0"]["parentId"] = "m1"
    with pytest.raises(LogError, match="its own ancestor"):
        read(chat)
