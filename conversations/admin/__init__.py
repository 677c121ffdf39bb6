from django.contrib import admin

from . import bots, installation, prices, team

__all__ = ["bots", "installation", "prices", "team"]

admin.site.index_title = "Settings"
