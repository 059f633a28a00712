"""What must not reach a model: files that look secret, and keys pasted into other files."""

import re
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from core.context.passwords import passwords_in

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

REDACTED = "[redacted]"

_SECRET_PATH = re.compile(
    r"""
      (?:^|/) (?: \.?secrets? | \.?credentials | \.ssh | \.aws | \.gnupg | \.kube ) /
    | (?:^|/) (?: \.env | id_(?:rsa|dsa|ecdsa|ed25519) ) [^/]* $
    | (?:^|/) \.? (?: secrets? | credentials? ) (?:\.[^/]*)? $
    | (?:^|/) \. (?: npmrc | pypirc | netrc | pgpass | htpasswd | dockercfg | \w*history ) $
    | (?:^|/) (?: kubeconfig | wp-config\.php | local_settings\.py | auth\.json | \.dev\.vars ) $
    | \.(?: env | pem | key | p8 | p12 | pfx | jks | keystore | kdbx | ppk | gpg | ovpn
          | tfvars | tfstate ) (?:\.(?:json|backup|bak|old|local|txt))? $
    """,
    re.VERBOSE,
)
# In a data file's name these words mean its contents; in `password_reset.py`, only its subject.
_SECRET_WORD = re.compile(
    r"(?<![a-z])(?:secrets?|credentials?|creds|passw(?:or)?ds?|tokens?|adminsdk"
    r"|(?:api|access|private)[-_ ]?keys?|service[-_]?account(?:key)?)(?![a-z])|密码|密钥"
)
_DATA_SUFFIXES = {"", "cfg", "conf", "csv", "ini", "json", "properties", "toml", "txt", "xml"}
_DATA_SUFFIXES |= {"yaml", "yml"}
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----.{0,200}?[A-Za-z0-9+/]{40}", re.DOTALL)
# How a backup, a stored session or channel, and a cached snapshot begin.
_OUR_DATA = re.compile(
    r"""\s*+\{\s*+"(?: clarify_backup" | clarify_snapshot" | version":"[0-9a-f ]++","commits"
    | format_version":\s*+\d++,\s*+"(?: binding" | id":\s*+"[^"]*+",\s*+"place" ) )""",
    re.VERBOSE,
)
_LINE = re.compile(rb"[^\r\n]+")
_LOADING = threading.Lock()


def is_secret(path: str) -> bool:
    """Whether a file's path suggests keys or passwords."""
    path = path.lower().replace("\\", "/")
    name = path.rpartition("/")[2]
    suffix = name.rpartition(".")[2] if "." in name[1:] else ""
    return bool(
        _SECRET_PATH.search(path) or (suffix in _DATA_SUFFIXES and _SECRET_WORD.search(name))
    )


def is_private(text: str) -> bool:
    """Whether a file is withheld whole, under any name: a private key, or Clarify's own data."""
    return bool(_OUR_DATA.match(text) or _PRIVATE_KEY.search(text))


def redact(text: str) -> str:
    """The text without its keys and passwords. Every line keeps its number."""
    if not text:
        return text
    data = text.encode(errors="replace")
    return _blanked(data, [*_keys_in(data), *passwords_in(data)]) or text


def redact_passwords(text: str) -> str:
    """The part of `redact` that needs no scanner, for callers that cannot wait for it to load."""
    data = text.encode(errors="replace")
    return _blanked(data, passwords_in(data)) or text


def _keys_in(data: bytes) -> Iterator[tuple[int, int]]:
    """Scanning is offline: Kingfisher calls a service only from its `Validator`."""
    with _LOADING:
        scanner = _scanner()
    # NULs would make it guess at UTF-16, and give offsets in other bytes than ours.
    for finding in scanner.scan(data.replace(b"\0", b" ")):
        # The others are parts that only help to use a key, such as a host or a user name.
        if finding.visible:
            yield finding.location["start_offset"], finding.location["end_offset"]


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(confidence="low"))


def _blanked(data: bytes, spans: Iterable[tuple[int, int]]) -> str:
    """Empty if there is nothing to blank."""
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    if not merged:
        return ""
    pieces, done = [], 0
    for start, end in merged:
        pieces += [data[done:start], _LINE.sub(REDACTED.encode(), data[start:end])]
        done = end
    return b"".join([*pieces, data[done:]]).decode(errors="ignore")
