from conversations.models import Bot


def remove_bot(bot: Bot) -> bool:
    bot.delete()
    return True
