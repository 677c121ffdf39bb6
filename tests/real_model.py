"""Check Guardian against a real small model that loops. Not part of `make test`.

llama-server -m smol.gguf --alias smol --host 127.0.0.1 --port 8080    # SmolLM2-135M-Instruct
python -m tests.real_model http://127.0.0.1:8080/v1 smol
"""

import sys
import tempfile
from pathlib import Path

from openai import OpenAI

from guardian import gate
from tests.processes import Site

MAX_TOKENS = 900
POISONED = [
    {"role": "user", "content": "Where do I live?"},
    {"role": "assistant", "content": "You live in Brighton. " + "Brighton. " * 40},
    {"role": "user", "content": "Sorry, where do I live?"},
]
CATS = [{"role": "user", "content": "List 100 names for a cat."}]


def ask(client, model, messages):
    answer = client.chat.completions.create(model=model, messages=messages, temperature=0, max_tokens=MAX_TOKENS)
    return answer.choices[0].message.content


def main(url, model):
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        key = site.bot(upstream_url=url)
        site.serve()
        direct, guarded = OpenAI(base_url=url, api_key="none"), OpenAI(base_url=f"{site.url}/v1", api_key=key)
        for messages in (POISONED, CATS):
            prompt = messages[-1]["content"]
            sick, sent = ask(direct, model, messages), ask(guarded, model, messages)
            newest = "SELECT outcome, length(coalesce(raw, content)) FROM conversations_message ORDER BY id DESC"
            outcome, generated = site.sql(newest)[0]
            print(f"{prompt}\n  direct: {len(sick)} characters, ending {sick[-50:]!r}")
            print(f"  through Guardian: {outcome}, {generated} characters generated, sent {sent[:200]!r}")
            assert gate.inspect(sick, prompt).tripped, "this model does not loop here, so the check shows nothing"
            assert not gate.inspect(sent, prompt).tripped
            assert outcome != "fallback"
            assert generated < len(sick) / 2


if __name__ == "__main__":
    main(*sys.argv[1:])
