"""A Form as a Slack modal, and what comes back from it."""

import json
from typing import NamedTuple

from bot.desk.origin import Form
from core.base.limits import ATTACHMENTS
from core.locales import _, language_of, speaking
from workers.delivery.slack import limits
from workers.delivery.slack.api import Json
from workers.delivery.slack.private import Recipient
from workers.delivery.slack.render import label

CALLBACK = "clarify_form"


class Filled(NamedTuple):
    form_id: str
    opened_by: Recipient
    text: str
    files: list[Json]


def view(form: Form, opened_by: Recipient) -> Json:
    box: Json = {"type": "plain_text_input", "multiline": True, "focus_on_load": True}
    # An empty box is safer than a cut text, which might be sent as it stands.
    if 0 < len(form.text) <= limits.INPUT_CHARS:
        box["initial_value"] = form.text
    with speaking(language_of(form.title)):
        blocks = [_input("text", form.label, box, optional=form.takes_files)]
        if form.takes_files:
            upload = {"type": "file_input", "max_files": ATTACHMENTS}
            blocks.append(_input("files", _("Files"), upload, optional=True))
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


def filled(submitted: Json) -> Filled:
    form_id, *opened_by = json.loads(submitted["private_metadata"])
    fields = {name: block[name] for name, block in submitted["state"]["values"].items()}
    return Filled(
        form_id,
        Recipient(*opened_by),
        fields["text"].get("value") or "",
        fields.get("files", {}).get("files") or [],
    )


def _input(name: str, caption: str, element: Json, *, optional: bool) -> Json:
    return {
        "type": "input",
        "block_id": name,
        "label": label(caption, limits.INPUT_LABEL_CHARS),
        "element": {**element, "action_id": name},
        "optional": optional,
    }
