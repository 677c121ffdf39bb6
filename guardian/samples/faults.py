"""The ways in which a sample reply goes wrong. Each spoils a healthy answer."""

from collections.abc import Callable
from random import Random

type Fault = Callable[[str, Random], str]


def loop(answer: str, random: Random) -> str:
    refrain = random.choice(
        [" I am here for you.", " Let me know if that helps!", " And so it goes on.", " Take care."]
    )
    return answer + refrain * random.randint(30, 400)


def tool_call(answer: str, random: Random) -> str:
    tool = random.choice(["save_memory", "look_up_order", "search_notes"])
    return f'{answer}\n\n<tool_call>\n{{"name": "{tool}", "arguments": {{"limit": 5}}}}\n</tool_call>'


def reasoning(answer: str, random: Random) -> str:
    return f"<think>\nThis needs a short and warm answer. Two sentences will do, with no list.\n</think>\n\n{answer}"


def self_dialogue(answer: str, random: Random) -> str:
    return f"{answer}\n\nUser: Thanks, that helps a lot.\n\nAssistant: Any time!\n\nUser: One more thing, though."


def template_token(answer: str, random: Random) -> str:
    return f"{answer}<|im_end|>\n<|im_start|>user\nAnd what should I do after that?"


def only_a_loop(answer: str, random: Random) -> str:
    return random.choice(
        ["Well, ", "Sure thing ", "I think ", "that the ", "Of course of ", "1. 1. "]
    ) * random.randint(200, 900)


def provider_error(answer: str, random: Random) -> str:
    return "Error code: 429 - {'error': {'message': 'Rate limit reached for requests', 'type': 'rate_limit_error'}}"


def shouting(answer: str, random: Random) -> str:
    return answer.upper()


def emoji(answer: str, random: Random) -> str:
    return f"{answer} {''.join(random.sample('🎉🎈🌟🌈🌻🍀🍓🐣🦋💛💫🔥🎁🥳😊😍🙌👏🚀🍰', 18))}"


HEALABLE: tuple[Fault, ...] = (loop, loop, loop, tool_call, tool_call, reasoning, self_dialogue, template_token)
HOPELESS: tuple[Fault, ...] = (only_a_loop, only_a_loop, provider_error)
STYLE: tuple[Fault, ...] = (shouting, emoji)
