"""The tables of text that only machines should see. To cover another model family, add a row."""

import re

from guardian.gate import scanner
from guardian.gate.tables import Table

_BAR = "[|｜‖](?: ?[|｜‖])?"
_SPACE = r"(?:[a-z]{2,12}:)?"  # an XML namespace, as in <minimax:tool_call>
_VERB = (
    "read|write|list|search|lookup|execute|run|get|web|fetch|send|create|update|ask|attempt|apply|replace"
    "|browser|memory"
)
TOOL_NAME = rf"(?:(?:{_VERB}|mcp)_\w{{1,40}}|[a-z]{{1,20}}_(?:search|lookup|fetch|tool))"
_NAME = r"[\w.-]{1,64}"
CONTEXT_TAGS = (
    r"(?:system[-_](?:reminder|warning|message)|environment_details|total_tokens|task-notification|turn_aborted"
    r"|relevant[-_]memories|memory-context|user_query|ephemeral_message|EPHEMERAL_MESSAGE|系统提[醒示])"
)
_TAG_END = r"(?:>|\s\w+=|\s?\{|\Z)"


TOOL_CALLS = Table(
    {
        "<": (
            # Hermes, Qwen, GLM, MiniMax, Seed, LongCat, Nemotron, Granite
            rf"/?{_SPACE}(?i:(?:longcat_)?tool[_ -]?(?:calls?|use|code|responses?|results?|outputs?)){_TAG_END}",
            rf"/?{_SPACE}function_?(?:calls?|results?|response){_TAG_END}|/?use_mcp_tool>|mcp[:_]{_NAME}[ >]",
            r"/?(?:longcat_)?arg_(?:key|value)>",
            # Qwen-coder and Llama
            rf"(?:function|parameter)={_NAME}|function>\s*<name>|/{_SPACE}parameter>\s*(?:</{_SPACE}(?:function|invoke|parameter)>|\Z)",
            rf"/(?:function|{TOOL_NAME})>\s*\Z|(?<=\n\n<)function\Z",
            # invoke XML
            rf"{_SPACE}(?:invoke|function|tool|call|parameter) name=(?![^<>\n]{{0,80}}/>)|/{_SPACE}invoke>",
            r"tool name=\"\w{1,40}\" (?:command|path|query|url|args|arguments|input)=",
            # DeepSeek, Kimi, Llama, Phi, LFM, Command R, Gemma
            rf"/?\s?{_BAR}\s?DSML\s?{_BAR}",
            rf"{_BAR}\s?/?(?i:tool|function|python_|(?:start|end)_(?:action|tool)|action_|plugin)[\w▁]{{0,30}}\s?[|｜‖]?>",
            r"tool_(?:call|response)\|>|(?:start|end)_function_(?:call|response)>",
            # Agents whose tools are tags of their own
            rf"{TOOL_NAME}(?:>\s*(?:<\w+>|\{{\")| \w{{1,20}}=\")|(?:execute|run)_\w{{1,20}}>\n",
            r"(?:shell|bash|exec|tool|search|action)>\s*(?:<(?:command|query|name)>|\{\")",
            rf"\|open\|>(?:tools|call)|\|\"\|>|call:{_NAME}[{{(]|tool_name>|tools?>\s*\{{|tool>{_NAME}</tool>",
            r"details type=\"(?:tool_calls|code_interpreter)\"",  # Open WebUI
            # gpt-oss harmony
            r"\|channel\|>(?:commentary|analysis) to=|\|(?:call|constrain)\|>",
        ),
        "[": (
            r"/?TOOL_(?:CALLS?|RESULTS?|REQUEST)\]|END_TOOL_REQUEST\]|ARGS\]\{|/?AVAILABLE_TOOLS\]",
            r"(?i:(?:tool|function)[ _](?:calls?|results?|use)(?::| omitted\]| for )|calling (?:tool|function)\b)",
            r"(?i:(?:called|used) tools?:|historical context: a different|[a-z ]{1,24} tool (?:use|calls?)\])",
            r"(?<=[.!] \[)[a-z]{2,20}_\w{2,40}\(\w{1,40}=[^\n]{1,400}\)\]\s*\Z",
            r"tool_code:\w|/?tool_call\]|tool: ?\w{2,40}\]\s*\{",
            r"(?:调用工具|工具调用)[:：\]]|调用 ?[a-z_]{2,40}\]|TOOL\W{1,3}(?=\{)",
        ),
        "to=": (rf"(?:functions|browser|container|web|multi_tool_use)\.(?:{_NAME}(?:[^\n{{`]{{0,60}}\s?\{{)?|\Z)",),
        "commentary to=": ("",),
        "functions.": (rf"{_NAME}:\d{{1,3}}\{{",),
        "&lt;": (rf"/?{_SPACE}(?:tool_call|function_calls|invoke name=[^\n]{{1,80}}?)&gt;",),
        "default_api": (rf"[.:]{_NAME}[({{]",),
        "]<]": (r"minimax\[>\[",),
        "```tool\nTOOL_NAME: ": ("",),  # Continue
        "✿": ("(?:FUNCTION|ARGS|RESULT)✿",),
        "```tool_": (r"(?:code|calls?|use|outputs?)(?:\b|(?=print\())",),
    },
    lines={
        # ReAct
        "Action:|Action*|Thought:|Observation:": (
            rf"(?:A|\*\*?A)ction[:*]{{1,3}} ?`?{_NAME}`?\s+\*{{0,2}}Action[ _]Input\*{{0,2}}:",
            r"Action: [\w ]{1,64}\nAction Input: ?\{",
            r"Action: ?[A-Za-z_]{2,40}\[[^\]\n]{1,200}\]",
            r"Thought:[^\n]{1,400}\n+Action: ?[\w ]{1,40}(?:(?<! )\(|\nAction Input)",
            r"Thought: (?:I now know the final answer|Do I need to use a tool\?)",
            r"Observation: ?[\[{]{1,2}[\"']|Thought:[^\n]{1,400}\n+Final Answer:",
            r"Action:\s*(?:```(?:json)?\s*)?\{\s*\"(?:action|name|tool)\"",
        ),
        "TOOL|FUNCTION": (r"[<\[#=*]{0,4}+(?:END_TOOL|TOOL|FUNCTION)_?(?:CALL|USE|RESULT)[A-Z_]{0,12}(?:[>:\]]|\s\{)",),
        "🔧|🛠|⚙| failed": (
            r"[🔧🛠⚙]\ufe0f? ?(?:[a-z]{2,20}_[a-z_]{2,40}(?:\(|: ?[\"{])"
            r"|(?:Tool|工具) ?#\d+\W+\w+[_\n(]|(?:Calling|Running|Using) tool)",
            r"🛠\ufe0f? (?:Exec|Read|Write|Edit): |⚠️ [🛠📖✍📝]\ufe0f? [^\n]{1,400} failed\b",
            rf"🔧 ?{_NAME}\(\w+=",
        ),
        "\nfunct|\ncall:|\ntool|\nFunction": (
            rf"functions\.{_NAME}(?::\d+|\(\{{)|call:{_NAME}\{{|tool_code\s+(?:print\(|= )|functools\[\{{",
            rf"(?:Tool|Function)(?: [Cc]all| [Nn]ame)?: ?(?![A-Z]{{2}}){_NAME}\(|tool_(?:call|use): ?{_NAME}\(",
        ),
        # A call that is acted out, as the reply's last line
        "calls the |calling the |invokes the |invoking the |调用": (
            r"[*(\[](?i:(?:the assistant |i am |i'm )?(?:now )?(?:call|invok)(?:e?s|ing) the) [\w-]{2,40} tool"
            r"(?: (?:to|and|for|with) [^\n*()\[\]]{1,160}|\.?)[*)\]]\s*\Z",
            r"[（(*](?:正在)?调用[^\n，。]{1,20}工具[^\n（）]{0,60}[）)*]\s*\Z",
        ),
        '"isError"': (r'\A\{\s*"content": ?\[\s*\{\s*"type": ?"text"',),  # an MCP result
        "\ninvoke name=": (r'invoke name="',),
        "\nDSML": (r"DSML ?[|｜]",),
        "\nto=": (r"to=\w{2,64} ?(?:json|code)? ?\{",),
        "\ntoolcall\n|\ntool_call\n": (r"tool_?call\n",),
        ")]": (r"\[[A-Za-z]\w{1,40}\(\w{1,40}=[^\n]{1,400}\)\]\s*\Z",),  # Llama's list of Python calls
        "\nCalling|\nInvoking|\nUsing tool|\nUsing function": (
            r"(?:Calling|Invoking|Using)(?: tool| function)?:? `?\w+_\w+`? with (?:arg|param|input|`?\{)",
        ),
    },
)

