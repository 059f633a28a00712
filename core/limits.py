"""The stated limits, and the error for input that cannot be taken."""

TEXT_CHARS = 40_000
ATTACHMENTS = 10
ATTACHMENT_BYTES = 2 * 1024 * 1024
DOCUMENT_CHARS = 400_000
ROUND_SIZE = 10
VOTERS = 1_000


class InputError(Exception):
    """Input that cannot be taken. The message names the cause and is shown to people."""
