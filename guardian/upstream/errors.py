import json
from typing import Any, Self

MESSAGE_CHARS = 2000
# Local servers take any word as a key, such as "ollama", which may well occur in a message.
SECRET_KEY_CHARS = 8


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
        except ValueError, RecursionError:
            details = {}
        message = details.get("message") or f"The model's server answered {status}: {text.strip()}"
        return cls(
            status if status >= 400 else 502,
            str(message),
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
        return cls(status, str(message), details=details)

    def fit_to_show(self, key: str) -> UpstreamError:
        """Shortened, and without the key, which some servers quote when they reject it."""
        details = _without(key, self.details) if len(key) >= SECRET_KEY_CHARS else self.details
        message = details["message"][:MESSAGE_CHARS]
        return UpstreamError(self.status, message, self.retry_after, details=details, refused=self.refused)


def _without(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without(key, item) for name, item in value.items()}
    if isinstance(value, list):
        return [_without(key, item) for item in value]
    return value.replace(key, "[key]") if isinstance(value, str) else value


def _details(body: Any) -> dict[str, Any]:
    # Gemini wraps the body in an array, and some servers give a bare string as the error.
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error", body) if isinstance(body, dict) else {}
    return error if isinstance(error, dict) else {"message": error}
