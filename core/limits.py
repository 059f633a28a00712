"""The stated limits, and the error for input that cannot be taken."""

TEXT_CHARS = 40_000
ATTACHMENTS = 10
ATTACHMENT_BYTES = 20 * 2**20
DOCUMENT_CHARS = 400_000
ROUND_SIZE = 10
VOTERS = 1_000


class InputError(Exception):
    """Input that cannot be taken. The message names the cause and is shown to people."""


def too_large(name: str) -> InputError:
    """For a file of more than `ATTACHMENT_BYTES`."""
    from core.locales import _  # It loads pydantic, which `clarify --help` does without.

    limit = ATTACHMENT_BYTES // 2**20
    return InputError(_("{name} is too large: the limit is {limit} MiB.", name=name, limit=limit))