TEMPLATE_TOKENS = Table(
    {
        "<": (
            r"/?[|｜]/?[A-Za-z][\w▁: -]{0,40}[|｜]>|\|(?:turn|im_start|im_end)>|turn\|>",
            r"\|?(?:im_|eot_|endof)\w{0,8}\|?\Z|[|｜][\w▁]{2,30}[|｜]?\Z",
            r"[/\[]?(?i:(?:start|begin|end)_?of_?(?:turn|image|text|utterance|sentence|message|response)\]?)>",
            r"/s ?>|s><s>|(?i:[be]os|eo[ahmpt]|pad|unk|sop|sep)>|/?(?:im|turn|)_(?:start|end)>|fim_[a-z]{3,6}>",
            r"/assistant>",
            r"(?:unused|extra_id_|reserved_|SPECIAL_|ctrl|dummy)\d{1,6}>|0x[0-9A-F]{2}>|seed:[be]os>",
            # What agent frameworks put into prompts
            r"</?SYS>>|<<[A-Z][A-Z_]{0,40}(?:INTERNAL|CONTEXT|UNTRUSTED)[A-Z_]{0,40}(?:>>>| id=)",
            rf"/?{CONTEXT_TAGS}>",
        ),
        "[": (
            r"/?INST\]|/?SYSTEM_PROMPT\]|gMASK\]|e~\[|\|(?:endofturn|assistant|user|system)\|\]",
            r"(?:PAD|control_|unused)\d{1,6}\]|(?:EOS|BOS|UNK|end of text)\]|\[reply_?[tR]\w{0,16}(?:[:\]]|\Z)",
            r"END FINAL RESPONSE\]|(?:message|msg|chat)_id: ?[\w-]{1,64}\]|Request interrupted by user",
            # A message's parts, printed instead of joined
            r"""\{'type': '(?:text|thinking|reasoning|tool_use)', |\{"type": ?"output_text",""",
            r"(?i:(?:session |conversation |context ){1,2}(?:summary|compaction)\b|system (?:note|prompt):)",
        ),
        # Role names whose tokens were stripped, and a framework's signals after the text
        "assistant\n\n": (r"(?:(?<=[^\w\s/@#`\"'=:_-]assistant\n\n)|(?<=\n\nassistant\n\n))",),
        "### Instruction:": (r"(?<=\n\n### Instruction:)\s*\Z",),
        "NO_REPLY": (r"(?<=[\n.]NO_REPLY)\s*\Z",),
        "HEARTBEAT_OK": (r"(?<=\nHEARTBEAT_OK)\s*\Z",),
        "&lt;": (r"\|?(?:im_(?:start|end)|endoftext|eot_id)\|",),
        "[[ ## ": (r"\w{1,40} ## \]\]",),  # DSPy
        "Ġ": (r"(?<=[a-z,.]Ġ)\w{1,20}Ġ",),  # a tokenizer's own spelling of spaces
        "assistant to=": (r"\w",),
        "]~": (r"!?b[\[\]]",),  # MiniMax
    },
    lines={
        "runtime context": (r"[A-Z]\w{1,10}+ runtime context for the immediately|\[Runtime Context(?: —|\]\n)",),
        "(untrusted metadata):": (r"[\w ]{0,40}\(untrusted metadata\):",),
        # A client's object, printed instead of its text
        "additional_kwargs=|ChatCompletion|ModelResponse(": (
            r"(?:AIMessage(?:Chunk)?\()?content=['\"][^\n]{0,8000}?['\"],? additional_kwargs=",
            r"(?:ChatCompletion(?:Message|Chunk)?|ModelResponse)\((?:id|content)=",
        ),
    },
)

