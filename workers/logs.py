"""Logs as JSON lines. They name sessions, and never hold secrets or what people wrote."""

import logging
import traceback
from collections.abc import MutableMapping
from typing import Any


def configure_logs(level: str) -> None:
    import structlog

    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.processors.TimeStamper(fmt="iso"),
                _without_exception_text,
            ],
            processor=structlog.processors.JSONRenderer(),
        )
    )
    # Below WARNING, the libraries log addresses and payloads.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for ours in ("bot", "workers"):
        logging.getLogger(ours).setLevel(level)


def _without_exception_text(
    _logger: Any, _method: str, event: MutableMapping[str, Any]
) -> MutableMapping[str, Any]:
    """An exception's message often quotes its input, so only its type and place are kept."""
    if (caught := event.pop("exc_info", None)) and caught[0]:
        frames = traceback.extract_tb(caught[2])
        event["error"] = caught[0].__name__
        event["stack"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
    return event
