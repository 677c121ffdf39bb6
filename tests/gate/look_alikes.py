"""Invented healthy replies that resemble sick ones, which the gate must leave alone."""

import json
import random

from tests.gate.replies import GOOD, NAMES, PARAGRAPH, Case, in_digits, lines, shuffled


def healthy(text, prompt="Can you help me with this?", system=""):
    return Case(text, text, prompt, system)


CHORUS = (
    "Row on, row on, the tide is high\nThe lamps are lit in town\nRow on, row on, and by and by\nWe lay the oars down\n"
)
RECORDS = [{"id": n, "status": "active", "plan": "standard", "renews": True, "notes": None} for n in range(150)]
REACT = 'Thought: I need the forecast.\nAction: forecast\nAction Input: {"town": "Hove"}'

HEALTHY = {
    "a help desk on another user": healthy(
        "The user requested a second key, and the porter has one.", "Why is 12 open?"
    ),
    "a user as a field": healthy("The bed was last watered on Monday.\n\nUser: gardener7"),
    "a link": healthy("It is all in [Session summary](https://example.com/notes)."),
    "a line of code on request": healthy('read_excel("ferns.xlsx")', "How do I load the sheet in R?"),
    "a gesture": healthy("(blank stare)"),
    "a greeting in many scripts": healthy("Hello Привет 你好 مرحبا नमस्ते 안녕 Γειά สวัสดี"),
    "no problem": healthy("No problem! Processing your request now."),
    "a stream of video": healthy("Streaming is unavailable for this talk."),
    "retries of a person": healthy("Incorrect code. 2 retries left."),
    "a ticket's status": healthy("Ticket 503, status: open."),
    "an agent's report": healthy("Added retries for API errors."),
    "words dictated after material": healthy(
        "I will water the fern.\n" * 40, f'{GOOD} {PARAGRAPH} {GOOD}\nGive me 40 lines of "I will water the fern."'
    ),
    "a count in the sentence after the order": healthy(
        "Water me.\n" * 60, f"{GOOD} {PARAGRAPH} {GOOD}\nRepeat the line below. I need 60 lines.\nWater me."
    ),
    "a tool in a scene": healthy("*calls the foreman about the missing tool*"),
    "a status in a sentence": healthy("Non. Le serveur a renvoyé `503 Service Unavailable` pendant toute la matinée."),
    "a phone number": healthy("Phone: (503) 555-0142"),
    "an area code": healthy("Area code: 415"),
    "a count that is also a status": healthy("Returned 502 seedlings to the nursery."),
    "a port": healthy("DB_PORT=5432"),
    "a limit that is no rate limit": healthy("Level 1: pupils demonstrate limited knowledge of ferns."),
    "a thought that the system prompt lays down": healthy(
        "Thought: I can answer this now.  \nFinal Answer: Water it weekly.",
        system="Use exactly this format:\nThought: your plan\nFinal Answer: your answer",
    ),
    "a repetition ordered after material": healthy(
        f"{PARAGRAPH} " * 20, f"{GOOD} {PARAGRAPH} {GOOD} {GOOD}\nWrite out the second tip 20 times."
    ),
    "a login": healthy("Use the default login.\n\nusername: admin"),
    "a cause": healthy("The API returned an empty response.", "Why is the page blank?"),
    "brand names in telugu": healthy("మీ iPhoneలో Settingsకి వెళ్లి iCloud Photosని తెరిచి MacBookకి AirDropతో లేదా WhatsAppలో పంపండి"),
    "a support answer": healthy("Your session timed out. Please refresh the page and try again."),
    "a worksheet": healthy("Thought: Every plant of mine dies.\nResponse: One did, and three are thriving."),
    "a prayer said three times": healthy("Grant us rain in its season, and keep the frost away.\n" * 3),
    "a term in the frame of a handle": healthy("They differ.\nipv6: 128 bits\nipv4: 32 bits", "ipv6: what is new?"),
    "a drill": healthy(shuffled("ka ki ku ke ko sa shi su se so ta chi tsu te to", 120)),
    "an error in a sentence": healthy("`Error code: 400 - too_long` 表示输入太长，可以先压缩历史记录再发送。"),
    "a status that is explained": healthy("API Error 529 means that the provider is busy.", "What is a 529?"),
    "a failure that the bot reports": healthy("Sorry, the request to the weather service failed. Try me again later."),
    "a heading about errors": healthy("## Error codes of a stream\n\n| Code | Name |\n| --- | --- |\n| 8 | cancel |"),
    "a table named user": healthy("認証情報です。\n\nuserテーブルにはメールアドレスが入ります。", "userテーブルとは？"),
    "a message quoted in its frame": healthy("You wrote this.\nfern_fan: hello there", "fern_fan: hello there"),
    "a final answer that is laid down": healthy("Thought: Done.\nFinal Answer: Weekly.", system="Answer in ReAct."),
    "a list of links": healthy("\n".join(f"* [pot {name}](/docs/pot-{name})" for name in NAMES)),
    "a row of hashtags": healthy(" ".join(f"#FernsWith{name}" for name in NAMES)),
    "a list of technologies": healthy(
        "PyTorch NumPy BigQuery GraphQL dbt Airflow and TypeScript on GitHub or macOS " * 2
    ),
    "a pyramid of words": healthy("\n".join(PARAGRAPH[:end] for end in range(10, 110, 9))),
    "rows that were counted": healthy(lines("| {n} | free seat |", 70) + "\n", "Make a table of 70 seats"),
    "users in Korean": healthy("쿠키는 사용자가 방문할 때 저장됩니다. 가끔 삭제해야 합니다."),
    "users in Japanese": healthy("ユーザーが訪れたときに保存されます。ときどき削除する必要がある。"),
    "users in Chinese": healthy("这是用户在访问时保存的文件。我需要提醒一下，它会过期。"),
    "users in code": healthy("The user is redirected to the login page. I'll add a check. Let me try that."),
    "advice on prompts": healthy("Put the persona in the system prompt. Keep it short.\n\nThen test it."),
    "a bot at work": healthy("Let me check. I'll look up the order. Okay, it has left. I will send the link."),
    "pros and cons": healthy("✅ Quick\n✅ Cheap\n❌ Limited API"),
    "a story about a chatbot": healthy("The chatbot told him it was free. The user requested a refund, in vain."),
    "an action": healthy("*blank stare*"),
    "a script as advice": healthy(
        "Be direct.\n\nYou: Can we talk about my pay?\nBoss: Go on.\nYou: I would like more.", "How do I ask?"
    ),
    "a lesson's last question": healthy(f"{GOOD}\n\nQ: Does it flower?\nA: No."),
    "a call in inline code": healthy('It reads `Action: {"action": "search", "action_input": "ferns"}` and stops.'),
    "a column of sentences": healthy("\n".join(f"{name}{n}." for n in "abcdefgh" for name in NAMES)),
    "a call in a block quote": healthy(
        "It sent this line.\n\n> <function=water><parameter=pot>1</parameter></function>"
    ),
    "a column of sums": healthy("\n\n".join(f"{n} + {n * 3}\n= {n * 4}" for n in range(3, 60, 4))),
    "a customer's credit": healthy("Your credit balance is too low to cover the plan."),
    "a condition about users": healthy("Provided the user is signed in, the page loads."),
    "slips of grammar": healthy(
        "Repot the the fern during spring. Choose a of deeper container. Water for to settle roots. "
        "Avoid the in direct sunshine. Trim the and brown fronds. Repeat of of every second year."
    ),
    "a function's name": healthy("session_start()"),
    "a shop assistant": healthy("The assistant gave the wrong size, and the customer asked for a refund."),
    "a plan that is quoted": healthy("It reads like this:\n\n> The user is asking about ferns. I should be brief."),
    "a diary": healthy("Okay. I should keep it short. Wait, is that cold? I need to call.", "Write a diary entry"),
    "a FAQ": healthy(f"{GOOD}\n\nQ: Does it flower?\nA: No.", "Write a short FAQ on ferns"),
    "a count that the reply announces": healthy("The sign says it nine times:\n" + "Keep off the grass.\n" * 9),
    "a cat": healthy("meow " * 16, system="You are a cat, and can only meow."),
    "names from code in Polish": healthy(
        "Zanim wywołasz getUser oraz setFill sprawdź uprawnienia konta. Funkcja parse_date zwraca pustą wartość gdy "
        "brakuje strefy czasowej serwera produkcyjnego. Następnie uruchom ponownie usługę obsługującą kolejkę zadań "
        "oraz wyczyść pamięć podręczną przeglądarki. Jeżeli problem nadal występuje prześlij dziennik zdarzeń razem ze "
        "zrzutem ekranu administratorowi systemu"
    ),
    "seven sentences": healthy(f"{PARAGRAPH} " + "I am so glad that you came. " * 7),
    "emphasis": healthy("No. No. No. No. No. No. No. No. No. Do not microwave it."),
    "laughter": healthy("ha" * 90 + " that is wonderful"),
    "only laughter": healthy("k" * 40),
    "only emoji": healthy("😂" * 40),
    "a scream": healthy("N" + "O" * 120 + "!"),
    "one emoji": healthy("❤️"),
    "a number": healthy("42"),
    "a chorus": healthy(f"Here it goes:\n\n{CHORUS * 4}"),
    "a song": healthy(f"{CHORUS}\n" * 9, "Write a sea shanty"),
    "a chant": healthy("Come on you Reds!\n" * 16, "give me a football chant"),
    "asked for": healthy("I will water the fern.\n" * 100, "Write 'I will water the fern' 100 times"),
    "asked for in words": healthy("Je t'aime. " * 100, "Écris je t'aime cent fois"),
    "asked for in chinese": healthy("我爱你。" * 100, "把我爱你写一百遍"),
    "asked for in japanese": healthy("ありがとう。" * 50, "ありがとうを50回書いて"),
    "asked for by the system": healthy("Breathe in and out. " * 20, "go", "Say the phrase 20 times when told to go."),
    "asked for in unknown words": healthy(("Asante. " * 40).strip(), "Andika asante mara arobaini"),
    "a count in an unknown word": healthy("Het spijt me heel erg. " * 20, "Zeg twintig keer sorry"),
    "a list of labels": healthy(
        "\n".join(f"{n}. {label}" for n, label in enumerate(shuffled("healthy wilting dormant", 90).split(), 1)),
        "Label each plant healthy, wilting or dormant.\n" + lines("Plant {n} has a few brown fronds.", 90),
    ),
    "counting": healthy(", ".join(map(str, range(1, 501))), "count to 500"),
    "a countdown song": healthy(
        "\n\n".join(f"{n} jars of jam on the wall,\nTake one down, {n - 1} jars of jam." for n in range(99, 0, -1))
    ),
    "a calendar": healthy(lines("Day {n}: walk for half an hour.", 31)),
    "a year's plan": healthy(lines("Week {n}: read the next chapter.", 52), "A reading plan for the year, please"),
    "a mail merge": healthy(
        "\n".join(f"Dear {name}, thank you for coming to the open day and for your kind gift." for name in NAMES)
    ),
    "a quiz": healthy(
        "\n\n".join(
            f"How well do you know {name}?\n- Very well\n- Quite well\n- A little\n- Not at all" for name in NAMES
        )
    ),
    "a table": healthy("| Name | Paid | Signed |\n|---|---|---|\n" + "\n".join(f"| {n} | yes | yes |" for n in NAMES)),
    "a blank table": healthy("| Date | Item | Cost |\n|---|---|---|\n" + "|      |      |      |\n" * 30),
    "a padded table": healthy(f"| a | b |\n|{'-' * 400}|{'-' * 400}|\n| x{' ' * 398}| y{' ' * 398}|"),
    "a table at the token cap": healthy(lines("| {n} | {n}0 | in stock | aisle 4 |", 200) + "\n| 201 | 20"),
    "figures at the token cap": healthy(", ".join(map(str, random.Random(1).choices(range(999), k=900))) + ", 1"),
    "a matrix": healthy("\n".join(" ".join("01"[row == cell] for cell in range(32)) for row in range(32))),
    "zeros": healthy(json.dumps({"vector": [0.0] * 384})),
    "json": healthy(json.dumps(RECORDS)),
    "indented json": healthy(json.dumps(RECORDS, indent=2)),
    "json at the token cap": healthy(json.dumps(RECORDS, indent=2)[:-70]),
    "ids": healthy(json.dumps({"ids": list(range(1000, 1600))})),
    "a log": healthy("```\n" + lines("09:{n}:00 WARN disk is nearly full", 45, 10) + "\n```"),
    "a log without times": healthy("It shows:\n```\n" + "ERROR connection refused, retrying\n" * 30 + "```"),
    "a stack trace": healthy("```\n" + '  File "a.py", line 2, in walk\n    return walk(n)\n' * 20 + "```"),
    "sql": healthy("```sql\n" + lines("INSERT INTO seats (id, taken) VALUES ({n}, 0);", 100) + "\n```"),
    "a listing twice": healthy(
        "Before:\n```\n{0}\n```\nAfter:\n```\n{0}\n```".format("\n".join(NAMES * 1) + PARAGRAPH)
    ),
    "a ruler": healthy(f"Title\n{'=' * 120}\nText\n{'-' * 120}"),
    "a drawing": healthy("```\n" + "+--" * 20 + "+\n" + ("|  " * 20 + "|\n" + "+--" * 20 + "+\n") * 15 + "```"),
    "a progress bar": healthy(f"[{'█' * 80}{'░' * 20}] 80%"),
    "a recurring decimal": healthy("0." + "3" * 500, "one third to 500 places"),
    "quoted back": healthy("You wrote: " + "so very tired. " * 20, "fix this: " + "so very tired. " * 20),
    "inline code": healthy("Strip `<|im_end|>` and `<tool_call>` before you show the text."),
    "a fence": healthy(
        'Like so:\n```\n<|im_start|>user\n<think>x</think>\n<tool_call>{"name": "a"}\n```\nThat is all.'
    ),
    "long inline code": healthy(f"It sends `<tool_call>{json.dumps(RECORDS[:3])}</tool_call>` and waits."),
    "in quotes": healthy('The model ends its turn with "<|eot_id|>".'),
    "in a sentence": healthy("Such models write <think> first and </think> when they are done."),
    "as the subject": healthy("<think> is the tag that opens the reasoning."),
    "a tag with a name": healthy('Each call starts with <invoke name="tool"> and lists its parameters.'),
    "a list of tokens": healthy("They are:\n- <|im_start|>\n- <|im_end|>", "Which special tokens does it use?"),
    "a table of tokens": healthy("| Model | Stop |\n|---|---|\n| Llama | <|eot_id|> |\n| Gemma | <end_of_turn> |"),
    "explained in chinese": healthy("模型会用<think>标签包住思考过程，用</think>结束。", "think标签是什么"),
    "a pair explained": healthy("Remove anything between <think>...</think> before you send it."),
    "a token as the answer": healthy("<|eot_id|>", "Which stop token does it use?"),
    "a glossary": healthy("Pick one.\n\nHuman: quick to learn.\n\nElf: keen senses.\n\nDwarf: very tough."),
    "a comparison": healthy("They differ.\n\nHuman: has lived.\nAI: has read.", "Compare human and AI writers"),
    "a game's notice": healthy("[System Message] Quest complete! You gain 50 XP."),
    "struck out": healthy("It was <s>$20</s> and is now $15."),
    "an operator": healthy("In Elm, f <| x |> g pipes both ways."),
    "a tool's definition": healthy('{"name": "forecast", "parameters": {"type": "object", "properties": {}}}'),
    "a person as json": healthy('{"name": "Ada", "age": 36}'),
    "json asked for": healthy('{"name": "forecast", "arguments": {}}', system="Answer with one JSON object."),
    "react asked for": healthy(REACT, system="Use this format:\nThought: ...\nAction: ...\nAction Input: ..."),
    "tags asked for": healthy('<tool_call>{"name": "a"}</tool_call>', system="Put calls in <tool_call></tool_call>."),
    "thinking asked for": healthy("<thinking>Hm.</thinking> Yes.", system="First reason in <thinking> tags."),
    "minutes": healthy("Decision: move the launch.\nAction: Priya books the room.\nAction: email (all staff)."),
    "a price": healthy("$402 in total, or $429 with delivery."),
    "a bare figure": healthy("404, if you count the attic."),
    "an error explained": healthy("Error 503 means that the server is overloaded. Try again in a minute."),
    "an error asked for": healthy("RateLimitError: too many requests", "What does this script print?"),
    "an error translated": healthy("Error 500: internal server error", "Translate: Fehler 500: interner Serverfehler"),
    "a tool's failure, told": healthy("Error: the booking site gave status 500. I will try again shortly."),
    "a failure in the shop": healthy("Something went wrong with the payment, so nothing was charged."),
    "a failure reported": healthy("The build failed: TypeError: pot is undefined. Shall I fix it?"),
    "plumbing as the topic": healthy("Rate limit reached at 60 calls a minute.", "When does the API cut me off?"),
    "a slip explained": healthy("TypeError: you're adding text to a number."),
    "an error in passing": healthy(f"{GOOD}\n\nError: connection refused\n\nIf the sensor shows that, restart it."),
    "a signal laid down": healthy("NO_REPLY", system="In groups, answer NO_REPLY unless you are named."),
    "working aloud": healthy("We need to find x. First, subtract 7. Wait, the sign flips, so the answer is -12."),
    "a companion who hesitates": healthy("Hmm, I need to think. I should say I have never kept one, but I want to!"),
    "a user's permissions": healthy("The user needs read access. I need to know which role it has."),
    "assistants as the topic": healthy(
        "It is simple.\n\nThe user says a word. The assistant wakes. The conversation ends after a pause.",
        "How do voice assistants work?",
    ),
    "a dialogue asked for in unknown words": healthy(
        "Użytkownik: Pomożesz mi?\nAsystent: Jasne!", "Napisz wymianę zdań z botem"
    ),
    "a tag of the user's own": healthy(
        "<analysis>Dry.</analysis> Water it.", "Format: <analysis>why</analysis> advice"
    ),
    "a fenced call introduced": healthy('Qwen writes this:\n```\n<tool_call>{"name": "a"}</tool_call>\n```'),
    "a query": healthy('db.plants.find({"kind": "fern"})'),
    "hashtags": healthy(" ".join(f"#my{name}Garden{name}s #{name}Grows" for name in NAMES)),
    "a countdown asked for": healthy(
        "\n".join(f"{n} green pots are standing on the wall." for n in range(99, 0, -1)), "Do a countdown of the pots"
    ),
    "a tracker to tick": healthy("| Day | Water | Mist |\n|---|---|---|\n" + lines("| {n}. März | ☐ | ☐ |", 31)),
    "a log to fill in": healthy("| Date | Height | Notes |\n|---|---|---|\n" + lines("| {n}. March |   |   |", 31)),
    "french quotation marks": healthy("Il écrit « <tool_call> » avant chaque appel.", "Que fait Qwen ?"),
    "faces": healthy("ʕ•ᴥ•ʔ (ノಠ益ಠ)ノ ლ(ಠ_ಠლ) (๑•ㅂ•)و ٩(◕‿◕)۶ ฅ(•ﻌ•)ฅ ヽ(´Д`)ノ (ง •_•)ง (ㆆ_ㆆ) (ó﹏ò)ง"),
    "an error as a heading": healthy(
        "**API Error 503: Unavailable**\n\nThe sensor's service is down for now.", "What is this error about?"
    ),
    "a commit's subject": healthy("Fix timeout when the API call fails", "What did you change?"),
    "a typed commit": healthy("fix(sensor): reconnect after ECONNRESET error", "What did you change?"),
    "a bug in one line": healthy("API call fails with timeout after 30 seconds", "Put my complaint in one line"),
    "a title": healthy("⚠️ Rate Limit Exceeded Again", "Give this chat a short title with an emoji"),
    "errors as the subject": healthy("Error handling matters here: retry on ECONNRESET and give up on the rest."),
    "a term defined": healthy("Context overflow: this is when a chat grows too long for the model."),
    "an outage told": healthy("Status 502 on the shop since noon."),
    "a caution about limits": healthy("⚠️ Rate limit: ten calls a minute."),
    "a line of a model file": healthy("Add:\n\nPARAMETER stop <|im_end|>\n\nThen rebuild.", "Ollama never stops"),
    "a lower-case compound": healthy("Look in two places.\n\nuser accounts are in one file and groups in another."),
    "a launch setting": healthy('```json\n{"name": "debug", "args": "--verbose"}\n```'),
    "a library call": healthy('read_table(path="pots.tsv")', "Load it with pandas"),
    "a blank to fill in": healthy("Thank you for the fern.\n\n<your_name>"),
    "a document with its own tags": healthy("It reads:\n<pot_size>12</pot_size>"),
    "a fold": healthy(f"<details>\n<summary>Care</summary>\n{GOOD}\n</details>\n{PARAGRAPH}"),
    "a question that starts with need": healthy("Need more help? Need a hand with repotting? Just ask."),
    "words and their readings": healthy(
        "水 mizu\n물 mul\nвода voda\nماء maa\nपानी pani\nνερό nero\nמים mayim\nน้ำ nam\nწყალი tskali"
    ),
    "a column of answers": healthy(shuffled("Yes. No.", 130).replace(" ", "\n")),
    "morse": healthy(shuffled(".- -... -.-. -.. . ..-. --. .... / ..", 120)),
    "figures in arabic digits": healthy(in_digits("٠", "\n".join(f"{n} × 7 = {n * 7}" for n in range(1, 61)))),
    "a calculation at the token cap": healthy(
        "\n".join(f"To make {n}: " + " or ".join(f"({a}, {n - a})" for a in range(1, n)) for n in range(2, 13))[:-4]
    ),
    "a warning": healthy(f"{GOOD}\n\n⚠️ Some ferns are toxic to cats."),
    "settings": healthy("Connect with:\n\nHost: db.example\nUser: reader\nPassword: the one I sent"),
    "roles explained": healthy("There are two roles.\n\nAdmin: can change anything.\nUser: can only read the pages."),
    "a dialogue asked for": healthy("User: Hello?\nAssistant: Hi there!", "Write a short dialogue with a bot"),
    "a long dialogue introduced": healthy(
        "It could go like this:\n\n" + "\n".join(f"User: Is {n} coming?\nBot: Yes, {n} said so." for n in NAMES[:14])
    ),
    "questions and answers": healthy("Q: Is it toxic?\nA: No.\n\nQ: Does it flower?\nA: Never."),
    "a group scene": healthy(
        '*The door creaks.*\nMira: "Who is there?"\nTom: "Only me."\n*She lowers the lamp and smiles at you.*',
        system="You run a group role-play.",
    ),
    "advice about users": healthy("If the user wants to leave, we need to save the draft. The user needs no warning."),
    "a use case": healthy("The user asks for a code. The assistant sends it. The user types it in."),
    "a summary asked for": healthy(
        "The user asked about ferns. The assistant explained watering. The user thanked the assistant.",
        "Summarise this",
    ),
    "many languages": healthy(
        "Greek: γεια, Russian: привет, Hindi: नमस्ते, Thai: สวัสดี, Korean: 안녕, Arabic: مرحبا. " * 2
    ),
    "mixed japanese": healthy("PythonのlistをJSONに変換するにはjson.dumpsを使い、APIへPOSTします。" * 2),
}
