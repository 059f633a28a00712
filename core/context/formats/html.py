"""Web pages, as wikis and editors export them."""

import re
from html import escape
from html.parser import HTMLParser

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

from core.context.formats import Converted, unread_pictures

_VOID = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
_ENDS = {"p": {"p"}, "li": {"li"}, "td": {"td", "th"}, "tr": {"td", "th", "tr"}}
"""What each tag closes, where a page leaves end tags out."""


class _Strikes(HTMLParser):
    """Google Docs and Confluence strike text out with a style; the converter knows only tags."""

    def __init__(self, page: str) -> None:
        super().__init__()
        rules = re.finditer(r"\.([\w-]{1,64})\s{0,8}\{([^{}]*)", page)
        self._classes = {rule[1] for rule in rules if "line-through" in rule[2]}
        self._open: list[str] = []
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.pieces.append(self.get_starttag_text() or "")
        while self._open and self._open[-1] in _ENDS.get(tag, ()):
            self._open.pop()
        given = {key: value or "" for key, value in attrs}
        styled = "line-through" in given.get("style", "")
        struck = styled or self._classes.intersection(given.get("class", "").split())
        if tag not in _VOID and (struck or self._open):
            self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append(f"</{tag}>")
        while self._open and tag not in _VOID and self._open.pop() != tag:
            pass

    def handle_data(self, data: str) -> None:
        text = escape(data, quote=False)
        self.pieces.append(f"<s>{text}</s>" if self._open and text.strip() else text)


def read_html(name: str, page: str) -> Converted:
    options = ConversionOptions(
        extract_metadata=False,
        skip_images=True,
        compact_tables=True,
        # Some sites wrap the whole page in a form.
        preprocessing=PreprocessingOptions(remove_forms=False),
    )
    if "line-through" in page:
        strikes = _Strikes(page)
        strikes.feed(page)
        strikes.close()
        page = "".join(strikes.pieces)
    text = convert(page, options).content or ""
    return Converted(text, warnings=(unread_pictures(name),) if "<img" in page.lower() else ())
