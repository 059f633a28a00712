"""Logs as JSON lines. They name sessions, and never hold secrets or what people wrote."""

import logging
import traceback
from collections.abc import Iterator, MutableMapping
from typing import Any

from pydantic import BaseModel, SecretStr

from core.context.secrecy import REDACTED, redact_passwords
from workers.base.settings import Settings


def configure_logs(level: str, settings: Settings | None = None) -> None:
    """A library's warning, or a service's reason for a refusal, may quote a secret of ours."""
    import structlog

    known = sorted(filter(None, _secrets_in(settings)), key=len, reverse=True)

    def without_secrets(
        _logger: Any, _method: str, event: MutableMapping[str, Any]
    ) -> MutableMapping[str, Any]:
        for name, value in event.items():
            if not name.startswith("_") and not isinstance(value, int | float | None):
                text = str(value)
                for secret in known:
                    text = text.replace(secret, REDACTED)
                if (text := redact_passwords(text)) != str(value):
                    event[name] = text
        return event

    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.processors.TimeStamper(fmt="iso"),
                _without_exception_text,
                without_secrets,
            ],
            processor=structlog.processors.JSONRenderer(),
        )
    )
    # Below WARNING, the libraries log addresses and payloads.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for ours in ("bot", "workers"):
        logging.getLogger(ours).setLevel(level)


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | tuple):
        for each in value:  # A model gives its fields as pairs.
            yield from _secrets_in(each)


def _without_exception_text(
    _logger: Any, _method: str, event: MutableMapping[str, Any]
) -> MutableMapping[str, Any]:
    """An exception's message often quotes its input, so only its type and place are kept."""
    if (caught := event.pop("exc_info", None)) and caught[0]:
        frames = traceback.extract_tb(caught[2])
        event["error"] = caught[0].__name__
        event["stack"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
    return event
