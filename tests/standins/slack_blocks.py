"""Block Kit's rules, written apart from the renderer, and a reader for what blocks show."""

import re
from xml.sax.saxutils import unescape

MESSAGE_CHARS = 12_000
_SELECTS = {"static_select", "multi_static_select", "users_select"}
_IN_ACTIONS = {"button", "static_select", "users_select", "overflow", "checkboxes"}
_IN_INPUTS = {"plain_text_input", "file_input", "checkboxes", "radio_buttons", *_SELECTS}
_MOST_OPTIONS = {"overflow": 5, "checkboxes": 10, "radio_buttons": 10}


class BlockKitError(ValueError):
    pass


def check_blocks(blocks, surface="message"):
    _need(isinstance(blocks, list), "blocks must be a list")
    _need(len(blocks) <= (50 if surface == "message" else 100), "too many blocks")
    _unique([block["block_id"] for block in blocks if "block_id" in block], "block_id")
    for block in blocks:
        _check_block(block, surface)
    if surface == "message":
        _need(len(shown(blocks)) <= MESSAGE_CHARS, "msg_blocks_too_long")


def check_view(view):
    check_blocks(view["blocks"], view["type"])
    if view["type"] == "modal":
        for name in ("title", "submit", "close"):
            if name == "title" or name in view:
                _text(view.get(name), 24)
        has_input = any(block["type"] == "input" for block in view["blocks"])
        _need("submit" in view or not has_input, "a modal with inputs needs submit")
    _need(len(view.get("private_metadata", "")) <= 3000, "private_metadata is too long")
    _need(len(view.get("callback_id", "")) <= 255, "callback_id is too long")


def shown(blocks, name_of=str):
    """The words that a reader sees, controls left out."""
    lines = []
    for block in blocks:
        if block["type"] == "rich_text":
            for part in block["elements"]:
                words = (
                    e.get("text") or e.get("fallback") or f"@{name_of(e['user_id'])}"
                    for e in part["elements"]
                )
                lines.append("".join(words))
        elif block["type"] == "context":
            lines += map(_words, block["elements"])
        elif block["type"] == "actions":
            boxes = (each for each in block["elements"] if each["type"] == "checkboxes")
            lines += (
                f"{'☑' if option in each.get('initial_options', ()) else '☐'} "
                + _words(option["text"])
                for each in boxes
                for option in each["options"]
            )
        elif "text" in block and "accessory" not in block:
            lines.append(_words(block["text"]))
    return "\n".join(lines)


def controls(blocks):
    for block in blocks:
        if block["type"] == "actions":
            yield from block["elements"]
        elif "accessory" in block:
            yield block["accessory"]


def notified(message):
    """Everyone whom posting this would ping: ids, or `here`, `channel` and `everyone`."""
    found = re.findall(r"<[@!]([^>|]+)", message.get("text", ""))
    for node in _nodes(message.get("blocks", [])):
        if node.get("type") in {"user", "broadcast", "usergroup"}:
            found.append(node.get("user_id") or node.get("range") or node["usergroup_id"])
        elif node.get("type") == "mrkdwn":
            found += re.findall(r"<[@!](?!date\^)([^>|]+)", node["text"])
            if not node.get("verbatim"):
                found += re.findall(r"@(here|channel|everyone)\b", node["text"])
    return list(dict.fromkeys(found))


def _nodes(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from _nodes(child)


def _words(text):
    if text["type"] == "plain_text":
        return text["text"]
    dated = re.sub(r"<!date\^\d+\^[^|>]+\|([^>]+)>", r"\1", text["text"])
    return unescape(re.sub(r"([`*_~])(.+?)\1", r"\2", dated))


def _check_block(block, surface):
    match block["type"]:
        case "header":
            _text(block.get("text"), 150)
        case "section":
            _text(block.get("text"), 3000, mrkdwn=True)
            if "accessory" in block:
                _check_control(block["accessory"], {"button", *_SELECTS})
        case "context":
            for element in _some(block["elements"], 10, "context elements"):
                _text(element, 3000, mrkdwn=True)
        case "actions":
            for element in _some(block["elements"], 25, "actions"):
                _check_control(element, _IN_ACTIONS)
            _unique([element["action_id"] for element in block["elements"]], "action_id")
        case "rich_text":
            for part in _some(block["elements"], 50, "rich text parts"):
                _check_rich_text(part)
        case "input" if surface == "modal":
            _text(block.get("label"), 2000)
            if "hint" in block:
                _text(block["hint"], 2000)
            _check_control(block["element"], _IN_INPUTS)
        case other:
            _need(other == "divider", f"unsupported block {other}")


def _check_rich_text(part):
    _need(part["type"] in {"rich_text_section", "rich_text_preformatted"}, "unsupported rich text")
    for element in _some(part["elements"], 1000, "rich text elements"):
        keys = {"text": "text", "link": "url", "user": "user_id", "date": "format"}
        required = keys.get(element["type"])
        _need(isinstance(element.get("timestamp", 0), int), "a timestamp must be whole")
        _need(element.get(required), f"an empty {element['type']} in rich text")
        _need(len(element.get("url", "")) <= 3000, "a url is too long")
        _need(set(element.get("style", ())) <= {"bold", "italic", "strike", "code"}, "bad style")


def _check_control(element, allowed):
    kind = element["type"]
    _need(kind in allowed, f"{kind} is not allowed here")
    _some(element["action_id"], 255, "characters of action_id")
    if kind == "button":
        _text(element.get("text"), 75)
        _need(len(element.get("value", "")) <= 2000, "a value is too long")
        _need(element.get("style", "primary") in {"primary", "danger"}, "bad button style")
        _need("disabled" not in element, "buttons cannot be disabled")
    if "placeholder" in element:
        _text(element["placeholder"], 150)
    if kind.endswith("static_select") or kind in _MOST_OPTIONS:
        initial = element.get("initial_options", [element.get("initial_option")])
        _need(initial and all(it in (None, *element["options"]) for it in initial), "bad initial")
        for option in _some(element["options"], _MOST_OPTIONS.get(kind, 100), "options"):
            if "description" in option:
                _text(option["description"], 75)
            _text(option.get("text"), 75)
            _some(option["value"], 150, "characters of an option's value")
    _need(len(element.get("initial_value", "")) <= 3000, "initial_value is too long")
    _need(1 <= element.get("max_files", 1) <= 10, "bad max_files")


def _text(text, most, mrkdwn=False):
    kinds = {"plain_text", "mrkdwn"} if mrkdwn else {"plain_text"}
    _need(text and text["type"] in kinds, "a text object is missing or of the wrong type")
    _some(text["text"], most, "characters of text")


def _some(items, most, what):
    _need(1 <= len(items) <= most, f"{len(items)} {what}; 1 to {most} are allowed")
    return items


def _unique(ids, what):
    _need(len(ids) == len(set(ids)), f"duplicate {what}")
    _need(all(len(one) <= 255 for one in ids), f"{what} is too long")


def _need(holds, fault):
    if not holds:
        raise BlockKitError(fault)
