"""The stated limits, and the error for input that cannot be taken."""

TEXT_CHARS = 40_000
ATTACHMENTS = 10
ATTACHMENT_BYTES = 20 * 2**20
DOCUMENT_CHARS = 400_000
ROUND_SIZE = 10
VOTERS = 1_000
CAPABILITY_CHARS = 2_000
TERM_CHARS = 300
SMALL_MODEL_CHARS = 1_200
"""How much of a request a `local:` model reads."""


class InputError(Exception):
    """Input that cannot be taken. The message names the cause and is shown to people."""
