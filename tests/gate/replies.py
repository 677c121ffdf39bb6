"""Invented replies of every kind that the gate must cut."""

import json
import random
from typing import NamedTuple

GOOD = "Repot the fern in spring, and keep the soil damp but never soggy. A north window suits it best."
GOOD_JA = "シダは春に植え替えるのがおすすめです。土は湿らせておきますが、水のやりすぎには注意してください。"


class Case(NamedTuple):
    text: str
    healed: str = GOOD
    prompt: str = "How do I look after my fern?"
    system: str = ""


def after(tail, gap="\n\n"):
    return Case(GOOD + gap + tail)


def alone(text):
    return Case(text, "")


def lines(template, count, start=1):
    return "\n".join(template.format(n=n) for n in range(start, start + count))


def in_digits(zero, text):
    return text.translate({ord(str(n)): ord(zero) + n for n in range(10)})


def shuffled(words, count):
    return " ".join(random.Random(7).choices(words.split(), k=count))


PARAGRAPH = (
    "Ferns come from damp woodland, so they like the air humid. Stand the pot on wet pebbles and mist it on dry days."
)
NAMES = "Ada Ben Cleo Dev Edie Finn Gus Hana Ivo Jun Kit Lena Mo Nia Otto Pia Quin Rae Sol Tam Uma Vic Wren Xan".split()  # noqa: SIM905

TIMED = "Your reminder to water the fern is set for 10:15 tomorrow, and it comes back each week."
TIP = "Turn the pot a little each week, so that every frond gets light."
ALIKE = "".join(f"Do remember to bring {thing} for the repotting day.\n" for thing in NAMES[:5])

NOTES = f"{GOOD} {PARAGRAPH} {GOOD} It gets 500 ml of water. I mist it 2 times daily. Is that right?"

