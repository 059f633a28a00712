"""The two base classes of everything that is stored."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """State that a step changes."""

    model_config = ConfigDict(defer_build=True)


class Value(BaseModel):
    """Never changed once made, so copies of a session can share it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self
