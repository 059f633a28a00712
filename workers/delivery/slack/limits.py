"""Slack's size limits, in characters unless named otherwise."""

MESSAGE_BLOCKS = 50
VIEW_BLOCKS = 100
MESSAGE_CHARS = 8_000
"""With the notification text and the mentions, this stays under an undocumented cap near 13,000."""
NOTIFICATION_BYTES = 3_000
"""`chat.update` refuses a `text` over 4,000, although `chat.postMessage` takes it."""
TEXT_CHARS = 3_000
TEXT_SPANS = 100
HEADER_CHARS = 150
URL_CHARS = 3_000
MENTIONS = 50
"""In one message. Not Slack's limit, but about a phone's screenful."""
CROWD_MENTIONS = 250
"""In each message that pings those who are left over."""
CARD_CHARS = 44_000
"""Our own limit: beyond this a card's longest texts are clipped."""

BUTTONS = 25
LABEL_CHARS = 75
MENU_ITEMS = 100
OVERFLOW_ITEMS = 5
TICK_BOXES = 10

MODAL_TITLE_CHARS = 24
INPUT_LABEL_CHARS = 2_000
INPUT_CHARS = 3_000
