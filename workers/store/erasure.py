"""Getting deleted sessions out of Redis's append-only file, which keeps every past write."""

from redis import ResponseError

from workers.store import keys
from workers.store.documents import Store

GAP_SECONDS = 600
"""Between rewrites, since each one forks Redis."""


def erase_deleted(store: Store) -> None:
    redis = store.redis
    if not redis.exists(keys.UNREWRITTEN):
        return
    try:
        state = redis.info("persistence")
        # A rewrite that is under way may have begun before the deletion.
        if not state.get("aof_enabled") or state.get("aof_rewrite_in_progress"):
            return
        if redis.set(keys.REWRITTEN, 1, nx=True, ex=GAP_SECONDS):
            redis.delete(keys.UNREWRITTEN)
            redis.bgrewriteaof()
    except ResponseError:
        # Hosted services refuse these commands, and rewrite the file when they see fit.
        return
