"""From a form on a thread's page to the curation that it asks for."""

from django.http import HttpRequest, QueryDict

from conversations.models import Curation, Message, Thread
from conversations.services import curation
from conversations.services.changes import Step
from conversations.views.parameters import actor_of, number_in, selection_in, uuid_in
from guardian.refusals import Refusal


def take_step(request: HttpRequest, thread: Thread, turn: Message | None) -> Step:
    form, actor = request.POST, actor_of(request)
    action = form.get("action", "")
    if action == Curation.Action.UNDO and (step_id := uuid_in(form, "step")):
        return curation.undo(step_id, actor=actor, thread=thread)
    if "selected" in form:
        seen = selection_in(form)
        ids = thread.messages.filter(pk__in=seen).values_list("pk", flat=True)
        return curation.curate_many(ids, action, actor=actor, versions=seen)
    if turn is None:
        raise Refusal(404, "not_found", "This turn is no longer in the thread.")
    if action == "quarantine_after":
        return curation.quarantine_after(turn, actor=actor)
    step = Step(action, actor)
    curation.curate_in(
        step,
        turn.pk,
        keep_chars=number_in(form, "keep_chars"),
        text=_typed_text(form, turn),
        version=number_in(form, "version"),
    )
    return step


def _typed_text(form: QueryDict, turn: Message) -> str | None:
    """Browsers rewrite a text area's line ends. That alone is no edit."""
    if (text := form.get("text")) is None:
        return None
    typed, stored = (words.replace("\r\n", "\n").replace("\r", "\n") for words in (text, turn.content))
    return turn.content if typed == stored else typed
