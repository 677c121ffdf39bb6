from celery import shared_task

from conversations.services import accounts


@shared_task(name="send_password_reset")
def send_password_reset(user_id: int) -> None:
    """No sweep stands behind this one: a link that came hours late would be no use, and the owner can ask again."""
    accounts.send_reset_link(user_id)
