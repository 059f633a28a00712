"""A section's controls as Block Kit: a row of buttons that ends with a menu of the lesser ones."""

import hashlib
import json
from collections.abc import Iterator

from core.base.plain import plain
from core.cards.parts import (
    MORE,
    Button,
    Card,
    Control,
    ControlId,
    Menu,
    PersonMenu,
    Section,
)
from workers.delivery.paging import batches
from workers.delivery.slack import limits
from workers.delivery.slack.api import Json


def label(text: str, at_most: int = limits.LABEL_CHARS) -> Json:
    text = " ".join(plain(text).split()) or "…"
    clipped = text if len(text) <= at_most else text[: at_most - 1] + "…"
    return {"type": "plain_text", "text": clipped, "emoji": False}


def digest(content: Json) -> str:
    return hashlib.blake2s(json.dumps(content).encode(), digest_size=6).hexdigest()


def rows(session: str, card: Card, part: Section) -> list[Json]:
    blocks: list[Json] = []
    for element in _all_elements(session, card, part):
        if element["type"] == "multi_static_select":
            # An actions block may not hold a multi-select.
            blocks.append({"type": "section", "text": element["placeholder"], "accessory": element})
        elif blocks and 0 < len(blocks[-1].get("elements", ())) < limits.BUTTONS:
            blocks[-1]["elements"].append(element)
        else:
            blocks.append({"type": "actions", "elements": [element]})
    return [_identified(block) for block in blocks]


def tick_boxes(session: str, card: Card, part: Section) -> Json | None:
    """A tick-list's options and its menu in one, if boxes can show them whole."""
    menu = part.controls[0] if part.controls else None
    fits = all(it.tick_box and len(it.name) <= limits.LABEL_CHARS for it in part.options)
    if not (isinstance(menu, Menu) and fits):
        return None
    if not len(part.options) == len(menu.items) == menu.max_picks <= limits.TICK_BOXES:
        return None
    action = str(ControlId.of(session, card, menu))
    boxes = {"type": "checkboxes", "action_id": action, **_options(menu)}
    return _identified({"type": "actions", "elements": [boxes]})


def _identified(block: Json) -> Json:
    """Slack keeps half-made picks while the id stays, so a new tally does not clear them."""
    return {**block, "block_id": digest(block)}


def _all_elements(session: str, card: Card, part: Section) -> Iterator[Json]:
    for control in part.main:
        action = str(ControlId.of(session, card, control))
        yield from (element | {"action_id": action} for element in _elements(control))
    for index, some in enumerate(batches(part.lesser, limits.OVERFLOW_ITEMS)):
        yield {
            "type": "overflow",
            "action_id": str(ControlId(session, card.key, MORE, str(index))),
            "options": [
                {"text": label(it.label), "value": str(ControlId.of(session, card, it))}
                for it in some
            ],
        }


def _elements(control: Control) -> Iterator[Json]:
    if isinstance(control, Menu):
        for some in batches(control.items, limits.MENU_ITEMS):
            options = _options(control.but(items=tuple(some)))
            menu = {"type": "static_select", "placeholder": label(control.label), **options}
            several = {"type": "multi_static_select", "max_selected_items": control.max_picks}
            yield {**menu, **several} if control.max_picks > 1 else menu
    elif isinstance(control, PersonMenu):
        yield {"type": "users_select", "placeholder": label(control.label)}
    else:
        style = {"style": "primary"} if isinstance(control, Button) and control.primary else {}
        yield {"type": "button", "text": label(control.label), **style}


def _options(menu: Menu) -> Json:
    options = [{"text": label(item.label), "value": item.value} for item in menu.items]
    picked = [option for option, item in zip(options, menu.items, strict=True) if item.picked]
    ticked = {"initial_options": picked} if picked and menu.max_picks > 1 else {}
    return {"options": options, **ticked}
