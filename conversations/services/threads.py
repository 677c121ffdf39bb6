from conversations.models import Bot, Source, Thread


def open_thread(bot: Bot, key: str, source: Source) -> Thread:
    """Find or create a thread, and lock it until the transaction ends. Writers to one thread take turns."""
    thread, _ = Thread.objects.select_for_update().get_or_create(bot=bot, key=key, defaults={"source": source})
    thread.bot = bot
    return thread


def lock_thread(thread: Thread) -> None:
    """Hold off other writers to this thread until the transaction ends. Raises DoesNotExist if it was erased."""
    Thread.objects.select_for_update().values_list("pk").get(pk=thread.pk)
