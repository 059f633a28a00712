"""The Procfile as Heroku runs it, against a Redis like that of its small plan."""

import json
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from honcho.environ import parse_procfile
from packaging.requirements import Requirement

from tests.bot.operating import ROOT, clarify, get, running
from tests.conftest import need
from tests.peers.slack import SlackPeer
from tests.rig import wait_until
from tests.standins.model import ModelStandIn
from tests.standins.redis_server import HostedRedis
from workers.base.settings import Settings

PROCESSES = parse_procfile((ROOT / "Procfile").read_text()).processes
UNCHECKED = {"CLARIFY_REDIS_VERIFY": 0}


@pytest.fixture
def model():
    with ModelStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def hosted(tmp_path):
    need("redis-server")
    need("openssl")
    return lambda **options: HostedRedis(tmp_path / "redis", **options)


@pytest.fixture
def dyno(tmp_path):
    """The buildpack installs requirements.txt, not the project, and puts the app on the path."""
    home = tmp_path / "python"
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    for pin in map(Requirement, (ROOT / "requirements.txt").read_text().splitlines()):
        if pin.marker is None or pin.marker.evaluate():
            installed = distribution(pin.name)
            for name in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
                if not (packages / name).exists():
                    (packages / name).symlink_to(installed.locate_file(name))

    def start(process, env):
        (tmp_path / process).mkdir()
        env = env | {"PATH": home / "bin", "PYTHONPATH": ROOT, "DYNO": f"{process}.1", "PORT": 0}
        return running(["/bin/sh", "-c", f"exec {PROCESSES[process]}"], env, tmp_path / process)

    return start


def doctor(env):
    lines = clarify("doctor", env=env).stdout.splitlines()
    return lines, [line for line in lines if line.startswith("FAIL")]


def test_both_dynos_serve_a_session_within_twenty_connections(dyno, hosted, model):
    with hosted() as redis, SlackPeer() as peer:
        env = model.env | peer.env | UNCHECKED | {"REDIS_URL": redis.url, "HOST": "127.0.0.1"}
        env["CLARIFY_MCP_TOKEN"] = "a-token-that-is-long-enough-for-agents"
        with dyno("web", env) as web, dyno("worker", env) as worker:
            worker.wait_for("started")
            peer.connect_to(web.url(), lambda: None)
            peer.start("add notifications for failed payments", files={"a.html": b"<p>Quokka</p>"})
            wait_until(lambda: peer.follow() or "1b" in peer.controls(), "the questions")
            for voter in range(30):
                peer.say("status", by=f"voter{voter}")
            peer.say("1b 2b 3b")
            wait_until(peer.files, "the artifact")
            lines, failures = doctor(env)
            assert get(f"{web.url()}/healthz").status_code == 200
            assert get(f"{web.url()}/metrics").status_code == 404
        with redis.client() as client:
            assert client.info()["rejected_connections"] == 0
    [artifact] = [json.loads(text) for name, text in peer.files().items() if ".json" in name]
    assert artifact["data"]["decisions"][0]["choice"] == "Beta"
    assert "Quokka" in model.calls_to("gate")[0].prompt
    assert failures == []
    assert any(line.startswith("note  Redis persistence") for line in lines)


def test_a_dyno_listens_to_the_router(monkeypatch):
    monkeypatch.delenv("HOST", raising=False)
    assert Settings().host == "127.0.0.1"
    monkeypatch.setenv("DYNO", "web.1")
    assert Settings().host == "0.0.0.0"


@pytest.mark.parametrize("command", ["run", "doctor"])
def test_a_dyno_keeps_nothing_on_its_disk(command, model, tmp_path):
    env = {"DYNO": "web.1", "CLARIFY_DATA_DIR": tmp_path, "HOST": "127.0.0.1"}
    result = clarify(command, env=model.env | env)
    assert result.exit_code != 0
    assert "heroku addons:create" in result.output


def test_a_refused_certificate_names_both_fixes_and_each_works(hosted, model):
    with hosted() as redis:
        env = model.env | {"REDIS_URL": redis.url}
        refused = clarify("worker", env=env)
        [failure] = doctor(env)[1]
        for message in (refused.stderr, failure):
            assert "CLARIFY_REDIS_VERIFY=0" in message
            assert "?ssl_ca_certs=" in message
        assert doctor(env | UNCHECKED)[1] == []
        trusting = f"{redis.url}?ssl_ca_certs={redis.certificate}"
        assert doctor(env | {"REDIS_URL": trusting})[1] == []


def test_too_few_connections_fail_the_doctor(hosted, model):
    with hosted(clients=5) as redis:
        [failure] = doctor(model.env | UNCHECKED | {"REDIS_URL": redis.url})[1]
    assert "maxclients" in failure
