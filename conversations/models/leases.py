from django.db import models


class Leased(models.Model):
    """A row whose work one worker at a time may do. See `services.leases.hold`."""

    lease_holder = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)

    class Meta:
        abstract = True
