"""`clarify run`, and the single roles that it combines."""

from pathlib import Path
from typing import TYPE_CHECKING

from bot.cli.common import EnvFile, ModelName, plain_errors

if TYPE_CHECKING:
    from bot.hosting.server import Role


def run(model: ModelName = None, env_file: EnvFile = None) -> None:
    """Run every configured platform and the workers in one process."""
    _serve("all", env_file, model)


def slack(model: ModelName = None, env_file: EnvFile = None) -> None:
    """Listen to Slack. Needs REDIS_URL and a worker."""
    _serve("slack", env_file, model)


def discord(model: ModelName = None, env_file: EnvFile = None) -> None:
    """Listen to Discord. Needs REDIS_URL and a worker."""
    _serve("discord", env_file, model)


def worker(model: ModelName = None, env_file: EnvFile = None) -> None:
    """Call the model and post the cards. Needs REDIS_URL."""
    _serve("worker", env_file, model)


def _serve(role: "Role", env_file: Path | None, model: str | None) -> None:
    from bot.cli.roles import serve
    from workers.base.settings import load_settings

    with plain_errors():
        serve(load_settings(env_file, model), role)
