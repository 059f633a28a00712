"""Discord's size limits, in characters unless they count things."""

MESSAGE_TEXT = 3_900
"""Summed over a message. Discord allows 4,000, and does not say exactly what it counts."""
MESSAGE_COMPONENTS = 40
MESSAGE_FILES = 10
MESSAGE_PINGS = 100
ROW_BUTTONS = 5
BUTTON_LABEL = 80
MENU_ITEMS = 25
MENU_ITEM_LABEL = 100
MENU_PLACEHOLDER = 150
MODAL_TITLE = 45
MODAL_LABEL = 45
MODAL_TEXT = 4_000
THREAD_NAME = 100
NONCE = 25
HISTORY_PAGE = 100


def size(text: str) -> int:
    """The length in UTF-16 units, where an emoji counts twice. No way of counting gives more."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def label(text: str, limit: int) -> str:
    """`text` on one line within `limit`, with any cut marked."""
    text = " ".join(text.split())
    if size(text) > limit:
        text = text[:limit]
        while size(text) >= limit:
            text = text[:-1]
        return text.rstrip() + "…"
    return text or "…"