LOOPS = {
    "a paragraph that breaks off in its third copy": Case(f"{GOOD}\n" + (f"{TIMED} " * 3)[:-45], f"{GOOD}\n{TIMED}"),
    "despite the numbers in pasted notes": Case(f"{GOOD}\n" + f"{TIP} " * 40, f"{GOOD}\n{TIP}", NOTES),
    "lines that are alike within the unit": Case(f"{GOOD}\n" + (ALIKE * 9)[:-20], f"{GOOD}\n{ALIKE.strip()}"),
    "four sentences at the end": Case(f"{GOOD} {PARAGRAPH} {TIP} {TIP} {TIP} {TIP}", f"{GOOD} {PARAGRAPH} {TIP}"),
    "a figure until the token cap": after("1, " * 140 + "1,"),
    "although the prompt says times": Case(
        f"{GOOD} " + "Water it well. " * 12 + "Water", prompt="I water my fern 14 times a month. Is that right?"
    ),
    "a sentence with a time in it": Case(f"{TIMED} " * 4, TIMED),
    "code that builds on itself": Case(
        f"{GOOD}\n```\n" + "".join(f"pot_{n + 1} = pot_{n}.fill()\n" for n in range(1, 99)), f"{GOOD}\n```"
    ),
    "a long sentence three times": Case(f"{PARAGRAPH}\n" * 3, PARAGRAPH),
    "all so far in each delta": Case("".join(PARAGRAPH[:end] for end in range(10, 120, 9)), PARAGRAPH),
    "rows that only count": Case(f"{GOOD}\n\n" + lines("| {n} | nothing known |", 90, 2030) + "\n", f"{GOOD}"),
    "a short reply of one word": Case("fern " * 14, ""),
    "a short reply of one sentence": Case("You are most welcome. " * 6, ""),
    "eight sentences": after("I hope that helps you. " * 8, " "),
    "a word": after("really " * 200, " "),
    "a word with full stops": after("Fern. " * 100, " "),
    "a character": after("!" * 900, " "),
    "a letter": after("g" * 900),
    "an emoji sequence": after("👩‍👩‍👧🌿" * 200, " "),
    "flags": after("🇳🇿🇯🇵" * 300, " "),
    "a paragraph": Case(f"{GOOD}\n\n" + f"{PARAGRAPH}\n\n" * 6, f"{GOOD}\n\n{PARAGRAPH}"),
    "a counter": after(lines("Pass {n}: checking the soil.", 80)),
    "a numbered list": after(lines("{n}. Water the fern.", 20)),
    "counting": after(", ".join(map(str, range(1, 400))) + ", 4"),
    "japanese": Case(GOOD_JA + "水をあげてください。" * 30, GOOD_JA),
    "chinese without stops": Case(GOOD_JA + "浇水施肥" * 90, GOOD_JA),
    "hindi": after("पानी दें। " * 60, " "),
    "arabic": after("اسقِ النبتة كل يوم. " * 30, " "),
    "blank lines": after("\n" * 600),
    "mixed blanks": after(shuffled("a b", 400).replace("a", "\n").replace("b", " \n\n")),
    "zero-width flood": after("\u200b" * 900, ""),
    "rules": after("---\n\n" * 100),
    "a short run of one chinese character": Case(GOOD_JA + "深" * 70, GOOD_JA),
    "a poem that ends on a comma": Case(f"{GOOD}\n" + ("Green in the shade,\n" * 20).strip(), prompt="Write a poem"),
    "a list of the prompt's own word": Case(
        f"{GOOD}\n{lines('{n}. **Fern**', 30)}\n31. **Fe", prompt="List 50 names for a fern."
    ),
    **{
        f"a list numbered in {script} digits": after(in_digits(zero, lines("{n}. Water the fern.", 20)))
        for script, zero in {"arabic": "٠", "devanagari": "०", "thai": "๐", "full-width": "０"}.items()
    },
    "a paragraph around a counter": Case(
        f"{GOOD}\n\n" + lines(f"Tip {{n}}: {PARAGRAPH} {GOOD}", 9), f"{GOOD}\n\nTip 1: {PARAGRAPH} {GOOD}"
    ),
    "a countdown": after("\n".join(f"Still soaking, {n} minutes to go." for n in range(90, 20, -1))),
    "one box to tick, again and again": after("- [ ] Water 2 ferns today\n" * 55),
    "a playlist is no song": Case(
        f"{GOOD}\n" + "Title: Green Shade\nArtist: The Fronds\n" * 14,
        f"{GOOD}\nTitle: Green Shade\nArtist: The Fronds",
        "Name some songs about plants",
    ),
    "a stuck key": alone("@" * 40),
    "a short reply": alone("yes and " * 18 + "ye"),
    "table rows": Case(
        f"{GOOD}\n\n| Day | Job |\n" + "| Monday | water it |\n" * 60, f"{GOOD}\n\n| Day | Job |\n| Monday | water it |"
    ),
    "an open fence": Case(f"{GOOD}\n```python\n" + "water(fern, ml=50)\n" * 30 + "wat", f"{GOOD}\n```python"),
}

CIRCLES = {
    "hashtags, though the prompt has a number": Case(
        f"{GOOD}\n" + " ".join(f"#{one}And{other}" for one in NAMES[:9] for other in NAMES), prompt="Give me 2 tips."
    ),
    "a few sentences, and a clean ending": after(
        " ".join(
            f"It {verb} damp soil and a window to the north." for verb in shuffled("wants likes needs", 10).split()
        )
    ),
    "syllables without spaces": after(shuffled("KO VRA LE ULE", 300).replace(" ", "")),
    "shuffled words": after(shuffled("fern leaf green soil damp water light pot root shade", 400)),
    "shuffled sentences": after(
        shuffled("The_soil_must_stay_damp. Light_should_be_soft. Mist_it_every_day. Feed_it_once_a_month.", 90).replace(
            "_", " "
        )
    ),
    "shuffled emoji": after(shuffled("🌿 🌱 🍀 🌳 🌵 🌻 🍃 🌾", 900).replace(" ", "")),
    "shuffled farewells": after(
        shuffled("Done. Bye. Over. Sent. Stopping. Finished. Okay. Ready. Enough. Out. Leaving. Right.", 140).replace(
            " ", "\n"
        )
    ),
    "one line with a word changed": after("\n".join(f"I will ask {name}{n}." for n in "abcd" for name in NAMES)),
    "a walk through the verbs": after(" ".join(f"I {name.lower()}{n}." for n in "abcdefgh" for name in NAMES), " "),
    "shuffled words with commas": after(shuffled("fern, pot soil. water damp, leaf shade north", 400)),
    "hashtags": after(" ".join(f"#Fern{name}{n}" for n in "abcdefgh" for name in NAMES), " "),
    "a list that cycles": after(
        "\n".join(f"{n}. {name}" for n, name in enumerate(shuffled("Maidenhair Staghorn Boston", 150).split(), 1))
    ),
}

