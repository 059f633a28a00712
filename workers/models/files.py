"""Offline answering: a request is written to a file, and its reply is read from one beside it."""

import json
from pathlib import Path

from core.analyses.request import ModelRequest
from core.base.limits import InputError
from core.context.documents import read_text
from core.locales import _
from workers.models import failures
from workers.models.base import Completion, ModelError

_REQUEST = """\
# Instructions

{request.instructions}

# Prompt

{request.prompt}

# Reply

Reply with one JSON object that fits this schema, and nothing else.
Save it beside this file as `{reply}`.

```json
{schema}
```
"""


class FilesModel:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def complete(self, request: ModelRequest) -> Completion:
        if request.web_search:
            raise failures.no_web_search()
        question = self._folder / f"{request.digest}.request.md"
        reply = self._folder / f"{request.digest}.reply.json"
        try:
            if not question.exists():
                self._folder.mkdir(parents=True, exist_ok=True)
                schema = json.dumps(request.reply_schema, ensure_ascii=False, indent=1)
                content = _REQUEST.format(request=request, reply=reply.name, schema=schema)
                question.write_text(content, encoding="utf-8")
            if reply.exists() and (text := _read(reply)):
                return Completion(text)
        except OSError as error:
            message = _(
                "The folder {folder} cannot be used ({reason}). Name another after files:.",
                folder=self._folder,
                reason=error.strerror,
            )
            raise ModelError("setup", message) from None
        message = _(
            "Waiting for a reply. Answer {request}, save the answer as {reply}, and run again.",
            request=question,
            reply=reply.name,
        )
        raise ModelError("pending", message)


def _read(reply: Path) -> str:
    """People's text rather than JSON: copied from a chat window, it comes in a code fence."""
    data = reply.read_bytes()
    try:
        text = read_text(reply.name, data).strip() if data.strip() else ""
    except InputError as error:
        raise ModelError("bad_response", str(error)) from None
    return text.removeprefix("```").removeprefix("json").removesuffix("```").strip()
