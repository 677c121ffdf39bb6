"""What Guardian changes about Celery. All of it relies on tasks being nudges, which may be repeated or lost."""
