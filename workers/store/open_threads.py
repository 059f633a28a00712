"""Which threads hold an unfinished session."""

from typing import cast

from core.base import refs
from core.base.people import Platform
from workers.store import keys
from workers.store.documents import Store
from workers.store.indexes import thread_of


def open_threads(store: Store, platform: Platform) -> dict[str, str]:
    """Each thread's session, the most recently active first."""
    found = []
    for key in store.find(f"clarify:{platform}:*:channel:*:open"):
        scope = keys.place_of(key).scope
        for session_id in cast(list[bytes], store.redis.zrange(key, 0, -1)):
            session = store.readable(refs.join(scope, session_id.decode()))
            thread = thread_of(session) if session else ""
            if session and thread and store.in_thread(session.place, thread) == session.ref:
                found.append((session.active_at, thread, session.ref))
    return {thread: ref for _at, thread, ref in sorted(found, reverse=True)}
