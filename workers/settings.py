"""Settings, from the environment or a named file."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    BaseModel,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from core.limits import InputError

CommaList = Annotated[tuple[str, ...], NoDecode]


class Webhook(BaseModel):
    name: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,29}$")
    description: str
    url: HttpUrl
    secret: SecretStr


class Settings(BaseSettings):
    """Each field is read from the variable of the same name in capitals."""

    model_config = SettingsConfigDict(
        extra="ignore", env_ignore_empty=True, env_file_encoding="utf-8-sig", frozen=True
    )

    clarify_model: str = "gemini:gemini-4-hydrogen"
    clarify_model_timeout: float = Field(90, gt=0)
    clarify_local_timeout: float = Field(300, gt=0)
    clarify_thinking: Literal["off", "minimal", "low", "medium", "high", "xhigh"] = "low"
    clarify_web_search: bool = False
    gemini_api_key: SecretStr | None = None
    google_gemini_base_url: str | None = None
    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None

    redis_url: SecretStr | None = None
    clarify_data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("clarify"))

    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_signing_secret: SecretStr | None = None
    slack_api_url: str = "https://slack.com/api/"
    discord_token: SecretStr | None = None
    discord_api_url: str = "https://discord.com/api/v10"
    clarify_discord_servers: CommaList = ()

    host: str = "127.0.0.1"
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
    clarify_webhooks: tuple[Webhook, ...] = ()
    clarify_mcp_token: SecretStr | None = None
    clarify_mcp_channels: CommaList = ()

    @field_validator(
        "clarify_discord_servers", "clarify_github_repos", "clarify_mcp_channels", mode="before"
    )
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("clarify_model")
    @classmethod
    def _names_a_back_end(cls, value: str) -> str:
        back_end, _, name = value.partition(":")
        if back_end not in {"gemini", "openai", "local", "files"} or not name:
            raise ValueError("write it as gemini:ID, openai:ID or local:HUB_ID_OR_FOLDER")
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
    def small_model(self) -> bool:
        return self.clarify_model.startswith("local:")


def load_settings(env_file: Path | None = None, model: str | None = None) -> Settings:
    """A `.env` in the working folder is never read unasked: it may be another application's."""
    if env_file and not env_file.is_file():
        raise InputError(f"There is no settings file at {env_file}.")
    try:
        if model:
            return Settings(_env_file=env_file, clarify_model=model)
        return Settings(_env_file=env_file)
    except ValidationError as error:
        # The values are left out: they may be secrets.
        faults = (
            f"{'.'.join(map(str, fault['loc'])).upper()}: {fault['msg']}"
            for fault in error.errors()
        )
        raise InputError("Bad settings. " + "; ".join(faults)) from None
    except SettingsError as error:
        raise InputError(f"Bad settings: {error}. It must be JSON.") from None
    except UnicodeDecodeError:
        raise InputError(f"Save {env_file} as UTF-8.") from None
