"""Every message that the source translates. `python -m tests.core.wording` lists the missing."""

import json
from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

ROOT = Path(__file__).parents[2]
METHODS = [("**.py", "python"), ("**.j2", "jinja2.ext:babel_extract")]


def messages():
    """Each message, with the first file that uses it."""
    found = {}
    for package in ("bot", "core", "workers"):
        for file, _line, message, *_rest in extract_from_dir(
            ROOT / package, METHODS, keywords={"_": None, "line": None}
        ):
            found.setdefault(message, f"{package}/{file}")
    return found


def catalogue(language):
    with (ROOT / "core" / "locales" / f"{language}.po").open("rb") as source:
        return {entry.id: entry.string for entry in read_po(source) if entry.id}


if __name__ == "__main__":
    known = catalogue("zh")
    for message, file in messages().items():
        if not known.get(message):
            print(file, json.dumps(message, ensure_ascii=False))
