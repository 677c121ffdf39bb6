from django.contrib import admin

from . import bots, installation, prices

__all__ = ["bots", "installation", "prices"]

admin.site.index_title = "Settings"
