"""The connect page's samples, run as their reader would."""

import subprocess
import sys

import pytest

from conversations.models import Message
from conversations.views.snippets import snippets

AWKWARD_MODEL = """it's "ours" $HOME \\ é"""


@pytest.mark.parametrize(("client", "program"), [("python", sys.executable), ("curl", "sh")])
def test_a_proxy_sample_gets_a_reply_whatever_the_model_is_called(base_url, bot, model, client, program):
    code = snippets(base_url, bot.key, AWKWARD_MODEL)[client]
    assert model.default in subprocess.check_output([program, "-c", code], text=True, timeout=60)
    assert model.requests[0]["model"] == AWKWARD_MODEL


def test_the_rest_sample_stores_an_exchange(base_url, bot):
    subprocess.check_output(["sh", "-c", snippets(base_url, bot.key, "")["rest"]], timeout=60)
    assert list(Message.objects.order_by("pk").values_list("role", flat=True)) == ["user", "assistant"]
