import contextlib
import io
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from conversations.management.commands.bot import SETTINGS
from conversations.models import Bot, RuleChange
from conversations.services.bots import key_digest

pytestmark = pytest.mark.django_db


def run(*assignments, name="companion", **options):
    output = io.StringIO()
    call_command("bot", name, *(f"--set={assignment}" for assignment in assignments), stdout=output, **options)
    return output.getvalue()


def test_a_new_bots_key_is_the_last_word_and_is_shown_once():
    key = run("mode=observe").split()[-1]
    assert Bot.objects.get(key_digest=key_digest(key)).observing
    assert key not in run() + run("model=small")


def test_settings_of_every_type_can_be_set_and_cleared():
    run("paused=yes", "max_steps=7", "daily_spend_cap=0.50", "system_prompt=a=b", "rules={}", "run_timeout=1.5")
    bot = Bot.objects.get()
    assert (bot.paused, bot.max_steps, bot.daily_spend_cap, bot.system_prompt) == (True, 7, Decimal("0.5"), "a=b")
    run("daily_spend_cap=", "system_prompt=", "paused=false")
    bot.refresh_from_db()
    assert (bot.paused, bot.max_steps, bot.daily_spend_cap, bot.system_prompt) == (False, 7, None, "")


def test_secrets_are_never_echoed(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("sk-piped\n"))
    printed = run("upstream_key=sk-first") + run("upstream_key=-") + run()
    assert Bot.objects.get().upstream_key == "sk-piped"
    assert "sk-" not in printed
    assert "upstream_key = (hidden)" in printed


@pytest.mark.parametrize(
    ("assignment", "complaint"),
    [
        ("max_step=5", "Did you mean max_steps"),
        ("key_digest=abc", "no setting named"),
        ("sk-secret", "KEY=VALUE"),
        ("mode=watch", "guard, observe"),
        ("max_steps=-1", "max_steps"),
        ("max_steps=99999999999999999999", "max_steps"),
        ("judge_sample_rate=nan", "judge_sample_rate"),
        ("daily_spend_cap=lots", "daily_spend_cap"),
        ("paused=maybe", "true or false"),
        ("rules={", "not JSON"),
        ("rules=[]", "must map rule names"),
        ("fallback_text=", "fallback_text"),
        ("upstream_url=https://me:sk-secret@example.com/v1", "upstream_url"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_changes(bot, assignment, complaint):
    with pytest.raises(CommandError, match=complaint) as refusal:
        run("model=changed", assignment)
    assert "sk-secret" not in str(refusal.value)
    assert Bot.objects.get().model == ""


@pytest.mark.parametrize("text", ["", "nan", "-1", "1e999", "null", "[1]", "\udcff"])
def test_no_value_of_any_setting_ends_in_a_traceback(bot, text):
    for key in SETTINGS:
        with contextlib.suppress(CommandError):
            assert run(f"{key}={text}").startswith(key)


def test_a_name_that_cannot_be_in_an_address_is_refused():
    with pytest.raises(CommandError, match="name"):
        run(name="my bot")


def test_rotating_the_key_replaces_it(bot):
    key = run(rotate_key=True).split()[-1]
    assert Bot.objects.get().key_digest == key_digest(key) != bot.key_digest


def test_rotating_a_mistyped_bots_key_creates_nothing():
    with pytest.raises(CommandError, match="no bot named"):
        run(rotate_key=True)
    assert not Bot.objects.exists()


def test_rules_that_are_set_here_stand_in_the_history():
    run('rules={"emoji": {"max_count": 8}}')
    run('rules={"loop": {"mode": "report"}}')
    assert list(RuleChange.objects.order_by("pk").values_list("rule", "after")) == [
        ("emoji", {"max_count": 8}),
        ("emoji", {}),
        ("loop", {"mode": "report"}),
    ]
