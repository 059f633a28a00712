"""The settings page, the example file and the compose file, held to the code."""

import re

import pytest
import yaml
from honcho.environ import parse as read_as_honcho

from bot.cli.main import app
from tests.bot.operating import ROOT, UNSET
from workers.base.settings import Settings, load_settings
from workers.monitoring.exposition import COUNTERS
from workers.pool import GRACE_SECONDS

EXAMPLE = (ROOT / "deploy/example.env").read_text()
UNCOMMENTED = re.sub(r"(?m)^#(?=[A-Z])", "", EXAMPLE)


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch):
    for name in UNSET:
        monkeypatch.delenv(name, raising=False)


def test_the_example_file_has_every_setting_at_its_default(tmp_path):
    assert sorted(re.findall(r"(?m)^(\w+)=", UNCOMMENTED)) == sorted(UNSET)
    for text in (EXAMPLE, UNCOMMENTED):
        (tmp_path / "env").write_text(text)
        assert load_settings(tmp_path / "env") == Settings()


def test_honcho_reads_the_example_file_alike(monkeypatch):
    defaults = Settings()
    for name, value in read_as_honcho(UNCOMMENTED).items():
        monkeypatch.setenv(name, value)
    assert Settings() == defaults


def test_the_page_has_every_setting_with_its_default(monkeypatch):
    rows = re.findall(r"(?m)^\| `([A-Z_]+)` \|([^|]*)\|", (ROOT / "docs/settings.md").read_text())
    assert sorted(name for name, _default in rows) == sorted(UNSET)
    defaults = Settings()
    for name, shown in rows:
        if literal := re.fullmatch(r" `(.+)` ", shown):
            monkeypatch.setenv(name, literal[1])
        elif name != "CLARIFY_DATA_DIR":
            assert getattr(defaults, name.lower()) in (None, (), ""), name
    assert Settings() == defaults


def test_the_manual_names_every_counter():
    manual = (ROOT / "docs/operations.md").read_text()
    assert [name for name in COUNTERS if f"`clarify_{name}_total`" not in manual] == []


def test_the_compose_file_keeps_data_and_stays_on_loopback():
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
    redis = services.pop("redis")
    assert "--appendonly yes" in redis["command"]
    assert "--maxmemory-policy noeviction" in redis["command"]
    assert "ports" not in redis
    commands = {command.name or command.callback.__name__ for command in app.registered_commands}
    for service in services.values():
        assert service["command"] in commands
        assert service["environment"].keys() <= UNSET.keys()
        assert int(service["stop_grace_period"].removesuffix("s")) > GRACE_SECONDS
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))
