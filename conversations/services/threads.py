from django.db import IntegrityError, transaction

from conversations.models import Bot, Source, Thread
from conversations.queries.rows import one
from conversations.services.inserting import insert


def open_thread(bot: Bot, key: str, source: Source, *, user_digest: int | None = None) -> Thread:
    """Find or create a thread, and lock it until the transaction ends. Writers to one thread take turns."""
    thread = one(Thread, locked=True, bot_id=bot.pk, key=key)
    if thread is None:
        thread = Thread(bot=bot, key=key, source=source, user_digest=user_digest)
        try:
            with transaction.atomic():
                insert([thread])
        except IntegrityError:
            # Another request has just created it.
            thread = Thread.objects.select_for_update().get(bot=bot, key=key)
    thread.bot = bot
    return thread


def lock_thread(thread: Thread) -> None:
    """Hold off other writers to this thread until the transaction ends. Raises DoesNotExist if it was erased."""
    if not try_lock_thread(thread):
        raise Thread.DoesNotExist("The thread was erased.")


def try_lock_thread(thread: Thread) -> bool:
    return one(Thread, locked=True, id=thread.pk) is not None