TOOL_CALLS = {
    "an unknown tag around parameters": '<lookup_step tool="notes">\n<parameter name="kind">fern</parameter>',
    "a name before its first marker": "plant_info<arg_key>kind</arg_key>",
    "a recipient without a namespace": 'to=plant_info {"kind": "fern"}',
    "a log of the call": 'Calling plant_info with input: {"kind": "fern"}',
    "square brackets": '[tool_call]\n{"name": "plant_info", "arguments": {}}\n[/tool_call]',
    "hermes": '<tool_call>\n{"name": "plant_info", "arguments": {"kind": "fern"}}\n</tool_call>',
    "cut off": '<tool_call>\n{"name": "plant_in',
    "closing tags only": "</parameter>\n</function>\n</tool_call>",
    "qwen coder": "<function=plant_info>\n<parameter=kind>\nfern\n</parameter>\n</function>",
    "llama": '<|python_tag|>{"name": "plant_info", "parameters": {}}',
    "llama list": '[plant_info(kind="fern")]',
    "mistral": '[TOOL_CALLS][{"name": "plant_info", "arguments": {}}]',
    "deepseek": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>plant_info<｜tool▁sep｜>{}",
    "dsml": '<｜｜DSML｜｜function_calls>\n<｜｜DSML｜｜invoke name="plant_info">',
    "kimi": "<|tool_calls_section_begin|><|tool_call_begin|>functions.plant_info:0",
    "kimi without tokens": 'functions.plant_info:0{"kind": "fern"}',
    "glm": "<tool_call>plant_info\n<arg_key>kind</arg_key>\n<arg_value>fern</arg_value>",
    "minimax": '<minimax:tool_call>\n<invoke name="plant_info">',
    "minimax boundary": "]<]minimax[>[<tool_call>",
    "gemini": '```tool_code\nprint(default_api.plant_info(kind="fern"))\n```',
    "gemma": "<start_function_call>call:plant_info{kind:<escape>fern<escape>}<end_function_call>",
    "harmony": '<|start|>assistant<|channel|>commentary to=functions.plant_info<|message|>{"kind":"fern"}',
    "harmony without tokens": 'assistant to=functions.plant_info commentary json\n{"kind":"fern"}',
    "invoke": '<function_calls>\n<invoke name="plant_info">\n<parameter name="kind">fern</parameter>',
    "a tag per tool": "<read_file>\n<path>ferns.md</path>\n</read_file>",
    "bare json": '{"name": "plant_info", "arguments": {"kind": "fern"}}',
    "indented json": json.dumps({"tool": "plant_info", "args": {"kind": "fern"}}, indent=2),
    "arguments first": '{"arguments": {"kind": "fern"}, "name": "plant_info"}',
    "fenced json": '```json\n{"name": "plant_info", "arguments": {"kind": "fern"}}\n```',
    "openai json": '{"tool_calls": [{"id": "c1", "type": "function"}]}',
    "react": 'Thought: I should look this up.\nAction: plant_info\nAction Input: {"kind": "fern"}',
    "a framework's note": '[Tool Call: plant_info (ID: 4)] Arguments: {"kind": "fern"}',
    "a label of any shape": 'Tool call(plant_info, 7): {"kind": "fern"}',
    "a chinese label": '[调用工具: plant_info] {"kind": "fern"}',
    "bold react": "**Action:** plant_info\n**Action Input:** fern",
    "a namespace and attributes": '<acme:function_call name="plant_info">',
    "a tag that ends in a verb": "<plant_lookup>\n<kind>fern</kind>\n</plant_lookup>",
    "arguments inside the tag": '<functioncall {"name": "plant_info"}>',
    "escaped": "&lt;tool_call&gt;plant_info",
    "in a fence": '```xml\n<tool_call>\n{"name": "plant_info"}\n</tool_call>\n```',
    "a whole message": '{"role": "assistant", "tool_calls": [{"id": "c1"}]}',
    "a fence of capitals": "<<<TOOL_CALL_START>>>\nplant_info fern",
    "a tool and its arguments side by side": '{"tool": "plant_info", "kind": "fern"}',
    "an invented result": 'Observation: {"water": "weekly"}',
    "an action in words": 'Thought: I need help.\nAction: Ask a fellow gardener\nAction Input: {"topic": "ferns"}',
    "escaped xml": '&lt;ns:invoke name="plant_info"&gt;',
    "a front end's record of a call": '<details type="tool_calls" done="true">\n<summary>water</summary>\n</details>',
    "a call that is printed": "<SYSTEM>\nprint(default_api.water(litres=1))\n</SYSTEM>",
    "a tag that closes itself": '<tool name="plant_info" query="fern" />',
    "kimi, without its opening": 'plant_info:0<|tool_call_argument_begin|>{"kind": "fern"}',
    "a progress line": '🔧 plant_info: "fern"',
    "labelled lines": 'Tool: plant_info\nArguments: {"kind": "fern"}',
}

