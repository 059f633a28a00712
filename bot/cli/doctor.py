"""Whether an installation is sound, and how to mend what is not."""

import tempfile
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from packaging.version import Version
from pydantic import ValidationError

from bot.mcp.reach import Reach
from core.analyses.base import Analysis, schema_of, tagged
from core.analyses.briefing import Briefing
from core.analyses.gate import Gate
from core.analyses.spec import WriteSpec
from core.analyses.written import Written
from core.base.limits import InputError
from workers.base.settings import Settings, on_heroku
from workers.models.base import ModelError
from workers.models.factory import open_model
from workers.models.local.forms import small_form
from workers.models.local.forms.form import SmallForm, UnfitError
from workers.store.connect import NO_DISK, SHARED_CONNECTIONS, describe

OLDEST_REDIS = Version("6.2")
"""The first with `ZADD LT`."""
REDIS_TIMEOUT = 5
NEARLY_FULL = 0.9
TRIAL = "Let admins export the audit log."
FILLER = "The shop keeps a log of what each admin does. " * 400
"""With the instructions, more than the 4,096 tokens that Ollama reads by default."""


class Finding(NamedTuple):
    level: Literal["ok", "note", "FAIL"]
    subject: str
    advice: str = ""


def examine(settings: Settings) -> Iterator[Finding]:
    yield from _redis(settings) if settings.redis_url else _embedded(settings)
    yield check(f"Model {settings.clarify_model}", str(try_model(settings) or ""))
    yield from _platforms(settings)
    if settings.clarify_mcp_channels or settings.clarify_mcp_token:
        yield _mcp(settings)


def check(subject: str, fault: str) -> Finding:
    return Finding("FAIL" if fault else "ok", subject, fault)


def _require(subject: str, holds: bool, fix: str) -> Finding:
    return check(subject, "" if holds else fix)


def _embedded(settings: Settings) -> Iterator[Finding]:
    folder = settings.clarify_data_dir
    subject = f"Embedded store in {folder}"
    if on_heroku():
        yield check(subject, NO_DISK)
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        yield check(subject, f"{error.strerror}. Set CLARIFY_DATA_DIR to a writable folder.")
    else:
        yield Finding("note", subject, "It serves one process. For a team, set REDIS_URL.")


def _redis(settings: Settings) -> Iterator[Finding]:
    try:
        workers, info, syncs = describe(settings, REDIS_TIMEOUT)
    except InputError as error:
        yield check("Redis connection", str(error))
        return
    yield check("Redis connection", "")
    if info:
        yield from _server(info, hosted=syncs is None)
        yield from _connections(settings, info, workers)
    else:
        advice = "INFO was refused. Check the version, persistence and noeviction yourself."
        yield Finding("note", "Redis settings", advice)
    if syncs not in (None, "always"):
        advice = "A crash of its machine can lose answers. Set `appendfsync always`."
        yield Finding("note", f"Redis appendfsync ({syncs})", advice)
    if settings.slack_bot_token or settings.discord_token or settings.clarify_mcp_channels:
        fix = "Start `clarify worker` or `clarify run`, with the same REDIS_URL and tokens."
        yield _require(f"Workers ({workers} live)", workers > 0, fix)


def _connections(settings: Settings, info: dict[str, Any], workers: int) -> Iterator[Finding]:
    """Processes open connections as they get busy, so the present number tells too little."""
    if not (limit := info.get("maxclients")):
        return
    listeners = bool(settings.slack_bot_token) + bool(settings.discord_token)
    # Workers wait for jobs on one more.
    ours = max(workers, 1) * (SHARED_CONNECTIONS + 1) + listeners * SHARED_CONNECTIONS
    most = max(ours + 1, info["connected_clients"])
    fix = "Run fewer workers, raise `maxclients`, or take a larger plan."
    yield _require(f"Redis connections (up to {most} of {limit})", most <= limit, fix)


def _server(info: dict[str, Any], *, hosted: bool) -> Iterator[Finding]:
    version = str(info.get("redis_version", 0))
    yield _require(
        f"Redis version {version}",
        Version(version) >= OLDEST_REDIS,
        f"Upgrade to {OLDEST_REDIS} or newer.",
    )
    if info.get("cluster_enabled") or info.get("role") == "slave":
        yield check("Redis role", "Point REDIS_URL at a primary, not at a replica or a cluster.")
    if info.get("aof_last_write_status", "ok") != "ok":
        yield check("Redis persistence", "Redis cannot write its file. Check its disk.")
    elif hosted and not info.get("aof_enabled"):
        advice = (
            "It has no append-only file. Unless your plan saves every write in another way, a "
            "restart of Redis loses sessions: take one that does, and run `clarify backup` often."
        )
        yield Finding("note", "Redis persistence", advice)
    else:
        yield _require(
            "Redis persistence",
            bool(info.get("aof_enabled")),
            "A restart of Redis would lose answers. Set `appendonly yes` in redis.conf, "
            "or switch on AOF at your provider.",
        )
    policy = info.get("maxmemory_policy", "unknown")
    yield _require(
        f"Redis eviction ({policy})",
        policy == "noeviction",
        "A full Redis may drop sessions. Set `maxmemory-policy noeviction`.",
    )
    if limit := info.get("maxmemory"):
        share = info["used_memory"] / limit
        fix = "A full Redis saves nothing. Raise `maxmemory`."
        yield _require(f"Redis memory ({share:.0%} used)", share < NEARLY_FULL, fix)


def try_model(settings: Settings) -> ModelError | None:
    """One call, with the most demanding schema that this model will be sent."""
    briefing = Briefing(request=TRIAL)
    form: Analysis[Any] | SmallForm[Any, Any] = WriteSpec(briefing=briefing)
    request = form.request().but(reply_schema=schema_of(Written, WriteSpec.name))
    if settings.small_model:
        form = small_form(Gate(briefing=briefing, mode="default"))
        request = form.request()
    if settings.back_end == "openai" and settings.openai_base_url:
        # Such a server's context may be too short for a session that has a project.
        request = request.but(prompt=f"{tagged(project=FILLER)}\n{request.prompt}")
    try:
        form.parse(open_model(settings).complete(request).text)
    except ModelError as error:
        return error
    except (ValidationError, UnfitError):
        fault = "It replied, but not with the JSON that was asked for. Try another CLARIFY_MODEL."
        return ModelError("bad_json", fault)
    return None


def _platforms(settings: Settings) -> Iterator[Finding]:
    slack = settings.slack_bot_token or settings.slack_app_token or settings.slack_signing_secret
    if slack:
        from bot.slack.setup import checks as slack_checks

        yield from (check(*result) for result in slack_checks(settings))
    if settings.discord_token:
        from bot.discord.setup import checks as discord_checks

        yield from (check(*result) for result in discord_checks(settings))
    if not (slack or settings.discord_token):
        advice = "Neither has a token, so only the terminal works. `clarify setup` shows how."
        yield Finding("note", "Slack and Discord", advice)


def _mcp(settings: Settings) -> Finding:
    try:
        places = Reach(settings.clarify_mcp_channels).places
    except InputError as error:
        return check("MCP channels", str(error))
    if not places:
        return Finding("note", "MCP channels", "Only the gate works. Set CLARIFY_MCP_CHANNELS.")
    return check(f"MCP channels ({len(places)})", "")
