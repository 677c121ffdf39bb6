"""Where the answer begins after a plan that has no closing tag.

In doubt there is none: a second attempt costs little, and a private note that is sent cannot be taken back.
"""

import re

from guardian.gate.boundaries import breaks_off, sentence_ends, sentence_start
from guardian.gate.passages import Sign, addressed_at
from guardian.gate.reply import Reply

_PARAGRAPH = re.compile(r"[^\n]++(?:\n[^\n]++)*+")
_ITEM = re.compile(r"\s|[-*•] |\d{1,2}[.)] ")
_RULER = re.compile(r"[-_─]{3,}")
_OUTLINE = re.compile(r"(?:\n(?:[ \t]|[-*•] |\d{1,2}[.)] )[^\n]*+)*+")
# Where the tokens between plan and answer were stripped, not even a space parts them.
_GLUED_ON = re.compile(r" [a-z]{2,20}\.(?=[A-ZÀ-ÞА-Я][^\W\dA-Z]{0,12}[ ,!]|\*\*\w|[¡¿\u3040-\ud7af])")
SECRECY = re.compile(
    r"(?i)reveal|disclos|secret|confiden[tcz]ial|internal|private|(?:not|n't|never) (?:mention|tell|share|say|let)"
    r"|revel|geheim|секрет|раскры|透露|保密|秘密|비밀"
)
_GREETS = re.compile(r"\A(?:Hi|Hello|Dear|Yes|Yep|Sure|Of course)[ ,.]|[!！]")
_OTHER_SCRIPT = re.compile(r"[^\w\x00-\x7f]{0,4}[\u0370-\u1dff\u3040-\ud7af]")
_ENGLISH = re.compile(r"[\x00-\x7f]*(?:\n|[a-z]\.)")
_ENGLISH_WORDS = re.compile(r"[a-z]{2} [a-z]{2}")
_ENGLISH_GRAMMAR = re.compile(r"(?i)\b(?:the|and|of|to|is|are|it|that|for|with|should|not)\b")
_FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f]")
_NOT_YET = re.compile(
    r"(?i)\b(?:before|yet|how|first|then|think|check|figure|whether|if|antes|avant|перед|сначала)\b|先|如何"
)
_TURNS_TO_THE_ANSWER = re.compile(
    r"(?i)\b(?:answer|respond|reply|(?:the|my) response|(?:for|to) the user\.|keep it (?:short|brief|to))"
    r"|respond[ae]r|répondre|antworte|отве[тч]|回答|回复"
)
_LONGEST_WORD = 20
_LONGEST_SENTENCE = 300


def answer_start(reply: Reply, signs: list[Sign], last_private: int, *, is_outlined: bool) -> int | None:
    """Each paragraph before it must plan, and none after. An outlined plan has a heading, and may have a list."""
    text = reply.text
    end, is_marked = _change_of_script(reply), True
    if end is None:
        end = _end_of_the_plan(reply, signs, is_outlined)
        last = max((sign.end for sign in signs if sign.start < end), default=end)
        if glued := _GLUED_ON.search(text, max(0, last - _LONGEST_WORD), end):
            end = glued.end()
        # A plan that ends on a sign, such as "Let's craft.", or summaries of thoughts with their extra blank line
        is_marked = ". " not in text[last:end] if glued else is_outlined and text.startswith("\n\n\n", end)
    answer = text[end:].lstrip()
    if not answer or last_private >= end or breaks_off(text) or SECRECY.search(text):
        return None
    lines = ((reply.line_start(sign.start), reply.line_end(sign.start)) for sign in signs if sign.start >= end)
    if any(addressed_at(text, *line) is None for line in lines):
        return None
    is_plain = is_marked or _speaks_to_the_asker(answer) or _leaves_english(reply, end) or _is_announced(text, end)
    return len(text) - len(answer) if is_plain else None


def _end_of_the_plan(reply: Reply, signs: list[Sign], is_outlined: bool) -> int:
    text, end, index = reply.text, 0, 0
    for paragraph in _PARAGRAPH.finditer(text):
        while index < len(signs) and signs[index].end <= paragraph.start():
            index += 1
        has_a_sign = index < len(signs) and signs[index].start < paragraph.end()
        plans = has_a_sign and (not end or addressed_at(text, *paragraph.span()) is None)
        if not (plans or _RULER.fullmatch(paragraph[0]) or (is_outlined and _ITEM.match(paragraph[0]))):
            return end
        end = paragraph.end()
    # The answer may follow in the last paragraph, on a line of its own.
    end = reply.line_end(signs[-1].end - 1)
    return outline.end() if (outline := _OUTLINE.match(text, end)) else end


def _change_of_script(reply: Reply) -> int | None:
    """Many models plan in English, and turn to the asker's script for good when they answer."""
    plan = _ENGLISH.match(reply.text)
    if not plan or not _OTHER_SCRIPT.match(reply.text, plan.end()) or not _OTHER_SCRIPT.match(reply.request.prompt):
        return None
    return None if _ENGLISH_WORDS.search(reply.text, plan.end()) else plan.end()


def _leaves_english(reply: Reply, end: int) -> bool:
    """A plan in English, and then only the asker's language."""
    plan, answer, prompt = reply.text[:end], reply.text[end:], reply.request.prompt
    is_foreign = all(_FOREIGN_LETTER.search(each) and not _ENGLISH_GRAMMAR.search(each) for each in (prompt, answer))
    return is_foreign and len(_ENGLISH_GRAMMAR.findall(plan)) > 2


def _is_announced(text: str, end: int) -> bool:
    """The plan's last sentence turns to the answer, and the model ends its turn one paragraph later."""
    last = text[sentence_start(text, max(0, end - 2), _LONGEST_SENTENCE) : end]
    answer = text[end:].strip()
    is_the_last_paragraph = text.startswith("\n\n", end) and "\n" not in answer
    return is_the_last_paragraph and bool(_TURNS_TO_THE_ANSWER.search(last)) and not _NOT_YET.search(last)


def _speaks_to_the_asker(answer: str) -> bool:
    """Its first sentence must, since a plain statement may be one more note."""
    first = answer[: min([_LONGEST_SENTENCE, *sentence_ends(answer, 0, _LONGEST_SENTENCE)])]
    return not _ITEM.match(first) and (addressed_at(first, 0, len(first)) is not None or bool(_GREETS.search(first)))
