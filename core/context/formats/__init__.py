"""Converters to Markdown. They can be slow on an odd file, so workers run them under a cap."""

from typing import NamedTuple

from core.base import limits
from core.base.limits import InputError
from core.locales import _


class Converted(NamedTuple):
    text: str
    title: str | None = None
    """None leaves it to the text's first heading."""
    warnings: tuple[str, ...] = ()


def damaged(name: str) -> InputError:
    return InputError(
        _("{name} is damaged, or is not what its name says. Save it again.", name=name)
    )


def too_complex(name: str) -> InputError:
    return InputError(
        _("{name} takes too much time or memory to read. Send the part that matters.", name=name)
    )


def unread_pictures(name: str) -> str:
    return _("I did not read the pictures in {name}. Attach any that matter.", name=name)


def too_large(name: str) -> InputError:
    limit = limits.ATTACHMENT_BYTES // 2**20
    return InputError(_("{name} is too large: the limit is {limit} MiB.", name=name, limit=limit))
