import hashlib


def is_sampled(identity: str, rate: float) -> bool:
    """The same answer every time, and a higher rate picks all that a lower one did."""
    return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:8]) < rate * 2**64