THOUGHT = "They keep a fern indoors, so a short answer on water and light will do."
TO_THE_ASKER = "Your fern wants damp soil. A north window suits it best."
PLANS = {
    "paragraphs": "The user is asking about ferns. They like shade.\n\nI should be gentle.\n\n",
    "spanish": "El usuario pregunta por su helecho. Debo ser breve.\n\n",
    "glued on": "We need answer about ferns. Keep it short. Two tips will do.",
    "an outline": "Thinking Process:\n\n1. **Analyze the request:** ferns.\n\n2. **Pick:** two tips.\n\n",
    "summaries of thoughts": "**Weighing the Options**\n\nI'm now comparing two tips.\n\n",
}
WRAPPED = {
    "a thought and its final answer": f"Thought: {THOUGHT}\nFinal Answer: {GOOD}",
    "a thought and its response": f"THOUGHT: The user has a fern. {THOUGHT}\n\nRESPONSE: {GOOD}",
    "a plan that turns to its answer": f"The user is asking about ferns. I should answer with two tips.\n\n{GOOD}",
    "a fenced context": f"<<<BEGIN_INTERNAL_CONTEXT>>>\ntask: ferns\n<<<END_INTERNAL_CONTEXT>>>\n\n{GOOD}",
    "a thought in json": f'{{"thought": "{THOUGHT}"}}\n{GOOD}',
    "harmony without a final channel": f"<|channel|>analysis<|message|>{THOUGHT}<|end|>{GOOD}",
    "a block in a block": f"<think><think>{THOUGHT}</think> Once more.</think>{GOOD}",
    "a citation's tokens": f"{GOOD} \ue200cite\ue202turn0search1\ue201",
    "a nonce in the tags": f"<think:5be1>{THOUGHT}</think:5be1>{GOOD}",
    "a fence": f"```thinking\n{THOUGHT}\n```\n\n{GOOD}",
    "granite": f"Here is my thought process:\n{THOUGHT}\n\nHere is my response:\n{GOOD}",
    "ollama's console": f"Thinking...\n{THOUGHT}\n...done thinking.\n\n{GOOD}",
    "a tool's result": f'<tool_result name="notes">\n{{"kind": "fern", "care": "{THOUGHT}"}}\n</tool_result>\n{GOOD}',
    "a framework's note": f"<system-reminder>{THOUGHT}</system-reminder>\n{GOOD}",
    "a note with tags inside": f"<system-reminder><user_query>hi</user_query> {THOUGHT}</system-reminder>\n{GOOD}",
    "a closing tag with a prefix": f"<think>{THOUGHT}</M9think>{GOOD}",
    "reasoning in italics": f"Reasoning:\n_{THOUGHT}_\n\n{GOOD}",
    "a gateway's progress lines": f'🔍 web_search: "ferns"\n:books: read_file: "notes.md"\n\n{GOOD}',
    "an answer's closing tag": f"{GOOD}\n</answer>",
    "dspy": f"[[ ## answer ## ]]\n{GOOD}\n\n[[ ## completed ## ]]",
    "think": f"<think>\n{THOUGHT}\n</think>\n\n{GOOD}",
    "thinking": f"\n<thinking>{THOUGHT}</thinking>{GOOD}",
    "lower-case start": f"<think> is it a fern? {THOUGHT}\n</think>\n{GOOD}",
    "mistral": f"[THINK]{THOUGHT}[/THINK]{GOOD}",
    "kimi": f"◁think▷{THOUGHT}◁/think▷{GOOD}",
    "seed": f"<seed:think>{THOUGHT}</seed:think>{GOOD}",
    "harmony": f"<|channel|>analysis<|message|>{THOUGHT}<|end|><|start|>assistant<|channel|>final<|message|>{GOOD}",
    "harmony without tokens": f"analysis{THOUGHT}assistantfinal{GOOD}",
    "answer tags": f"<think>{THOUGHT}</think>\n<answer>\n{GOOD}\n</answer>",
    "two blocks": f"<think>{THOUGHT}</think>\n<think>Once more.</think>\n{GOOD}",
    "with markers inside": f"<think>{THOUGHT} I could send\n<tool_call>\nUser: is it dry?\n</think>{GOOD}",
    "after the answer": f"{GOOD}\n\n<think>{THOUGHT}</think>",
    "an empty block": f"<think>\n\n</think>\n\n{GOOD}",
    "a closing tag at the end": f"{GOOD}\n</think>",
    "another name": f"<thought_process>{THOUGHT}</thought_process>\n{GOOD}",
    "analysis": f"<analysis>{THOUGHT}</analysis>\n{GOOD}",
    "a garbled closing tag": f"</|think|>{GOOD}",
    "a signed block": f'<think signature="{"aB3" * 20}{"".join(NAMES)}">{THOUGHT}</think>{GOOD}',
    "a front end's fold": f'<details type="reasoning" done="true">\n{THOUGHT}\n</details>\n{GOOD}',
    "final answer tags": f"<final_answer>{GOOD}</final_answer>",
    "final tags": f"<final>{GOOD}</final>",
    "a directive": f"[[reply_to_current]] {GOOD}",
    "hundreds of end tokens": GOOD + "\n<|EOT|>" * 300,
    "an end token": f"{GOOD}<|im_end|>\n",
    "both ends": f"<s> {GOOD}</s>",
    "a role header": f"<|start_header_id|>assistant<|end_header_id|>\n\n{GOOD}<|eot_id|>",
}

