"""What either store raises when it cannot be reached or written."""

from redis import RedisError

StoreError = RedisError
