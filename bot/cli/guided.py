"""`clarify setup` at a terminal: each secret is asked for, checked and saved."""

import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path

import platformdirs
import typer
from pydantic import SecretStr

from bot.cli.common import echo
from bot.cli.doctor import try_model
from workers.base.settings import Settings, load_settings, save_setting

_MODEL_KEYS = {"gemini": "GEMINI_API_KEY", "vertex": "VERTEX_API_KEY", "openai": "OPENAI_API_KEY"}


class Guide:
    """Each secret is saved once it has passed, so stopping half way loses nothing."""

    def __init__(self, file: Path | None, model: str | None) -> None:
        # Not in the working folder, where it could be committed.
        self._file = file or platformdirs.user_config_path("clarify") / "clarify.env"
        self._model, self._sound = model, True
        self._settings = load_settings(self._file if self._file.exists() else None, model)

    def slack(self, url: str | None) -> None:
        from bot.slack import setup

        create, token, transport = setup.steps(self._settings, url)
        echo(f"{create}\n\n{token}")
        self._take("SLACK_BOT_TOKEN", setup.bot_fault)
        echo(f"\n{transport}")
        if url:
            self._take("SLACK_SIGNING_SECRET", setup.signing_secret_fault)
            if self._settings.slack_app_token:
                self._fail("Unset SLACK_APP_TOKEN, which selects Socket Mode.")
        else:
            self._take("SLACK_APP_TOKEN", setup.app_token_fault)

    def discord(self) -> None:
        from bot.discord import setup

        echo(setup.CREATION)
        self._take("DISCORD_TOKEN", setup.token_fault)
        echo(setup.invitation(self._settings))

    def finish(self) -> bool:
        """Take the model's key and say what comes next. False if something is still wrong."""
        name = self._settings.clarify_model
        if self._model:
            self._save("CLARIFY_MODEL", name)
        if key := _MODEL_KEYS.get(name.partition(":")[0]):
            where = " Get one at https://aistudio.google.com/apikey" * (key == "GEMINI_API_KEY")
            echo(f"\nNow the key for {name}; `--model` names another model.{where}")
            self._take(key, self._key_fault)
        if self._file.exists():
            option = f"--env-file {shlex.quote(str(self._file))}"
            echo(f"\nThe settings are in {self._file}. Next, with a channel's link or id:\n")
            echo(f"    clarify doctor {option} --channel CHANNEL\n    clarify run {option}")
        return self._sound

    def _key_fault(self, settings: Settings) -> str:
        error = try_model(settings)
        if error and error.kind in ("bad_key", "setup"):
            return str(error)
        if error:
            # Another key would not mend it.
            self._fail(str(error))
        return ""

    def _take(self, name: str, fault_in: Callable[[Settings], str]) -> None:
        held: SecretStr | None = getattr(self._settings, name.lower())
        label = f"{name} (hidden; Enter {'keeps the present one' if held else 'skips it'})"
        while True:
            typed = typer.prompt(label, default="", show_default=False, hide_input=True)
            # A whole line of a script may have been pasted.
            pasted = re.sub(rf"^(export )?{name}=", "", typed.strip()).strip("'\"“”‘’` ")
            if not re.fullmatch(r"[!-~]*", pasted):
                echo("That has spaces or characters that no key has. Paste it again.")
                continue
            secret = SecretStr(pasted) if pasted else held
            tried = self._settings.model_copy(update={name.lower(): secret})
            if not (fault := fault_in(tried)):
                break
            if not pasted:
                self._fail(fault)
                return
            echo(fault)
        self._settings = tried
        if secret:
            self._save(name, secret.get_secret_value())

    def _save(self, name: str, value: str) -> None:
        save_setting(self._file, name, value)
        echo(f"Saved {name}.")
        if os.environ.get(name, "").strip() not in ("", value):
            self._fail(f"This shell has another {name}, which wins over the file. Unset it.")

    def _fail(self, fault: str) -> None:
        self._sound = False
        echo(fault, err=True)
