"""What an owner copies to connect a bot."""

import json
import shlex
from functools import partial
from textwrap import dedent

quoted = partial(json.dumps, ensure_ascii=False)
CLIENTS = {
    "python": "Python",
    "javascript": "JavaScript",
    "curl": "curl",
    "langchain": "LangChain",
    "n8n": "n8n",
    "open-webui": "Open WebUI",
    "sillytavern": "SillyTavern",
    "rest": "REST",
}
HELLO = [{"role": "user", "content": "Hello!"}]


def snippets(origin: str, key: str, model: str) -> dict[str, str]:
    """Programs that run as they are. `origin` is Guardian's address, without a path."""
    base_url, api_key, model_name = quoted(f"{origin}/v1"), quoted(key), quoted(model)
    python = f"""
        from openai import OpenAI

        client = OpenAI(
            base_url={base_url},
            api_key={api_key},
        )
        reply = client.chat.completions.create(
            model={model_name},
            messages={quoted(HELLO)},
        )
        print(reply.choices[0].message.content)
    """
    javascript = f"""
        import OpenAI from "openai";

        const client = new OpenAI({{
          baseURL: {base_url},
          apiKey: {api_key},
        }});
        const reply = await client.chat.completions.create({{
          model: {model_name},
          messages: [{{ role: "user", content: "Hello!" }}],
        }});
        console.log(reply.choices[0].message.content);
    """
    langchain = f"""
        from langchain_openai import ChatOpenAI

        llm = ChatOpenAI(
            base_url={base_url},
            api_key={api_key},
            model={model_name},
            use_responses_api=False,
        )
        print(llm.invoke("Hello!").content)
    """
    thread = f"{origin}/api/v1/threads/first-chat"
    rest = [
        "# 1. Store the user's turn.",
        _curl(f"{thread}/messages", key, {"text": "Hello!"}),
        "\n# 2. Get the history to call your model with.",
        _curl(f"{thread}/window", key),
        "\n# 3. Post the model's reply, and send the text that comes back.",
        _curl(f"{thread}/replies", key, {"text": "Hello! How can I help you today?"}),
    ]
    return {
        "python": dedent(python).strip(),
        "javascript": dedent(javascript).strip(),
        "langchain": dedent(langchain).strip(),
        "curl": _curl(f"{origin}/v1/chat/completions", key, {"model": model, "messages": HELLO}),
        "rest": "\n".join(rest),
    }


def _curl(url: str, key: str, body: object = None) -> str:
    lines = [f"curl {shlex.quote(url)}", f"-H 'Authorization: Bearer {key}'"]
    if body:
        lines += ["-H 'Content-Type: application/json'", f"-d {shlex.quote(quoted(body))}"]
    return " \\\n  ".join(lines)
