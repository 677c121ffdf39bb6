import json
from typing import Any, Self

MESSAGE_CHARS = 2000


class UpstreamError(Exception):
    """The model's server refused, failed or fell silent. `details` is an error object in OpenAI's form."""

    def __init__(
        self,
        status: int,
        message: str,
        retry_after: float | None = None,
        *,
        details: dict[str, Any] | None = None,
        refused: bool = False,
    ) -> None:
        super().__init__(message)
        self.status, self.message, self.retry_after = status, message, retry_after
        self.details = {"type": "upstream_error", "code": "upstream_error"} | (details or {}) | {"message": message}
        # True where the request was turned away or never arrived, so that nothing was generated.
        self.refused = refused

    @classmethod
    def of_response(cls, status: int, text: str, retry_after: str) -> Self:
        try:
            details = _details(json.loads(text))
        except (ValueError, RecursionError):
            details = {}
        message = details.get("message") or f"The model's server answered {status}: {text.strip()}"
        return cls(
            status if status >= 400 else 502,
            str(message)[:MESSAGE_CHARS],
            float(retry_after) if retry_after.isdecimal() else None,
            details=details,
            refused=True,
        )

    @classmethod
    def inside(cls, answer: Any) -> Self:
        """An error that came in a 200."""
        details = _details(answer)
        code = details.get("code")
        message = details.get("message") or "The model's server reported an error in place of a reply."
        status = code if isinstance(code, int) and 400 <= code < 600 else 502
        return cls(status, str(message)[:MESSAGE_CHARS], details=details)


def _details(body: Any) -> dict[str, Any]:
    # Gemini wraps the body in an array, and some servers give a bare string as the error.
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error", body) if isinstance(body, dict) else {}
    return error if isinstance(error, dict) else {"message": error}