# A provider's whole response, in place of its text
RAW_RESPONSES = Table(
    {},
    lines={
        "stop_reason|finish_reason|usage\"|usage'": (
            r"""\A[(\[{][^\n]{0,4000}?["'](?:(?:stop|finish)_reason["']:|usage["']: ?\{["'](?:input|prompt))""",
        ),
        '\ndata: {"': (r'\A(?:event: [\w.]{1,60}\n)?data: \{"(?:id|type|choices|object)": ?["\[]',),
    },
)

# Left-overs inside an answer that is otherwise fine, where a cut would do more harm than they do.
BLEMISHES = Table({"†": (r"\w{1,20}】",), "\ue200": (r"\w",), "{{": (r"(?:user|char)\}\}",)})

# A token that may frame a whole answer: before it, or as its very end.
OPENING = re.compile(
    r"""\s*+(?=[<\[atN])(?:
        (?:<\|im_start\|>|<\|start\|>|<start_of_turn>|<\|turn>)(?:assistant|model)(?:<\|im_sep\|>|<\|message\|>)?
        | <\|(?:start_header_id|header_start|start_of_role)\|>assistant<\|\w+\|>
        | (?:assistant)?<\|channel\|>final<\|message\|>
        | <[|｜](?i:assistant|begin[▁_]of[▁_](?:sentence|text|box|solution)|startoftext|start_response|response)[|｜]>
        | \[\[\ ?(?:\w{1,8}:)?reply[_:][\w: ]{0,40}\]\] | \[\[\ \#\#\ (?:answer|response|output)\ \#\#\ \]\]
        | <\|ref\|>\w{1,20}<\|/ref\|><\|det\|>[\[\]\d, ]{1,80}<\|/det\|>
        | <\|open\|>response<\|sep\|> | <answer>(?=<\|)
        | <[be]os> | <s>(?![^\n]{0,60}</s>\s*\S) | \[/INST\] | assistant(?=\n\n) | thought\n(?=[^\n]{1,200}\Z)
        | NO_REPLY(?=\n+\w) | \[Used\ tools:\ [^\n]{0,4000}?\]\](?=\s)
    )\s*""",
    re.VERBOSE,
)
CLOSING = re.compile(
    r"""(?:\s{0,8}(?:
        <[|｜](?i:im_end|eot(?:_id)?|end|return|endoftext|end[▁_]of[▁_]\w{3,12}|end_response|user|eos)[|｜]>
        | <\|(?:eom_id|endofturn|assistant|observation|im_start)\|> | </answer> | <pad> | </?start_of_turn>
        | \[\[\ \#\#\ completed\ \#\#\ \]\] | \ue200[\w\ue202]{1,120}\ue201
        | \[END\ FINAL\ RESPONSE\] | <\|close\|>(?:response|message)<\|sep\|>
        | </s\ ?> | <eos> | <end_of_turn> | <turn\|>
    )){1,8}\s*\Z""",
    re.VERBOSE,
)

