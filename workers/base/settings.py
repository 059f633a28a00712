"""Settings, from the environment or a named file."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import platformdirs
from dotenv import set_key
from dotenv.parser import Binding, parse_stream
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from core.base.limits import InputError


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


def on_heroku() -> bool:
    """There the disk is wiped daily, and a public router passes on every request."""
    return "DYNO" in os.environ


class Webhook(BaseModel):
    name: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,29}$")
    description: str
    url: HttpUrl
    secret: SecretStr


class Settings(BaseSettings):
    """Each field is read from the variable of the same name in capitals."""

    model_config = SettingsConfigDict(extra="ignore", env_ignore_empty=True, frozen=True)

    clarify_model: str = "gemini:gemini-4-hydrogen"
    clarify_model_timeout: float = Field(90, gt=0)
    clarify_local_timeout: float = Field(300, gt=0)
    clarify_thinking: Literal["off", "minimal", "low", "medium", "high", "xhigh"] = "low"
    clarify_web_search: bool = False
    gemini_api_key: SecretStr | None = None
    google_gemini_base_url: str | None = None
    vertex_api_key: SecretStr | None = None
    google_cloud_project: str | None = None
    google_cloud_location: str = "global"
    google_application_credentials: str | None = None
    google_vertex_base_url: str | None = None
    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None

    redis_url: SecretStr | None = None
    clarify_redis_verify: bool = True
    clarify_data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("clarify"))

    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_signing_secret: SecretStr | None = None
    slack_api_url: str = "https://slack.com/api/"
    discord_token: SecretStr | None = None
    discord_api_url: str = "https://discord.com/api/v10"
    clarify_discord_servers: CommaList = ()

    host: str = Field(default_factory=lambda: "0.0.0.0" if on_heroku() else "127.0.0.1")
    port: int = Field(3000, ge=0, le=65535)

    clarify_threads: int = Field(32, ge=1, le=512)
    clarify_think_ahead: bool = True
    clarify_sessions_per_hour: int = Field(30, ge=1)
    clarify_daily_calls: int = Field(5000, ge=1)
    clarify_idle_days: float = Field(30, gt=0)
    clarify_threshold: float = Field(0.15, gt=0, lt=1)
    clarify_next_step: str = "/scout {slug}"
    clarify_quickfix_step: str = "/quickfix --context .clarify-{slug}.json"
    clarify_log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    github_token: SecretStr | None = None
    github_api_url: str = "https://api.github.com"
    clarify_github_repos: CommaList = ()
    clarify_guest_channels: CommaList = ()
    clarify_webhooks: tuple[Webhook, ...] = ()
    clarify_mcp_token: SecretStr | None = None
    clarify_mcp_channels: CommaList = ()

    @model_validator(mode="before")
    @classmethod
    def _trimmed(cls, given: dict[str, object]) -> dict[str, object]:
        """Windows' `set`, and a CRLF file that a shell or Docker has read, leave space behind."""
        trimmed = {name: v.strip() if isinstance(v, str) else v for name, v in given.items()}
        return {name: value for name, value in trimmed.items() if value != ""}

    @field_validator("clarify_model")
    @classmethod
    def _names_a_back_end(cls, value: str) -> str:
        back_end, _, name = value.partition(":")
        if back_end not in {"gemini", "vertex", "openai", "local", "files"} or not name:
            raise ValueError(
                "write it as gemini:ID, vertex:ID, openai:ID or local:HUB_ID_OR_FOLDER"
            )
        return value

    @field_validator("clarify_data_dir")
    @classmethod
    def _at_home(cls, value: Path) -> Path:
        """No shell expands the `~` in a settings file."""
        try:
            return value.expanduser()
        except RuntimeError:
            raise ValueError("its ~ names no home folder") from None

    @field_validator("redis_url")
    @classmethod
    def _is_a_redis_url(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not value.get_secret_value().startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("it must start with redis://, rediss:// or unix://")
        try:
            _port = urlsplit(value.get_secret_value()).port if value else None
        except ValueError:
            raise ValueError("its port is no number; percent-encode / # ? in a password") from None
        return value

    @field_validator("clarify_log_level", "clarify_thinking", mode="before")
    @classmethod
    def _in_any_case(cls, value: str, field: ValidationInfo) -> str:
        return value.upper() if field.field_name == "clarify_log_level" else value.lower()

    @property
    def back_end(self) -> str:
        return self.clarify_model.partition(":")[0]

    @property
    def model_name(self) -> str:
        return self.clarify_model.partition(":")[2]

    @property
    def small_model(self) -> bool:
        return self.back_end == "local"


def load_settings(env_file: Path | None = None, model: str | None = None) -> Settings:
    """A `.env` in the working folder is never read unasked: it may be another application's."""
    if env_file and not env_file.is_file():
        raise InputError(f"There is no settings file at {env_file}.")
    try:
        encoding = _checked_encoding(env_file) if env_file else None
        chosen: dict[str, Any] = {"clarify_model": model} if model else {}
        return Settings(_env_file=env_file, _env_file_encoding=encoding, **chosen)
    except ValidationError as error:
        # The values are left out: they may be secrets.
        faults = (
            f"{'.'.join(map(str, fault['loc'])).upper()}: {fault['msg']}"
            for fault in error.errors()
        )
        raise InputError("Bad settings. " + "; ".join(faults)) from None
    except SettingsError as error:
        raise InputError(f"Bad settings: {error}. It must be JSON.") from None
    except UnicodeError:
        raise InputError(f"Save {env_file} as UTF-8.") from None


def save_setting(file: Path, name: str, value: str) -> None:
    """Set one name in a settings file, which only its owner may then read."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o600)
    file.chmod(0o600)
    encoding = _checked_encoding(file)
    # `docker run --env-file` would keep the quotes.
    quotes = "never" if re.fullmatch(r"[\w.:/+=-]+", value) else "always"
    set_key(file, name, value, quote_mode=quotes, encoding=encoding)


def _checked_encoding(file: Path) -> str | None:
    """The file's encoding, once no setting in it would be skipped or misread."""
    import chardet

    encoding = chardet.detect(file.read_bytes())["encoding"]
    with file.open(encoding=encoding) as stream:
        for entry in parse_stream(stream):
            if fault := _fault(entry, encoding or ""):
                text = entry.original.string
                line = entry.original.line + text.removesuffix(text.lstrip()).count("\n")
                raise InputError(f"{file}, line {line}: {fault}.")
    return encoding


def _fault(entry: Binding, encoding: str) -> str:
    """Lines that name none of our settings may be another application's, and are left alone."""
    written = entry.original.string
    if "\0" in written:
        return "this is not text; save the file as UTF-8"
    name, value = (entry.key or "").lower(), entry.value
    if name not in Settings.model_fields or value is None:
        head = written.partition("=")[0].partition("#")[0].lower()
        meant = next((w for w in re.findall(r"\w+", head) if w in Settings.model_fields), "")
        return meant and f"write it as {meant.upper()}=value, and close any quote"
    # A few letters do not tell one code page from another, and a wrong folder looks like a loss.
    if not (value.isascii() or encoding.lower().startswith("utf")):
        return f"{name.upper()} is in an old code page; save the file as UTF-8"
    if value.startswith(tuple("“”‘’„«")):
        return f"{name.upper()} needs straight quotes"
    if name == "clarify_data_dir" and re.search(r"[\x00-\x1f]", value):
        return "a path with backslashes needs single quotes"
    return ""
