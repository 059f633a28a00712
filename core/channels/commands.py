"""`--glossary`, `--settings` and `--project`: showing and changing a channel's document."""

import re
from collections.abc import Callable

from core.base.limits import CAPABILITY_CHARS, TERM_CHARS, InputError
from core.base.words import clip, normalise, visible
from core.cards.parts import Card, Line, bold, section, spans
from core.locales import _, line
from core.parsing.deadlines import deadline_flags, duration
from core.parsing.flags import parse_round_size, parse_threshold
from core.state.channel import MOST_TERMS, Binding, Channel, Defaults, Term
from core.state.options import Options

_MEANS = re.compile(r"[=＝:：]| means ")
_QUOTES = "\"“”' \t"
_SETTING = re.compile(
    r"(?<![a-z])(round[ _-]size|vote|voting|deadline|language|threshold)\b ?[=:]?"
)
_LANGUAGES = {"chinese": "zh", "中文": "zh", "zh-cn": "zh", "english": "en"}


def edit_glossary(channel: Channel, text: str) -> None:
    entries = list(filter(None, map(str.strip, text.splitlines())))
    too_many = InputError(_("A glossary holds at most {limit} entries.", limit=MOST_TERMS))
    if len(entries) > 2 * MOST_TERMS:
        raise too_many
    # A glossary stored with more than the limit can still be mended and shortened.
    room = max(MOST_TERMS, len(channel.glossary))
    for entry in entries:
        verb, _space, phrase = entry.partition(" ")
        if term := _term(entry):
            if len(entry) > TERM_CHARS:
                raise InputError(_("An entry has at most {limit} characters.", limit=TERM_CHARS))
            channel.undefine(term.phrase)
            channel.glossary.append(term)
        elif verb.lower() not in ("remove", "delete", "forget"):
            raise InputError(_("Write an entry as: phrase = meaning | context"))
        elif not channel.undefine(phrase.strip(_QUOTES)):
            phrase = clip(phrase, TERM_CHARS)
            raise InputError(_("“{phrase}” is not in the glossary.", phrase=phrase))
    if len(channel.glossary) > room:
        raise too_many


def _term(entry: str) -> Term | None:
    mark = _MEANS.search(entry, 1)
    if not mark:
        return None
    phrase = entry[: mark.start()].strip(_QUOTES)
    means, _bar, context = map(str.strip, entry[mark.end() :].partition("|"))
    return Term(phrase=phrase, means=means, context=context) if phrase and means else None


def glossary_card(channel: Channel) -> Card:
    terms = [
        spans(bold(term.phrase), f" = {term.means}", term.context and f" ({term.context})")
        for term in channel.glossary
    ]
    how = line("`--glossary phrase = meaning | context` adds; `--glossary remove phrase` removes.")
    return _card(_("Glossary"), terms or [line("No words yet.")], how)


def edit_settings(channel: Channel, text: str) -> None:
    parsers: dict[str, Callable[[str], object]] = {
        "round_size": parse_round_size,
        "vote": _parse_switch,
        "deadline": _parse_length,
        "language": _parse_language,
        "threshold": parse_threshold,
    }
    words = normalise(visible(text))
    if words in ("clear", "reset"):
        channel.defaults = Defaults()
        return
    unknown, *pairs = _SETTING.split(words)
    if unknown.strip("-–— ") or any("=" in given for given in pairs):
        known = ", ".join(parsers).replace("_", "-")
        raise InputError(_("Write name=value. The names are: {known}.", known=known))
    values = {}
    for typed, rest in zip(pairs[::2], pairs[1::2], strict=True):
        name = re.sub("[ -]", "_", typed).replace("voting", "vote")
        given = rest.rstrip("-–—").strip(" ,;\"“”'")
        values[name] = None if given in ("default", "auto") else parsers[name](given)
    channel.defaults = channel.defaults.but(**values)


def settings_card(options: Options) -> Card:
    values = {
        "round-size": options.round_size,
        "vote": "on" if options.vote else "off",
        "deadline": duration(options.deadline),
        "language": options.language or "auto",
        "threshold": options.threshold,
    }
    how = line("Change them like `--settings vote=on deadline=2d`; `--settings reset` clears them.")
    return _card(_("Settings"), [spans(bold(k), f": {v}") for k, v in values.items()], how)


def parse_binding(text: str) -> Binding:
    """`[owner/repo] [description] [capabilities: …]`"""
    text, *stated = re.split(
        r"(?:--|\b)capabilities\s*[:：=]|--capabilities\s", text, maxsplit=1, flags=re.I
    )
    named = re.match(
        r"(?:https?://)?github\.com/\S+|(?:repo:\s*)?[\w.-]+/[\w.-]+(?=\s*$)|repo:\s*\S+",
        text.strip(),
    )
    repository = named[0].removeprefix("repo:").strip() if named else ""
    description = text.strip()[named.end() if named else 0 :]
    if len("".join(stated)) > (limit := CAPABILITY_CHARS):
        raise InputError(_("Capabilities have at most {limit:,} characters.", limit=limit))
    return Binding(
        description=description.strip(), capabilities="".join(stated).strip(), repository=repository
    )


def merged(old: Binding, new: Binding) -> Binding:
    """What is named anew replaces its like; the rest stays."""
    return old.but(**{name: value for name, value in new if value})


def binding_lines(binding: Binding) -> list[str]:
    parts = {
        _("Repository"): binding.repository,
        _("Files"): ", ".join(binding.files),
        _("Description"): binding.description,
        _("Capabilities"): binding.capabilities,
    }
    return [f"{label}: {clip(value, 1_000)}" for label, value in parts.items() if value]


def project_card(channel: Channel) -> Card:
    bound = [spans(entry) for entry in binding_lines(channel.binding)]
    how = line(
        "Bind one with `--project owner/repo`, `--project a description`, or attached files. "
        "Add `capabilities: …` to state what is in scope. `--project clear` unbinds."
    )
    return _card(_("Project"), bound or [line("No project is bound to this channel.")], how)


def _card(title: str, lines: list[Line], how: Line) -> Card:
    return Card(title=title, sections=(section(*lines), section(how, aside=True)))


def _parse_switch(text: str) -> bool:
    if text not in ("on", "off", "yes", "no", "true", "false"):
        raise InputError(_("Write vote=on or vote=off."))
    return text in ("on", "yes", "true")


def _parse_length(text: str) -> float:
    try:
        return deadline_flags(text)["deadline"]
    except InputError:
        raise InputError(
            _("A channel's deadline is written like 90m, 4h or 2 days, and is at most 28 days.")
        ) from None


def _parse_language(text: str) -> str:
    if not re.fullmatch(r"[\w-]{2,20}", text):
        raise InputError(_("Name a language, like language=zh or language=german."))
    return _LANGUAGES.get(text, text)
