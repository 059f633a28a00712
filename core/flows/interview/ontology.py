"""Whether the things that people talk about have stopped changing."""

from collections.abc import Iterable, Sequence

from core.base.words import normalise
from core.state.interview import Drift, Entity


def distinct(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    return tuple({normalise(e.name): e for e in entities if e.name.strip()}.values())


def drift(before: Sequence[Entity] | None, now: Sequence[Entity]) -> Drift:
    """`before` is None in the first round."""
    old_names, names = ({normalise(e.name) for e in group} for group in (before or (), now))
    gone = [old for old in before or () if normalise(old.name) not in names]
    stable, changed, new = [], [], []
    for entity in now:
        if normalise(entity.name) in old_names:
            stable.append(entity.name)
        elif was := next((old for old in gone if _renamed(old, entity)), None):
            gone.remove(was)
            changed.append((was.name, entity.name))
        else:
            new.append(entity.name)
    comparable = before is not None and now
    return Drift(
        stable=tuple(stable),
        changed=tuple(changed),
        new=tuple(new),
        removed=tuple(old.name for old in gone),
        stability=(len(stable) + len(changed)) / (len(now) + len(gone)) if comparable else None,
    )


def _renamed(old: Entity, new: Entity) -> bool:
    fields = set(map(normalise, new.fields))
    return old.type == new.type and 2 * len(fields & set(map(normalise, old.fields))) > len(fields)
