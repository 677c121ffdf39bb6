"""Cleaning the history that a proxy client sends, so that no removed or sick text reaches the model."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from conversations.models import Message, Outcome, Role
from conversations.queries.history import Recognition, Sent, Stored, ends_in_prefill
from conversations.services.replies import Draft, inspect_with_asides
from guardian import asides, gate, resent, window
from guardian.window import ChatMessage, Turn


class Cleaning:
    """Works out what takes each turn's place. `talk` and `sent` are the same turns, without the system's."""

    def __init__(
        self,
        found: Recognition,
        talk: Sequence[Turn],
        sent: Sequence[Sent],
        *,
        system: str,
        thresholds: gate.Thresholds,
        named: bool,
    ) -> None:
        self._found, self._talk, self._sent = found, talk, sent
        self._system, self._thresholds, self._named = system, thresholds, named
        # By index: the message that the model gets instead, or None for nothing.
        self._changes: dict[int, ChatMessage | None] = dict.fromkeys(found.dropped)
        # By index: the turns that the thread lacks, gated and ready to store.
        self.unseen: dict[int, Draft] = {}

        # The chunks of one reply are judged together: each piece of a loop would match the reply's healthy end.
        for row, indexes in groupby(range(len(sent)), found.sources.get):
            if row:
                self._clean_copy(row, list(indexes))
        prompt = ""
        for index, turn in enumerate(sent[:-1] if ends_in_prefill(sent) else sent):
            prompt = turn.text if turn.role == Role.USER else prompt
            if index not in found.places:
                self._take_in(index, prompt)
            elif found.places[index].tripped and found.places[index].change != Message.Change.RELEASED:
                self._drop_loops(index, asides.loops_in(talk[index].message, prompt, thresholds))

    def applied_to(self, turns: list[Turn]) -> list[Turn]:
        """The client's whole list of turns, cleaned."""
        if not self._changes:
            return turns
        kept = list(self._kept(turns))
        if len(kept) == len(turns) and all(new.calls == old.calls for new, old in zip(kept, turns, strict=True)):
            return kept
        mended = window.mend(kept)
        return window.from_first_user_turn(mended) if self._talk[0].role == Role.USER else mended

    def _kept(self, turns: list[Turn]) -> Iterator[Turn]:
        changes = {id(self._talk[index]): message for index, message in self._changes.items()}
        gap = False
        for turn in turns:
            message = changes.get(id(turn), turn.message)
            if message is not None:
                yield Turn(message, turn.ids, gap)
            gap = message is None

    def _clean_copy(self, row: Stored, indexes: list[int]) -> None:
        # Whatever became of it before, what the user asks now is passed on.
        is_the_question = indexes[-1] == len(self._sent) - 1 and row.role != Role.ASSISTANT
        is_fallback_line = row.outcome == Outcome.FALLBACK and not row.change
        if (row.quarantined or is_fallback_line) and not is_the_question:
            self._changes |= dict.fromkeys(indexes)
        elif row.raw is not None:
            texts = [self._sent[index].text for index in indexes]
            copy = "\n\n".join(map(resent.unnumbered, texts)) if len(texts) > 1 else texts[0]
            text = self._allowed_text(row, copy)
            if text.strip() != copy.strip() and (text or not is_the_question):
                self._changes |= dict.fromkeys(indexes[:-1])
                self._replace_text(indexes[-1], text)

    def _allowed_text(self, row: Stored, copy: str) -> str:
        is_ours = row.thread_id == self._found.thread.pk
        if self._named and is_ours and row.change == Message.Change.EDITED:
            return row.content
        kept = resent.surviving(copy, row.content)
        if kept.strip() != copy.strip() and not row.change and resent.is_rewritten(copy, row.raw or "", row.content):
            # The user has edited or continued a healed reply. Their words are for the gate to judge.
            return gate.inspect(copy, system=self._system, thresholds=self._thresholds).text
        return kept

    def _take_in(self, index: int, prompt: str) -> None:
        turn, message = self._sent[index], self._message(index)
        if message is None or index in self._found.expired:
            return
        thread = self._found.thread
        draft = self.unseen[index] = Draft(
            thread,
            turn.role,
            window.text_of(message) if index in self._changes else turn.text,
            tool_calls=turn.tool_calls,
            tool_call_id=str(message.get("tool_call_id") or ""),
            prompt=prompt,
            system=self._system,
            thresholds=self._thresholds,
            observed=thread.bot.observing and turn.role == Role.ASSISTANT,
            sent=False,
        )
        if turn.role != Role.ASSISTANT:
            return
        if index in self._found.sources or message.get("refusal") or message.get("audio"):
            # The gate or the owner has had their say on this text, or there is none to judge.
            draft.verdict = gate.Verdict(draft.text)
            return
        draft.digest = turn.digest
        verdict, loops = inspect_with_asides(draft, message)
        self._drop_loops(index, loops)
        if verdict.tripped and (verdict.text != turn.text or not loops):
            self._replace_text(index, verdict.text)

    def _message(self, index: int) -> ChatMessage | None:
        return self._changes.get(index, self._talk[index].message)

    def _replace_text(self, index: int, text: str) -> None:
        if message := self._message(index):
            # Reasoning often drafts the very text that was removed. Beside tool calls, providers insist on it.
            message = message if window.calls_of(message) else asides.without_reasoning(message)
            self._replace(index, message | {"content": text})

    def _drop_loops(self, index: int, loops: dict[str, asides.Loop]) -> None:
        if loops and (message := self._message(index)):
            message = asides.without_reasoning(message) if asides.REASONING_LOOP in loops else message
            self._replace(index, asides.without_calls(message) if asides.ARGUMENT_LOOP in loops else message)

    def _replace(self, index: int, message: ChatMessage) -> None:
        says_nothing = not (window.text_of(message).strip() or window.calls_of(message))
        # A call needs its result, even an empty one.
        self._changes[index] = None if says_nothing and message["role"] not in window.RESULT_ROLES else message
