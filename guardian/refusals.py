class Refusal(Exception):
    """Guardian will not do what was asked. The message tells the caller why, and the way out."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code, self.message = status, code, message
