"""Getting an answer from a provider, whichever of the request's parameters it refuses."""

import re
from typing import Any

from guardian.upstream import Completion, Upstream, UpstreamError, complete
from guardian.upstream.quirks import Quirk, Request

ABOUT_THE_SCHEMA = re.compile(r"response.?format|schema|grammar|structured|guided", re.IGNORECASE)


async def ask(upstream: Upstream, body: dict[str, Any]) -> Completion:
    """Each refusal takes one more parameter away or renames it, so this ends. Raises UpstreamError."""
    # Nobody watches the answer arrive, and some providers take a schema only without streaming.
    quirks = {Quirk.NO_STREAM}
    while True:
        request = Request(body, cap=body["max_tokens"])
        try:
            return await complete(upstream, request.shaped(quirks))
        except UpstreamError as error:
            if quirk := request.quirk_behind(error, quirks):
                quirks.add(quirk)
            elif (refused := _refused_parameter(error)) in body:
                body = {name: value for name, value in body.items() if name != refused}
            else:
                raise


def _refused_parameter(error: UpstreamError) -> str | None:
    said, invalid = f"{error.details.get('param')} {error.message}", error.status in (400, 422)
    if invalid and "temperature" in said.lower():
        return "temperature"
    # Many servers do not say what they dislike, and the schema is the likeliest cause.
    return "response_format" if invalid or (error.status != 429 and ABOUT_THE_SCHEMA.search(said)) else None
