from conversations.models import Bot, Source, Thread


def open_thread(bot: Bot, key: str, source: Source, *, user_digest: int | None = None) -> Thread:
    """Find or create a thread, and lock it until the transaction ends. Writers to one thread take turns."""
    defaults = {"source": source, "user_digest": user_digest}
    thread, _ = Thread.objects.select_for_update().get_or_create(bot=bot, key=key, defaults=defaults)
    thread.bot = bot
    return thread


def lock_thread(thread: Thread) -> None:
    """Hold off other writers to this thread until the transaction ends. Raises DoesNotExist if it was erased."""
    if not try_lock_thread(thread):
        raise Thread.DoesNotExist("The thread was erased.")


def try_lock_thread(thread: Thread) -> bool:
    return Thread.objects.select_for_update().filter(pk=thread.pk).exists()
