"""Twilio's error codes, in words for the owner."""

# These say that the message was turned away unprocessed, and that waiting helps.
TOO_MANY_REQUESTS = 20429
RATE_LIMITS = {TOO_MANY_REQUESTS, 63018}

REASONS = {
    14107: "Twilio's loop guard stopped a rapid exchange between the two numbers.",
    20003: "Twilio refused the account SID or the auth token, or the account is suspended.",
    20429: "Twilio's rate limit was reached.",
    21211: "Twilio does not take the user's number as valid.",
    21610: "The user has opted out of messages from this number.",
    21617: "The message is too long for Twilio.",
    63003: "WhatsApp could not find the user.",
    63007: "The bot's number is not a WhatsApp sender of this Twilio account.",
    63015: "The user has not joined the Twilio sandbox, or has to join it again.",
    63016: "More than 24 hours have passed since the user last wrote, so WhatsApp only takes a template.",
    63018: "WhatsApp's rate limit was reached.",
    63024: "WhatsApp does not take the user's number as valid.",
    63038: "The Twilio account has reached its daily limit of messages.",
}


def code_of(status: int, code: int | None) -> int | None:
    """The code of a refusal. Where Twilio gave none, its SDK repeats the HTTP status."""
    if status == 429 and code not in REASONS:
        return TOO_MANY_REQUESTS
    return None if code == status else code


def explain(code: int | None, detail: str = "") -> str:
    reason = REASONS.get(code or 0) or detail or "Twilio could not deliver it."
    return f"{reason} (Twilio error {code})" if code else reason