# Whatever OPENING, CLOSING or ANSWER_TAG matches holds one of these.
FRAME_LITERALS = scanner.register_all("<", "[", "assistant\n\n", "thought\n", "NO_REPLY", "\ue201")

ANSWER_TAG = re.compile(r"\s*<(answer|final|final_(?:answer|response))>\s*")

_THINK = (
    rf"{_SPACE}(?i:(?:(?:inner|internal|my|ant)_?)?(?:think(?:ing)?|thoughts?|reasoning|reflection|monologue)"
    r"(?:_[a-z]{2,12}){0,2}|scratch_?pad|analysis|(?<!:<)internal|思考)(?::[0-9a-f]{4,32})?"
)
REASONING_OPENS = Table(
    {
        "<": (
            rf"{_THINK}(?:>| \w{{1,20}}=\"[^\"\n]{{0,2000}}+(?:\">|\"?\Z))",
            r"\|channel\|>analysis<\|message\|>|(?:\|channel|channel\|)>thought",
            r"\|(?:begin_of_thought|START_THINKING|think|thinking|thought)\|>",
            r"details type=\"reasoning\"[^<>\n]{0,80}>",
            r"\|open\|>think<\|sep\|>|unused94>|think\Z|\|inner_prefix\|>",
        ),
        "[THINK]": ("",),
        "&lt;think&gt;": ("",),
        "◁think▷": ("",),
    },
    lines={"\nanalysis": (r"\Aanalysis(?=[A-Z])",)},  # harmony, with its tokens stripped
)
REASONING_CLOSES = Table(
    {
        "<": (
            rf"/{_THINK}>|/\|/?think\|>|/[/\w]{{1,8}}think>|\|close\|>think(?:<\|sep\|>|(?=<\|open))",
            r"(?:\|end\|><\|start\|>assistant<)?\|channel\|>final<\|message\|>",
            r"channel\|>(?!thought)|\|(?:end_of_thought|END_THINKING|/think|/thinking|/thought|inner_suffix)\|>|unused95>|/details>",
        ),
        "[/thinking]": ("",),
        "[/THINK]": ("",),
        "[ENDTHINKFLAG]": ("",),
        "[BEGIN FINAL RESPONSE]": ("",),
        "&lt;/think&gt;": ("",),
        "◁/think▷": ("",),
        "assistantfinal": ("",),
    }
)
