"""Guardian: the Django project, and the library that needs no Django."""
