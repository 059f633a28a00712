"""A Form as a Slack modal, and what comes back from it."""

import json
from collections.abc import Iterator

from bot.desk.origin import Box, Form, Item, Message, Part, Picker
from bot.slack.inbound import picked
from core.base.limits import ATTACHMENTS
from core.locales import _, language_of, speaking
from workers.delivery.slack import limits
from workers.delivery.slack.api import Json
from workers.delivery.slack.private import Recipient
from workers.delivery.slack.render import label

CALLBACK = "clarify_form"

_GROUP_ITEMS = 10
_PLACEHOLDER_CHARS = 150


def view(form: Form, opened_by: Recipient) -> Json:
    with speaking(language_of(form.title)):
        blocks = [block for part in form.parts for block in _part(part)] or list(_one_box(form))
        return {
            "type": "modal",
            "callback_id": CALLBACK,
            # A submission does not say where its modal was opened.
            "private_metadata": json.dumps([form.id, *opened_by]),
            "title": label(form.title, limits.MODAL_TITLE_CHARS),
            "submit": label(_("Send")),
            "close": label(_("Cancel")),
            "blocks": blocks,
        }


def filled(submitted: Json) -> tuple[str, Recipient, Message, list[Json]]:
    """The form's id, who opened it and where, what they wrote, and their files."""
    form_id, *opened_by = json.loads(submitted["private_metadata"])
    states = {name: block[name] for name, block in submitted["state"]["values"].items()}
    text = states.pop("text", {}).get("value") or ""
    files = states.pop("files", {}).get("files") or []
    fields = {
        name: [state["value"]] if state.get("value") else picked(state)[0]
        for name, state in states.items()
    }
    return (
        form_id,
        Recipient(*opened_by),
        Message(text.strip(), addressed=True, fields=fields),
        files,
    )


def _one_box(form: Form) -> Iterator[Json]:
    if form.about:
        yield _words(form.about)
    box = _box(Box("text", form.label, form.text, form.example))
    box |= {"multiline": True, "focus_on_load": True}
    yield _input("text", form.label, box, optional=form.takes_files or form.optional)
    if form.takes_files:
        yield _input("files", _("Files"), {"type": "file_input", "max_files": ATTACHMENTS})


def _part(part: Part) -> Iterator[Json]:
    question = f"{part.title}: {part.text}"
    if picker := part.picker:
        hint = {"hint": label(picker.hint, limits.INPUT_LABEL_CHARS)} if picker.hint else {}
        yield _input(picker.id, question, _picker(picker)) | hint
        if cut := [it.label for it in picker.items if len(it.label) > limits.LABEL_CHARS]:
            yield _words("\n".join(cut))
    if box := part.box:
        yield _input(box.id, box.label if picker else question, _box(box))


def _picker(picker: Picker) -> Json:
    options = {item.value: _option(item) for item in picker.items}
    chosen = [options[value] for value in picker.picked]
    element: Json = {"options": list(options.values())}
    few = len(options) <= _GROUP_ITEMS
    if picker.most == 1:
        element["type"] = "radio_buttons" if few else "static_select"
        return element | ({"initial_option": chosen[0]} if chosen else {})
    if few and picker.most == len(options):
        element["type"] = "checkboxes"
    else:
        # Tick boxes cannot be limited to a number.
        element |= {"type": "multi_static_select", "max_selected_items": picker.most}
    return element | ({"initial_options": chosen} if chosen else {})


def _option(item: Item) -> Json:
    about = {"description": label(item.about)} if item.about else {}
    return {"text": label(item.label), "value": item.value, **about}


def _box(box: Box) -> Json:
    element: Json = {"type": "plain_text_input", "multiline": "\n" in box.text}
    # An empty box is safer than a cut text, which might be sent as it stands.
    if 0 < len(box.text) <= limits.INPUT_CHARS:
        element["initial_value"] = box.text
    if box.example:
        element["placeholder"] = label(box.example, _PLACEHOLDER_CHARS)
    return element


def _words(text: str) -> Json:
    lines = (label(line, limits.TEXT_CHARS)["text"] for line in text.splitlines() if line.strip())
    shown = "\n".join(lines)[: limits.TEXT_CHARS]
    return {"type": "section", "text": {"type": "plain_text", "text": shown, "emoji": False}}


def _input(name: str, caption: str, element: Json, *, optional: bool = True) -> Json:
    return {
        "type": "input",
        "block_id": name,
        "label": label(caption, limits.INPUT_LABEL_CHARS),
        "element": {**element, "action_id": name},
        "optional": optional,
    }
