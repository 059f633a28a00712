"""A session's `ref` names it everywhere: its platform, workspace and id, joined by colons."""

import hashlib


def join(scope: str, session_id: str) -> str:
    return f"{scope}:{session_id}"


def scope_of(ref: str) -> str:
    return ref.rpartition(":")[0]


def id_of(ref: str) -> str:
    return ref.rpartition(":")[2]


def digest(*parts: str) -> str:
    """An id that is the same whenever its parts are."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]
