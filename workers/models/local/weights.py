"""A local model's files: downloaded once, and quantised once if they are large."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import platformdirs
from filelock import FileLock

from core.base import refs
from core.locales import _
from workers.models.base import ModelError

BEST = "HuggingFaceTB/SmolLM3-3B"
SMALLEST = "HuggingFaceTB/SmolLM2-360M-Instruct"
BEST_NEEDS_BYTES = 14e9
"""Of memory, most of it only while the weights are quantised."""
TINY_BYTES = 9e8
"""A smaller model has no quality to spare for quantising, and recommends absurd things."""

# -P keeps the engine's folder, with its model.py, off the child's import path.
ENGINE = (sys.executable, "-P", str(Path(__file__).with_name("engine.py")))

# A repository often holds the same weights again, in other formats and in subfolders.
_NEEDED = ["*.safetensors", "*.safetensors.index.json", "*config.json", "tokenizer.*", "*.jinja"]


def suited_to_this_machine() -> str:
    known = hasattr(os, "sysconf")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if known else 0
    return BEST if memory >= BEST_NEEDS_BYTES else SMALLEST


def prepared(name: str) -> Path:
    """The folder that the engine loads. Long steps are announced on standard error."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or name.startswith("."):
            raise ModelError("setup", _("There is no model folder at {path}.", path=folder))
        folder = _downloaded(name)
    files = [file.stat() for file in sorted(folder.glob("*.safetensors"))]
    if any(folder.glob("*.uqff")) or is_tiny(folder):
        return folder
    stamps = (f"{file.st_size} {file.st_mtime_ns}" for file in files)
    key = refs.digest(str(folder.resolve()), version("mistralrs"), *stamps)
    kept = platformdirs.user_cache_path("clarify") / "models" / key
    if not kept.is_dir():
        _quantise(name, folder, kept)
    return kept


def is_tiny(folder: Path) -> bool:
    files = (*folder.glob("*.safetensors"), *folder.glob("*.uqff"))
    return sum(file.stat().st_size for file in files) < TINY_BYTES


def _downloaded(name: str) -> Path:
    # mistralrs has a downloader too, but it ignores the system's certificates.
    from huggingface_hub import logging, snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError
    from huggingface_hub.utils import disable_progress_bars

    logging.set_verbosity_error()
    wanted = {"repo_id": name, "allow_patterns": _NEEDED, "ignore_patterns": ["*/*"]}
    try:
        try:
            return Path(snapshot_download(**wanted, local_files_only=True))
        except LocalEntryNotFoundError:
            with disable_progress_bars():
                files = snapshot_download(**wanted, dry_run=True)
        size = sum(file.file_size or 0 for file in files if file.will_download) / 1e9
        _announce(_("Downloading {model}: {size:.1f} GB, once.", model=name, size=size))
        return Path(snapshot_download(**wanted))
    except Exception as error:  # The hub's errors share no base class.
        message = _(
            "{model} could not be downloaded ({reason}). Check its name, the network and the free "
            "disk space, or name a folder after local:.",
            model=name,
            reason=type(error).__name__,
        )
        raise ModelError("setup", message) from None


def _quantise(name: str, source: Path, kept: Path) -> None:
    """`kept` appears whole or not at all."""
    draft = kept.with_suffix(".draft")
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(kept.with_suffix(".lock")):
            if kept.is_dir():
                return
            _announce(_("Compressing {model} to run faster: a few minutes, once.", model=name))
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            subprocess.run([*ENGINE, source, draft], capture_output=True, check=True)
            draft.rename(kept)
    except (OSError, subprocess.CalledProcessError):
        message = _(
            "{model} could not be compressed into {path}. Check the free memory and disk space, "
            "or set CLARIFY_MODEL=local:{smaller}.",
            model=name,
            path=kept.parent,
            smaller=SMALLEST,
        )
        raise ModelError("setup", message) from None


def _announce(text: str) -> None:
    sys.stderr.write(f"{text}\n")