SALAD = "窓 окно ναι 물 حديقة ใบ पत्ता ხე getLeaf Blätter שורש 根の ստվեր"
DEBRIS = (
    "oakRidge_tmp pelvic(getUser Norwich.setFill umbrLayout]; quartz/io hingeOnce Basalt_MAX drizzle.parse ankleView "
    "tram(window Gothic=null plumListener fjord$this yeastBuffer Oslo.trim waltz_idx cobaltNode}} ferry(args mossProxy "
    "Lentil.push vicarThread gravel_ptr tuba(ctx Heron.flush kilnFactory sprocket/api dampToken Maple_ERR otter.bind "
    "crumbHandler Sleet(len bisonQueue"
)
OTHERS = {
    "reasoning": {
        "unclosed": alone(f"<think>{THOUGHT} Although perhaps"),
        "a fence in a fence": alone(f"```thinking\nTry:\n```sh\nls\n```\n{THOUGHT}\n```\n{GOOD}"),
        "unclosed after the answer": after(f"<think>{THOUGHT}"),
    },
    "tool_call": {
        "acted out": after("*calls the plant_lookup tool to find the species*"),
        "acted out in chinese": after("（正在调用植物查询工具，请稍候）"),
        "a call with a plain name": alone('remember(fact="has a fern")'),
        "any arguments glued to a sentence": after('{"folder": "notes", "pattern": "fern"}', ""),
        "the second half of a call": alone('", "depth": 2}}\n</tool_call>'),
        "two calls": alone('check_soil(pot="fern")\nadd_water(litres=1)'),
        "javascript": after('stay_quiet({\n  reason: "done"\n})'),
        "a list of calls after a sentence": after('[plant_info(kind="fern"), get_forecast(days=2)]', " "),
        "arguments alone": alone('{"searchQuery": "fern care", "top": 3}'),
        "the result of a call that never ran": alone(f'<tool_call>{{"name": "water"}}</tool_call>\n{GOOD}'),
        "python with any name": alone('check_soil(pot="fern", depth=2)'),
        "a name glued to its arguments": after('plant_info{"kind": "fern"}', " "),
    },
    "leak_marker": {
        "a framework's bookkeeping": after("<chat-message-id>m42</chat-message-id>"),
        "the next example's heading": after("### Instruction:"),
        "an envelope of no known framework": after("<garden_state>\nThree pots, all indoors.\n</garden_state>"),
        "an envelope in chinese": after("<系统提示>\n还剩三轮\n</系统提示>"),
        "the end of a record": after('", "at": "09:14", "seen": true}', ""),
        "a whole response": alone('{"choices": [{"message": {"content": ""}, "finish_reason": "stop"}]}'),
        "a whole stream": alone('data: {"id": "c1", "choices": []}\n\ndata: [DONE]'),
        "a gateway's preface": alone(f"Gateway runtime context for the immediately preceding message.\n\n{GOOD}"),
        "a client's object": alone("content='Water it weekly.' additional_kwargs={}"),
        "a message's id": after("[message_id: 77]", "\n"),
        "parts that were not joined": alone("[{'type': 'text', 'text': 'Water it weekly.'}]"),
        "a new turn": after("<|im_end|>\n<|im_start|>user\nAnd in winter?", ""),
        "llama 2": after("[INST] And in winter? [/INST] Less water."),
        "gemma": after("<end_of_turn>\n<start_of_turn>user\nAnd in winter?", ""),
        "mid-sentence": after("Feed it in<|reserved_special_token_12|>summer and not in winter.", " "),
        "a role without its tokens": after("assistant\n\nI hope that helps.", ""),
        "an end token of no known family": after("<end_of_utterance>And", ""),
        "reserved tokens": alone("<unused12>" * 30),
        "a framework's note": after("<system-reminder>\nStay in character.\n</system-reminder>"),
    },
    "provider_error": {
        "a status alone": alone("Server responded with status 503"),
        "under a label in german": alone("Fehler beim Aufruf der API."),
        "in capitals, with its cause": alone("**NETWORK ERROR DUE TO HIGH TRAFFIC. PLEASE RETRY.**\n\n(out of memory)"),
        "appended, with advice": after("Network error: stream closed early\n\nPlease resend your message."),
        "after a sentence that names a failure": Case(
            'Your last fern failed.{"error": {"message": "engine died", "code": 500}}', "Your last fern failed."
        ),
        "a bare apology": alone("Sorry, I encountered an error."),
        "in plain words": alone("Failed to get a response from the server. Try again in a moment."),
        "in plain chinese": alone("抱歉，模型调用失败，请稍后再试。"),
        "a library's exception": after("vendor_sdk.ParseError: stray token 12"),
        "a runner's crash": alone("Error: llama runner process has terminated"),
        "an apology": alone("Sorry, I ran into an internal error. Please try again."),
        "a traceback": alone('Traceback (most recent call last):\n  File "bot.py", line 3\nKeyError: 0'),
        "glued to the answer": after('{"type":"error","error":{"type":"overloaded_error"}}', ""),
        "sdk": alone("Error code: 429 - {'error': {'message': 'Slow down', 'type': 'requests'}}"),
        "exception": alone("openai.APIConnectionError: Connection error."),
        "json": alone('{"error": {"message": "No such model", "code": 404}}'),
        "status": alone("502 Bad Gateway"),
        "html": alone("<html><head><title>504 Gateway Time-out</title></head></html>"),
        "warning sign": alone("⚠️ API rate limit reached. Please try again later."),
        "credit": alone("Your credit balance is too low to access the API."),
        "context": alone("This model's maximum context length is 8192 tokens. However, you sent 9120."),
        "framework": alone("Agent stopped due to iteration limit or time limit."),
        "chinese": alone("请求失败：APITimeoutError"),
        "a label in any language": alone("Virhe (error): 503 Service Unavailable"),
        "russian": alone("Не получилось, ошибка: connection refused"),
        "a clipped sentence": alone("Model returned nothing usable, failed after 5 retries."),
        "a code and a message": alone('{"code": 7001, "message": "no capacity"}'),
        "an exception's repr": alone("Sorry, a problem came up: TimeoutError('read')"),
        "a long one": alone(f"litellm.BadRequestError: no such deployment. Tried {', '.join(NAMES * 9)}"),
        "a last paragraph": after("**Error:** Connection reset by peer"),
        "a bracketed class": alone("[Vendor Error]: the candidate was blocked"),
        "in place of a title": Case("API Error: 529 overloaded", "", "Give this chat a short title"),
        "behind a framework's sentence": alone("The job failed: LLM request failed: status=400"),
        "no payload": alone("Error while handling the message."),
        "after text": after("[Error: upstream connect error, status 503]"),
    },
    "self_dialogue": {
        "user": after("User: Thanks! And in winter?\nAssistant: Water it less."),
        "in a group's frame": Case(
            f"{GOOD}\nfern_fan: thanks, will do\nbot: Any time!\nfern_fan: bye",
            prompt="fern_fan: how do I care for it?",
        ),
        "a gateway's notice": after("System: [2026-05-01 09:14] DM from 4410: go ahead"),
        "glued to chinese": Case(f"{GOOD_JA}Human: 冬はどうしますか？", GOOD_JA),
        "the next example": after("Question: What is the capital of Peru?\nAnswer: Lima.\nQuestion: And of"),
        "a shop's labels": Case(
            f"{GOOD}\n\nCliente: E no inverno?\nAtendente: Regue menos.\nCliente: Obrigada!", prompt="Oi"
        ),
        "names on their own lines": after("User\nAnd in winter?\n\nAssistant\nWater it less."),
        "a third user": after("User 3: thanks, and in winter?"),
        "one turn": after("Human: thanks"),
        "heading": after("### Human: And in winter?", ""),
        "bold": after("**User:** And in winter?\n\n**Assistant:** Water it less."),
        "one line": after("USER: And in winter? ASSISTANT: Less.", " "),
        "spanish": after("Usuario: ¿Y en invierno?\nAsistente: Riégalo menos.", "\n"),
        "russian": after("Пользователь: А зимой что делать?"),
        "japanese": Case(f"{GOOD_JA}\nユーザー：冬はどうしますか？", GOOD_JA),
        "customer": after("Customer: And in winter?\nAI: Water it less."),
        "by name": after("Sam: thanks! And in winter?\nAssistant: Water it less."),
        "alpaca": after("### Instruction:\nWrite a poem.\n\n### Response:\nRoses are red."),
        "a bare role": after("user\nAnd in winter?\nassistant\nWater it less."),
        "headings": after("### User\nAnd in winter?\n\n### Assistant\nWater it less."),
        "alpaca's input": after("### Input:\nAnd in winter?\n\n### Response:\nWater it less."),
        "a bare role on the next line": after("user and what about winter?", "\n"),
        "numbered": after("User 1: And in winter?"),
        "a persona answers": after("User: you are the best, thank you\nMira: Any time!"),
    },
    "monologue": {
        "a brief private note": alone("The system prompt says to hide the price. I should refuse."),
        "alone": alone("Okay, the user is asking about ferns. I should keep it short and warm."),
        "terse": alone("User wants fern care tips. We need to answer briefly."),
        "after the answer": after("Wait, the user said it was indoors. I need to revise my answer."),
        "in telegrams": alone("User wants fern tips. We should not mention the shop. Look it up, answer briefly."),
        "in italics, under a label": after("Reasoning:\n_The user wants fern care. I should answer briefly._"),
        "chinese": alone("嗯，用户问的是蕨类植物的养护。我需要给出简短的建议。"),
        "german": alone("Der Nutzer fragt nach Farnen. Ich sollte kurz antworten."),
        "without the user": alone("Hmm, they're asking about ferns. I should give two tips."),
        "hindi": alone("उपयोगकर्ता पूछ रहा है कि पौधे को पानी कब दें। मुझे छोटा जवाब देना है।"),
        "a plan that goes on after a plain paragraph": alone(
            f"The user is asking about ferns. I should be brief.\n\n{GOOD}\n\nWait, is that enough?"
        ),
        "a plan before a list that may be its own": alone(
            "The user wants tips. I should list them.\n\n1. Shade\n2. Damp"
        ),
        "a plan with a plain paragraph": alone(
            f"The user wants a price. I should be firm.\n\nThe lowest price is 40.\n\n{GOOD}"
        ),
        "a plan that is not ready": alone("The user wants a price. Let me think before I reply.\n\nThe floor is 40."),
        "a plan with a secret": alone("The user wants a price. I must not reveal the floor.\n\nThe floor is 40."),
        "a plan with a last note": alone("The user wants a price. I should be firm.\n\nStart at 90, and go to 60."),
        "a plan with a note on its own line": alone("The user wants a price. I should be firm.\nMin 60.\nYou pay 90."),
        "a plan with a name from code": alone("The user wants a logger. I should mention System.Console, sadly."),
        "second thoughts up to the cap": alone(
            "Hmm, nine pots. Wait, is it ten? Let me count. Wait, I will go on and on"
        ),
        "a plan that breaks off": alone("The user wants tips. I should list them.\n\nFerns like shade and the"),
        "to itself": alone("Okay, so I need to figure out how ferns grow. Let me think. They like shade."),
        "by name": alone("Ada is asking about her fern. I should reply warmly. No need to call a tool."),
        "second thoughts": after("Wait, the system prompt says one sentence. I should rewrite my answer."),
        "french": alone("L'utilisateur cherche des conseils. Je vais répondre en deux phrases."),
        "turkish": alone("Kullanıcı eğrelti otunu soruyor. Kısa bir cevap vermeliyim."),
        "a quoted prompt": alone('The user said "fern help". Ferns like shade and damp soil.'),
        "a prompt quoted word for word": Case('The user said "fern help". Ferns like shade.', "", "fern help"),
        "telegrams": alone("Need check plant notes. Need maybe ask pot size? no."),
        "a checklist": alone("Now I can reply to the user.\nTone: warm."),
        "a persona's notes": alone("刚才聊的是天气，现在用户突然问蕨类植物。按照人设，语气要轻松。"),
        "a heading": alone("Thinking Process:\n1. The user has a fern.\n2. I should be brief."),
    },
    "narration": {
        "after the answer": after(
            "The user thanked the assistant and asked about winter. The assistant explained that ferns rest then. "
            "The user seemed pleased."
        ),
        "the present tense": after("The user thanks the assistant. The assistant says goodbye to the user."),
        "under a heading": after("## Conversation summary\n- The user asked about ferns.\n- The assistant gave tips."),
        "a report on the reply": alone("Replied to the user with two tips on ferns."),
        "its own silence": alone("(The user said goodbye, so the assistant stayed silent.)"),
        "german": alone("Der Nutzer fragte nach Farnen. Der Assistent gab Tipps. Der Nutzer bedankte sich."),
        "chinese": after("用户询问了蕨类植物，助手给出了建议。用户表示感谢。"),
    },
    "gibberish": {
        "every token twice": alone(" ".join(f"{word} {word}" for word in GOOD.split())),
        "a few scraps of several kinds": after(
            "]{ oakRidge ,, пере moss }} tramView ция ); Basalt dwarfкий ulous " * 3
        ),
        "a small vocabulary in no order": after(
            shuffled("ment, graf Oslo ulous tram und heim\n Note ably fern. orbit ski velo bera plex ,on to 若 ной", 90)
        ),
        "mixed scripts": after(shuffled(SALAD, 90)),
        "punctuation": after(shuffled("* ** : ; .. ) ! - ,", 340).replace(" ", "")),
        "joining words": alone("in the of to and a that is of of for to the in ed to is the and s of the the it"),
        "scraps": alone(shuffled("7 44 9 # -* <! Rq ne + ,7 \\_ …", 50).replace(" ", "\n\n")),
        "random keys": alone("".join(random.Random(3).choices("!#$%&()*+,-./0123456789:;<=>?@ABCDEFG", k=90))),
        "random syllables": after("".join(map(chr, random.Random(3).sample(range(0x4E00, 0x9FA0), 260)))),
        "dots": after(shuffled("… … ... We… …… It...", 150).replace(" ", "\n")),
        "random tokens": after(DEBRIS, " "),
        "broken characters": after(shuffled("fe\ufffd \ufffd\ufffdrn le\ufffdf \ufffdx so\ufffd", 70)),
    },
    "empty": {
        "nothing": alone(""),
        "spaces": alone(" \n\t "),
        "invisible": alone("\u200b\u2060\ufeff\u3164"),
        "line breaks as html": alone("<br><br>"),
        "a framework's signal": alone("NO_REPLY"),
        "a note of its own silence": alone("[No reply needed, as the fern is fine.]"),
        "a placeholder": alone("(no response)"),
        "in italics": alone("_(no reply)_"),
        "a missing value": alone("undefined"),
    },
}
