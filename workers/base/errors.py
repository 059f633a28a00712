"""How a call to another service can fail."""


class TryLaterError(Exception):
    """A rate limit, an outage or a lost reply. The call may or may not have taken effect."""

    def __init__(self, reason: str, delay: float = 1) -> None:
        super().__init__(reason)
        self.delay = delay


class UndeliverableError(Exception):
    """Trying again will not help. The message names the cause and the fix."""


class BlockedError(UndeliverableError):
    """Somebody must act first, as on a refused token or a locked thread. Then it will work."""
