"""Parsing people's files in a child process, under a cap on time and memory.

A small file can unpack to gigabytes or keep native code busy for minutes, and only a process can
be stopped from outside.
"""

import base64
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from core.base.limits import InputError
from core.context import documents
from core.context.formats import too_complex
from core.locales import speaking
from core.state.material import Document

SECONDS = 15
"""Of processor time. A busy machine gets four times as long on the clock."""
MEMORY_BYTES = 512 * 2**20

_at_once = threading.BoundedSemaphore(2)


def read_document(name: str, data: bytes, language: str = "en") -> Document:
    if documents.suffix_of(name) not in documents.CONVERTED_SUFFIXES:
        return documents.read_document(name, data)
    return Document.model_validate(_in_child("document", name, data, language))


def read_picture(name: str, data: bytes, language: str = "en") -> tuple[str, bool]:
    """A JPEG in Base64, and whether it is the first frame of several."""
    jpeg, moves = _in_child("picture", name, data, language)
    return jpeg, moves


def _in_child(kind: str, name: str, data: bytes, language: str) -> Any:
    documents.check_size(name, data)
    order = json.dumps([kind, name, language, SECONDS, MEMORY_BYTES]).encode()
    # The child gets no keys, and with -P imports nothing from the folder that the user is in.
    env = {key: os.environ[key] for key in ("HOME", "SYSTEMROOT") if key in os.environ}
    env |= {
        "PYTHONPATH": os.pathsep.join(
            filter(None, (str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")))
        ),
        # Each thread's stack counts against the cap.
        "RAYON_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    try:
        with _at_once:
            child = subprocess.run(
                [sys.executable, "-P", "-m", __name__],
                input=order + b"\n" + data,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=env,
                timeout=4 * SECONDS,
                check=True,
            )
    except subprocess.SubprocessError:
        raise too_complex(name) from None
    answer = json.loads(child.stdout)
    if "refusal" in answer:
        raise InputError(answer["refusal"])
    return answer["result"]


def _parse(kind: str, name: str, data: bytes) -> Any:
    if kind == "document":
        return documents.read_document(name, data).model_dump()
    from core.context.formats.pictures import as_jpeg

    jpeg, moves = as_jpeg(name, data)
    return base64.b64encode(jpeg).decode(), moves


def _serve() -> None:
    kind, name, language, seconds, memory = json.loads(sys.stdin.buffer.readline())
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    with speaking(language):
        try:
            answer = {"result": _parse(kind, name, sys.stdin.buffer.read())}
        except InputError as error:
            answer = {"refusal": str(error)}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    _serve()
