"""A Form as a Discord modal, which holds five components."""

from collections.abc import Iterator, Sequence
from typing import Any

import discord
from discord import ui

from bot.desk.origin import Box, Form, Part, Picker
from bot.discord.inbound import FILES_FIELD, TEXT_FIELD
from core.base.limits import ATTACHMENTS
from core.cards.parts import spans
from core.locales import _, language_of, speaking
from workers.delivery.discord import limits, markup

_COMPONENTS = 5
_GROUP_ITEMS = 10
_SHORT = 100
"""An option's label, a description or a placeholder."""

Component = ui.Item[Any]


def modal_of(form: Form) -> ui.Modal:
    modal = ui.Modal(title=limits.label(form.title, limits.MODAL_TITLE), custom_id=form.id)
    with speaking(language_of(form.title)):
        for component in _page(form.parts) if form.parts else _one_box(form):
            modal.add_item(component)
    # Stopped, discord.py keeps nothing of it: the id says all, even after a restart.
    modal.stop()
    return modal


def _one_box(form: Form) -> Iterator[Component]:
    if form.about:
        yield _words(form.about)
    fits = limits.size(form.text) <= limits.MODAL_TEXT
    too_long = _("The present text is too long to show. What you write replaces it.")
    box = Box(TEXT_FIELD, form.label, form.text if fits else "", form.example)
    text = _box(box, required=not (form.takes_files or form.optional), long=True)
    yield _labelled(form.label, "" if fits else too_long, text)
    if form.takes_files:
        files: ui.FileUpload[ui.Modal] = ui.FileUpload(
            custom_id=FILES_FIELD, required=False, min_values=0, max_values=ATTACHMENTS
        )
        yield _labelled(_("Files"), "", files)


def _page(parts: Sequence[Part]) -> Iterator[Component]:
    """As many questions as fit. The desk offers the rest, and any box that there is no room for."""
    while len(parts) > 1 and not _fit(parts):
        parts = parts[:-1]
    if whole := _uncut(parts):
        yield _words(whole)
    roomy = sum(bool(part.picker) + bool(part.box) for part in parts) + bool(whole) <= _COMPONENTS
    for part in parts:
        if part.picker:
            yield _labelled(part.title, _question(part), _picker(part.picker))
        if part.box and not part.picker:
            yield _labelled(part.title, _question(part), _box(part.box))
        elif part.box and (roomy or _needs_its_box(part)):
            yield _labelled(part.box.label, "", _box(part.box))


def _fit(parts: Sequence[Part]) -> bool:
    whole = _uncut(parts)
    components = len(parts) + sum(map(_needs_its_box, parts)) + bool(whole)
    return components <= _COMPONENTS and limits.size(_marked_up(whole)) <= limits.MESSAGE_TEXT


def _needs_its_box(part: Part) -> bool:
    """Tick boxes have no "Something else" that would lead to one."""
    return bool(part.box and part.picker and part.picker.most > 1)


def _question(part: Part) -> str:
    hinted = f"{part.text} {part.picker.hint}" if part.picker else part.text
    return hinted if limits.size(hinted) <= _SHORT else part.text


def _uncut(parts: Sequence[Part]) -> str:
    """The questions and options that are too long for their labels."""
    lines = []
    for part in parts:
        items = part.picker.items if part.picker else ()
        cut = [item.label for item in items if limits.size(item.label) > _SHORT]
        if cut or limits.size(part.text) > _SHORT:
            lines += [f"{part.title}: {part.text}", *cut]
    return "\n".join(lines)


def _picker(picker: Picker) -> Component:
    group: ui.RadioGroup[Any] | ui.CheckboxGroup[Any] | ui.Select[Any]
    if len(picker.items) > _GROUP_ITEMS:
        most = min(picker.most, limits.MENU_ITEMS)
        group = ui.Select(custom_id=picker.id, required=False, min_values=0, max_values=most)
    elif picker.most == 1 and len(picker.items) > 1:
        group = ui.RadioGroup(custom_id=picker.id, required=False)
    else:
        group = ui.CheckboxGroup(
            custom_id=picker.id, required=False, min_values=0, max_values=picker.most
        )
    for item in picker.items[: limits.MENU_ITEMS]:
        group.add_option(
            label=limits.label(item.label, _SHORT),
            value=item.value,
            description=_short(item.about),
            default=item.value in picker.picked,
        )
    return group


def _box(box: Box, *, required: bool = False, long: bool = False) -> Component:
    return ui.TextInput(
        custom_id=box.id,
        style=discord.TextStyle.paragraph if long or "\n" in box.text else discord.TextStyle.short,
        default=box.text or None,
        placeholder=_short(box.example),
        required=required,
    )


def _labelled(text: str, about: str, component: Component) -> Component:
    text = limits.label(text, limits.MODAL_LABEL)
    return ui.Label(text=text, description=_short(about), component=component)


def _short(text: str) -> str | None:
    return limits.label(text, _SHORT) if text else None


def _words(text: str) -> Component:
    while limits.size(shown := _marked_up(text)) > limits.MESSAGE_TEXT:
        text = text[: len(text) * 3 // 4] + "…"
    return ui.TextDisplay(shown)


def _marked_up(text: str) -> str:
    return "\n".join(markup.rows(spans(text)))
