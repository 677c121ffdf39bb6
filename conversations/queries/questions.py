"""The turn that a reply answers, and the exchanges that it has had."""

from django.db.models import QuerySet

from conversations.models import Exchange, Message, Role, Thread
from conversations.queries.window import next_user_position


def exchanges_of(thread: Thread, turn: Message | None) -> QuerySet[Exchange]:
    return Exchange.objects.filter(user_turn=turn) if turn else thread.exchanges.filter(user_turn=None)


def newest_question(thread: Thread, user_turn: Message | None = None) -> Message | None:
    """The newest user turn, or the given one. In its tool loop, each result begins an exchange of its own."""
    questions = thread.messages.filter(role__in=(Role.USER, Role.TOOL), discarded="")
    if user_turn is None:
        return questions.order_by("-position").first()
    later = questions.filter(position__gt=user_turn.position).order_by("position")
    if end := next_user_position(thread, user_turn):
        later = later.filter(position__lt=end)
    return later.last() or user_turn
