"""Reading and filling in a form of questions, as each platform shows it."""

from dataclasses import dataclass

from tests.peers.slack import SlackPeer


@dataclass
class Field:
    id: str
    kind: str
    label: str
    options: dict
    value: object
    """The text, or the list of picked values."""

    @property
    def name(self):
        """`2` for the options of question 2, and `2:` for its text."""
        return self.id.split(":")[0] + ":" * (not self.options)


def open_form(peer, by="ann"):
    """Takes the form that is open for this person, who may then do other things meanwhile."""
    return (SlackForm if isinstance(peer, SlackPeer) else DiscordForm)(peer, by)


class _Form:
    @property
    def shown(self):
        return {field.name: field.value for field in self.fields}

    def send(self, changes=None):
        """Fields that `changes` does not name go back as they came."""
        values = self.shown | (changes or {})
        assert values.keys() == self.shown.keys(), f"The form has only {list(self.shown)}"
        self._submit([(field, values[field.name]) for field in self.fields])


class SlackForm(_Form):
    def __init__(self, peer, by):
        self._peer, self._user = peer, peer.person(by).id
        self.raw = peer.slack.modals.pop(self._user)
        blocks = self.raw["blocks"]
        self.words = "\n".join((it.get("label") or it["text"])["text"] for it in blocks)
        self.fields = [self._field(block) for block in blocks if "element" in block]

    def _field(self, block):
        element = block["element"]
        options = {it["value"]: it["text"]["text"] for it in element.get("options", ())}
        initial = element.get("initial_options") or [element.get("initial_option")]
        picked = [option["value"] for option in initial if option]
        value = picked if options else element.get("initial_value", "")
        return Field(block["block_id"], element["type"], block["label"]["text"], options, value)

    def _submit(self, filled):
        values = {}
        for field, value in filled:
            state = {"value": value or None}
            if field.kind in ("radio_buttons", "static_select"):
                state = {"selected_option": {"value": value[0]} if value else None}
            elif field.options:
                state = {"selected_options": [{"value": each} for each in value]}
            values[field.id] = {field.id: {"type": field.kind, **state}}
        payload = self._peer.payloads._interaction("view_submission", self._user)
        self._peer.deliver(payload | {"view": self.raw | {"state": {"values": values}}})


class DiscordForm(_Form):
    KINDS = {3: "select", 4: "text", 19: "files", 21: "radio_buttons", 22: "checkboxes"}  # noqa: RUF012

    def __init__(self, peer, by):
        self._peer, self._member = peer, peer.member(by)
        self._shown = peer._forms.pop(self._member.id)
        self.raw = self._shown.modal
        parts = self.raw["components"]
        texts = (it.get(key) for it in parts for key in ("content", "label", "description"))
        self.words = "\n".join(filter(None, texts))
        self.fields = [self._field(part) for part in parts if "component" in part]

    def _field(self, part):
        inner = part["component"]
        options = {it["value"]: it["label"] for it in inner.get("options", ())}
        picked = [it["value"] for it in inner.get("options", ()) if it.get("default")]
        value = picked if options else inner.get("value") or ""
        return Field(inner["custom_id"], self.KINDS[inner["type"]], part["label"], options, value)

    def _submit(self, filled):
        values = {
            field.id: value[0] if field.kind == "radio_buttons" else value
            for field, value in filled
            if value
        }
        values |= {field.id: "" for field, value in filled if value == ""}
        self._peer.do(self._member.submit_modal, self._shown, values)
