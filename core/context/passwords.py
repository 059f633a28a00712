"""Values that only their place gives away, as in `password = hunter22`.

Kingfisher has no rule for these, and other scanners miss many (docs/context-sources.md). Every
pattern starts at a fixed word and looks a bounded way from it, so that the time is linear.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_NAME_ENDS = (b"pass", b"pwd", b"secret", b"token", b"key", b"credential", b"auth", b"salt")
_NAME_END = re.compile(
    rb"(?: pass(?:word|wd|phrase|code)? | pwd | secret | token | key(?:_base)? | credentials?"
    rb"| auth(?:orization)? | salt ) (?: [_.-]?(?:\d{1,2}|prod|production|live|dev|test|value) )?"
    rb"(?![a-z0-9_])",
    re.VERBOSE,
)
_NAME_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_.-"
_PASSWORD_NAME = re.compile(rb"pass(?:word|wd|phrase|code)|(?:^|[_.-]|db)(?:pass|pwd)$|secret")
# Most keys are a table's or a cache's.
_SECRET_NAME = re.compile(
    rb"(?:api|access|secret|private|sign(?:ing)?|encryption|master|auth|app|license|account"
    rb"|client|hmac|jwt|shared)[_.-]?key|token|authorization"
)
_GIVEN = re.compile(
    rb"""
    (?: (?P<assigned> \\?["'`]?\]? \*{0,2} [ \t]{0,40}
          (?: :[ ]?&?\w{1,12}\??[ ]?= | [ ]string[ ]= | := | => | \?= | :- | ={1,3} | :(?![:+?]) )
          \*{0,2} [ \t]{0,40} (?: \(? \r?\n[ \t]{0,40} (?=["']) )? )
      | (?P<marked> ["']? (?: [ ]value= | \r?\n[ \t]{0,40}value:[ ] ) | ["']?> (?=[^<\s]{1,200}</) )
      | (?P<argument> ["'] (?: ,[ ]? | [)\]][ ](?:or|\|\||\?\?)[ ] ) | \( | [ ](?:\|\||\?\?)[ ] )
        (?=["'])
      | [ \t]{1,8} )
    (?: [bru@]? \\? (?P<quote>["'`]) (?: (?:bearer|basic|token)[ ] )?
        (?P<quoted> (?: (?!(?P=quote)) [^\\\r\n] | \\[^\r\n] ){1,500}+ ) (?: (?P=quote) | (?=\S) )
      | (?: (?:bearer|basic|token)[ ] )? (?P<bare> [^\s"'`<\\]{1,500}+ ) )
    """,
    re.VERBOSE,
)
_ELSEWHERE = {
    b"://": rb"://[^\s:/@]{0,64}+:([^\s/]{1,128})@",
    b"bearer ": rb"bearer ([\w.~+/=-]{12,}+)",
    b"curl": rb" (?:-u|--user)[ =][\"']?[^\s:]{1,64}+:([^\s\"']++)",
    b"mysql": rb"mysql[^\n]{0,100}? -p[\"']?([^\s\"']{4,}+)",
    b" -p": rb"(?:sshpass -p ?|login [^\n]{0,100}?(?<= )-p )[\"']?([^\s\"']++)",
    b"requirepass": rb"requirepass [\"']?([^\s\"']++)",
    b"auth": rb"auth=?\([\"'][^\"'\n]{0,64}+[\"'], ?[\"']([^\"'\n]{1,200}+)",
    b"| password": rb"\| password {1,40}+\| `?(?=[^\s|]{0,64}\d)([^\s|`]{6,200}+)",
    b"identified by": rb"identified by '([^'\n]{1,200}+)",
    b"hooks": rb"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,}+)",
    b"sig=": rb"[?&]sig=([\w%+/=]{20,}+)",
}
# The scanner passes over a key that is cut short or mistyped, though most of it is there.
_ELSEWHERE |= {
    prefix: rb"\b(%b(?![a-z]++-[a-z]++-)[\w-]{16,}+)" % prefix
    for prefix in b"ghp_ gho_ github_pat_ xoxb- xoxp- xapp- sk- sk_live_ whsec_ aiza akia".split()
}
_ELSEWHERE_PATTERNS = {word: re.compile(pattern) for word, pattern in _ELSEWHERE.items()}
_STANDS_FOR_ONE = re.compile(
    rb"\$[{(]|\$[A-Za-z_]+$|\$[A-Z_0-9]+$|\$\w+(?:->|\[)|[{<\[(*]|%[s({]|%\w+%|#\{|@\w+@|!\w+$"
    rb"|\.{0,2}/[a-z]+[/.]|https?://|[\^~>=v]{0,2}\d+\.\d+\.[\dx*]"
)
_WORDS = re.compile(rb"[_.:/-]*+(?:(?:[A-Z]?[a-z]++|[A-Z]++)[_.:/#-]*+)++")
_KIND_OF_KEY = re.compile(rb"[_.:/]|(?i:token|key)$")
_CODE = re.compile(
    rb"[&*!@:]?[A-Za-z_][\w.:?>-]*+[(\[{]|@?[A-Za-z_]++\d?(?:(?:[?&]?\.|::|->)[A-Za-z_$]\w*+)++!?$"
)
_RANDOM = re.compile(rb"(?=\D*+\d)(?=[^a-zA-Z]*+[a-zA-Z])[\w.+/=~-]{16,}+")
_REST = re.compile(rb"[\w.+/=~-]*+")
_LINE_END = re.compile(rb"[ \t]{0,40}(?:[\r\n#]|$)")
_NOT_A_VALUE = re.compile(
    rb"(?i)none|null|nil|true|false|undefined|str(?:ing)?|bytes|text|required|optional|await|self"
    rb"|hashed|number|boolean|lambda|function"
)


def passwords_in(data: bytes) -> Iterator[Span]:
    lower = data.lower()
    for word, pattern in _ELSEWHERE_PATTERNS.items():
        if word in lower:
            for found in pattern.finditer(lower):
                value = data[found.start(1) : found.end(1)]
                if not _STANDS_FOR_ONE.match(value) and not (word == b"bearer " and _wordy(value)):
                    yield found.span(1)
    for word in _NAME_ENDS:
        at = lower.find(word)
        while at >= 0:
            span = _value_after(data, lower, at)
            if span:
                yield span
            at = lower.find(word, span[1] if span else at + 1)


def _value_after(data: bytes, lower: bytes, at: int) -> Span | None:
    if not (end := _NAME_END.match(lower, at)) or not (given := _GIVEN.match(lower, end.end())):
        return None
    before = lower[max(0, at - 60) : at].rpartition(b"\n")[2]
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :] + end[0]
    shouted = data[at : end.end()].isupper()
    password = bool(_PASSWORD_NAME.search(name))
    named = password or _SECRET_NAME.search(name) or (shouted and name.endswith(b"_key"))
    if b"key" in end[0] and not named:
        return None
    start, stop = given.span("quoted" if given["quoted"] else "bare")
    value = data[start:stop]
    if given["bare"]:
        # What follows in an address or a connection string is not the password.
        if lead.endswith((b"?", b"&", b";")):
            value = value.partition(b";" if lead.endswith(b";") else b"&")[0]
        value = value.rstrip(b",;:)]}")
    span = start, start + len(value)
    if len(value) < 4 or _STANDS_FOR_ONE.match(value) or _NOT_A_VALUE.fullmatch(value):
        return None
    if given["bare"] and _CODE.match(value) and not (shouted and given["assigned"] == b"="):
        return None
    stated = given["assigned"] or given["marked"] or name[:2] == b"--" or lead.strip() == b"env"
    if not (stated or given["argument"]):
        # Only a space joins the two, as in any sentence.
        if b" " in value or not (given["quote"] == b"'" or re.search(rb"[a-zA-Z]\d", value)):
            return None
        stated = given["quote"]
    if _RANDOM.fullmatch(value):
        return _to_its_end(data, span)
    if not named or (b":" in value and end[0] == b"key"):  # As in `QUEUE_KEY = "jobs:%s"`.
        return None
    if b" " in value:
        return span if password and value.islower() else None
    if not _wordy(value):
        return _to_its_end(data, span) if password or len(value) >= 8 else None
    # Plain words are a label or a variable, except as a password in a string or in settings.
    if not stated or _letters(value) in _letters(name):
        return None
    if given["quoted"] or given["marked"]:
        return span if password or (len(value) >= 8 and not _KIND_OF_KEY.search(value)) else None
    alone = lead.strip() in (b"", b"-", b"export", b"env") and _LINE_END.match(data, span[1])
    echoes = any(word in value.lower() for word in _NAME_ENDS)
    variable = echoes and not (value.isalpha() and value.islower())
    listed = given["assigned"] == b"=" and (lead.endswith(b";") or name[:2] == b"--" or shouted)
    return span if (listed or (alone and not variable)) and (password or shouted) else None


def _letters(text: bytes) -> bytes:
    return text.lower().translate(None, b"_.-")


def _wordy(value: bytes) -> bool:
    """Made of words, as a name is: `user_token`, `onLogin`. Random letters change case more."""
    humps = len(re.findall(rb"[a-z][A-Z]", value))
    return bool(_WORDS.fullmatch(value)) and (humps < 3 or len(value) > 5 * humps)


def _to_its_end(data: bytes, span: Span) -> Span:
    """A value may run on past what was looked at."""
    rest = _REST.match(data, span[1])
    return span[0], rest.end() if rest else span[1]
