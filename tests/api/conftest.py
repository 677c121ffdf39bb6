"""The API behind a real server, in this process, so that tests can read its database."""

import asyncio
import socket
import threading
from urllib.parse import quote

import openai
import pytest
import requests
import uvicorn

from conversations.api.asgi import ApiHandler
from conversations.models import Bot
from conversations.services.bots import create_bot
from guardian import upstream
from tests.processes import wait_until


@pytest.fixture(scope="package")
def base_url():
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(ApiHandler(), lifespan="off", log_config=None, timeout_graceful_shutdown=1))

    async def serve():
        await server.serve([listener])
        await upstream.close()

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    wait_until(lambda: server.started)
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    server.should_exit = True
    thread.join()


@pytest.fixture
def bot(transactional_db, model):
    bot = Bot(name="companion", upstream_url=model.url, upstream_key="sk-provider-secret", model="scripted")
    bot.idle_timeout = 10
    bot.key = create_bot(bot)
    return bot


@pytest.fixture
def configure(bot):
    return lambda **settings: Bot.objects.filter(pk=bot.pk).update(**settings)


class Rest:
    def __init__(self, base_url, key):
        self.base_url, self.key, self.thread = base_url, key, "whatsapp:+1555/0100"

    def send(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.key}"}
        return requests.request(method, self.base_url + path, headers=headers, timeout=30, **options)

    def call(self, method, path, body=None, status=200):
        path = path if path.startswith("/") else f"/threads/{quote(self.thread, safe='')}/{path}"
        response = self.send(method, f"/api/v1{path}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    def say(self, text, **details):
        return self.call("POST", "messages", {"text": text, **details})

    def reply(self, text, **details):
        return self.call("POST", "replies", {"text": text, **details})

    def respond(self, status=200):
        return self.call("POST", "respond", {}, status)

    def backfill(self, *turns):
        turns = [{"role": "user", "text": turn} if isinstance(turn, str) else turn for turn in turns]
        return self.call("POST", "backfill", {"messages": turns})

    def curate(self, id, action, **details):
        return self.call("POST", f"/messages/{id}/curation", {"action": action, **details})

    def window(self):
        return [(turn["role"], turn["content"]) for turn in self.call("GET", "window")["messages"]]

    def texts(self):
        return [item["content"] for item in self.call("GET", "messages")["items"]]


@pytest.fixture
def rest(base_url, bot):
    return Rest(base_url, bot.key)


@pytest.fixture
def sdk(base_url, bot):
    with openai.OpenAI(base_url=f"{base_url}/v1", api_key=bot.key, timeout=30) as client:
        yield client


@pytest.fixture
def chat(sdk):
    """Send turns that alternate from the user, or whole messages, with the `openai` client."""

    def create(*turns, thread=None, **options):
        messages = [
            {"role": "assistant" if index % 2 else "user", "content": turn} if isinstance(turn, str) else turn
            for index, turn in enumerate(turns)
        ]
        headers = {"X-Guardian-Thread": thread} if thread else {}
        return sdk.chat.completions.create(model="scripted", messages=messages, extra_headers=headers, **options)

    return create
