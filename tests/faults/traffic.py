"""Bots that keep talking to Guardian whatever happens to it, and a model that is often sick."""

import itertools
import re
import threading
import time
from dataclasses import dataclass

import openai
import requests

from tests.model_server import Reply
from tests.processes import wait_until

LOOP = " Brighton." * 200
QUESTION = re.compile(r"Question (\d+)")
FAILURES = (openai.APIError, requests.RequestException)


def question_in(body):
    """The number of the question that a request to the model is about."""
    asked = [message["content"] for message in body["messages"] if message["role"] == "user"]
    return int(QUESTION.findall(" ".join(asked))[-1])


def often_sick(body):
    """Of five replies, one can be healed, one needs a second attempt, and one ends in the fallback line."""
    number = question_in(body)
    good = f"The answer to {number} is that the museum opens at ten, and the last entry is at half past four."
    texts = [good, good, good + LOOP, good if body.get("frequency_penalty") else LOOP, LOOP]
    return Reply(texts[number % 5], piece=40, wait=0.05)


@dataclass
class Call:
    thread: str
    question: str
    # What Guardian acknowledged.
    question_stored: bool = False
    reply: str | None = None
    # Of a failure: its status, which is None if no answer came at all.
    status: int | None = None


class Traffic:
    """Two bots of each kind: through the proxy, through the proxy with streaming, and over REST."""

    def __init__(self, urls, key):
        self.urls, self.key, self.calls = urls, key, []
        self._numbers, self._stopping = itertools.count(), threading.Event()
        ways = [self._ask_proxy, self._ask_proxy_for_stream, self._ask_rest] * 2
        self._bots = [threading.Thread(target=self._talk, args=(f"chat-{n}", way)) for n, way in enumerate(ways)]
        self._clients = [openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0, timeout=30) for url in urls]

    def __enter__(self):
        for bot in self._bots:
            bot.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for bot in self._bots:
            bot.join()
        for client in self._clients:
            client.close()

    @property
    def answered(self):
        return [call for call in self.calls if call.reply is not None]

    @property
    def failed(self):
        return [call for call in self.calls if call.reply is None]

    def flows(self):
        """Wait until every bot has had a few more replies."""
        start = len(self.answered)

        def replies_to(thread):
            return sum(call.thread == thread for call in self.answered[start:])

        wait_until(lambda: all(replies_to(f"chat-{n}") >= 3 for n in range(len(self._bots))))

    def _talk(self, thread, ask):
        history = []
        while not self._stopping.wait(0.1):
            call = Call(thread, f"Question {next(self._numbers)}: when can I visit?")
            turns = [*history[-10:], {"role": "user", "content": call.question}]
            try:
                call.reply = ask(call, turns, len(self.calls) % len(self.urls))
                call.question_stored = True
                history = [*turns, {"role": "assistant", "content": call.reply}]
            except FAILURES as error:
                call.status = getattr(getattr(error, "response", None), "status_code", None)
            self.calls.append(call)

    def _complete(self, call, turns, server, **options):
        create = self._clients[server].chat.completions.create
        return create(model="scripted", messages=turns, extra_headers={"X-Guardian-Thread": call.thread}, **options)

    def _ask_proxy(self, *arguments):
        return self._complete(*arguments).choices[0].message.content

    def _ask_proxy_for_stream(self, *arguments):
        choices = [choice for chunk in self._complete(*arguments, stream=True) for choice in chunk.choices]
        finished = any(choice.finish_reason for choice in choices)
        return "".join(choice.delta.content or "" for choice in choices) if finished else None

    def _ask_rest(self, call, turns, server):
        self._post(server, call, "messages", {"text": call.question, "external_id": call.question})
        call.question_stored = True
        # A bot that gets no answer asks again, of another server if there is one. That must buy no third attempt.
        for retry in range(1, 3):
            try:
                return self._post(server + retry, call, "respond", {})["text"]
            except FAILURES:
                time.sleep(0.1)
        return self._post(server, call, "respond", {})["text"]

    def _post(self, server, call, action, body):
        url = f"{self.urls[server % len(self.urls)]}/api/v1/threads/{call.thread}/{action}"
        answer = requests.post(url, json=body, headers={"Authorization": f"Bearer {self.key}"}, timeout=30)
        answer.raise_for_status()
        return answer.json()
