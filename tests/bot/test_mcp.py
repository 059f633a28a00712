"""The SDK's own client against the server: in this process, over stdio and over HTTP."""

import json
import sys
import threading
from contextlib import asynccontextmanager, closing, contextmanager
from functools import partial

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from bot.mcp.service import McpService
from bot.mcp.tools import build_server
from core.base.people import Place
from tests.bot.operating import CLARIFY, ROOT, clarify, environment, running
from tests.conversations.conftest import Chat
from tests.peers.discord import DiscordPeer
from tests.peers.slack import Running, SlackPeer
from tests.rig import Rig, settings_from
from tests.standins.model import Fault, ModelStandIn
from tests.standins.replies import gap
from workers.runtime import Runtime
from workers.store.connect import open_store

TOKEN = "a-token-for-agents"
REQUEST = "add notifications for failed payments"
OPTIONS = [
    {"label": "Postgres", "tradeoff": "One more table.", "recommended": True},
    {"label": "Redis", "tradeoff": "Fast, but it may forget."},
]


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def begin(self, tool, /, **arguments):
        return self._portal.start_task_soon(partial(self._client.call_tool, tool, arguments))

    def call(self, tool, /, **arguments):
        result = self.begin(tool, **arguments).result(90)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, /, **arguments):
        result = self.begin(tool, **arguments).result(90)
        assert result.is_error, result.content
        return result.content[0].text

    def tools(self):
        return self._portal.call(self._client.list_tools).tools


@contextmanager
def agent_on(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Agent(portal, client)


@asynccontextmanager
async def over_http(url):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=90, trust_env=False) as http,
        streamable_http_client(f"{url}/mcp", http_client=http) as streams,
    ):
        yield streams


def over_stdio(env):
    return StdioServerParameters(
        command=sys.executable, args=["-m", "bot", "mcp"], env=environment(env), cwd=ROOT
    )


@contextmanager
def team_on(peer, folder, env=None):
    with peer:
        opened = {"CLARIFY_MCP_CHANNELS": peer.place.key, "CLARIFY_MCP_TOKEN": TOKEN}
        with Rig(folder / "data", peer.env | opened | (env or {})) as rig:
            peer.connect(rig)
            yield Chat(peer, rig)


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def team(tmp_path, settings):
    with team_on(SlackPeer(), tmp_path, settings) as chat:
        yield chat


@pytest.fixture
def agent(team):
    with agent_on(build_server(team.rig.runtime)) as connected:
        yield connected


def where(team):
    return {"channel": team.place.key, "decider": team.person("ann").model_dump()}


def poll(team, **changes):
    asked = {"question": "Where should retries be stored?", "area": "Storage", "options": OPTIONS}
    return where(team) | asked | changes


def arrive(team):
    team.rig.settle()
    team.follow()


def vote_and_report(team, agent):
    voters = [team.person(name).model_dump() for name in ("bob", "cy", "dee")]
    session = agent.call("ask_team", **poll(team, voters=voters, agent="Builder"))["session"]
    arrive(team)
    assert "Builder asks" in team.text
    assert sorted(team.pinged()) == ["bob", "cy", "dee"]

    team.say("1b because it is already running", by="bob")
    team.click("1b", by="cy")
    waiting = agent.call("get_session", session=session, wait_seconds=0.1)
    assert (waiting["status"], waiting["waiting_for"]) == ("active", ["dee"])
    assert waiting["open_questions"][0]["options"] == ["Postgres", "Redis"]
    assert (waiting["decisions"], waiting["artifact"], waiting["problems"]) == ([], None, [])

    call = agent.begin("get_session", session=session, wait_seconds=50)
    team.say("1a because we must not lose one", by="dee")
    report = call.result(90).structured_content
    [decision] = report["decisions"]
    assert (report["status"], report["decider"]) == ("finished", "ann")
    assert (decision["choice"], decision["rule"]) == ("Redis", "majority")
    assert [vote["person"] for vote in decision["votes"]] == ["bob", "cy", "dee"]
    assert decision["dissent"] == [
        {"person": "dee", "choice": "Postgres", "reason": "we must not lose one"}
    ]
    assert report["artifact"] == team.artifact
    assert team.model.calls == []

    [found] = agent.call("search_decisions", channel=team.place.key, words="retries")["decisions"]
    assert (found["name"], found["choice"]) == (f"{session}/D-001", "Redis")
    assert (found["date"], found["dissenters"]) == (team.artifact["data"]["date"][:10], 1)
    assert report["spec"] == team.files()[f"clarify-{team.artifact['slug']}.md"]


@pytest.mark.parametrize("peer", [SlackPeer, DiscordPeer])
def test_a_vote_comes_back_with_its_dissent_over_stdio(peer, tmp_path, redis_server):
    env = {"REDIS_URL": redis_server.url}
    with (
        team_on(peer(), tmp_path, env) as team,
        agent_on(over_stdio(env | {"CLARIFY_MCP_CHANNELS": team.place.key})) as agent,
    ):
        vote_and_report(team, agent)


@pytest.mark.parametrize(("peer", "mode"), [(SlackPeer, "legacy"), (DiscordPeer, "auto")])
def test_a_vote_comes_back_with_its_dissent_over_http(peer, mode, tmp_path):
    with (
        team_on(peer(), tmp_path) as team,
        Running(McpService(team.rig.runtime)) as server,
        agent_on(over_http(server.url), mode=mode) as agent,
    ):
        vote_and_report(team, agent)


def test_clarify_run_serves_agents_from_its_embedded_store(tmp_path):
    with SlackPeer() as peer, ModelStandIn() as model:
        env = {"CLARIFY_MCP_CHANNELS": peer.place.key, "CLARIFY_MCP_TOKEN": TOKEN, "PORT": 0}
        env |= peer.env | model.env | {"CLARIFY_DATA_DIR": tmp_path}
        with (
            running([*CLARIFY, "run"], env, tmp_path) as process,
            agent_on(over_http(process.url())) as agent,
        ):
            started = agent.call("start_session", **where(peer), request=REQUEST, mode="quick")
            report = agent.call("get_session", session=started["session"], wait_seconds=50)
    assert report["artifact"]["data"]["topic"] == REQUEST
    assert process.popen.returncode == 0


def test_without_redis_only_the_gate_works(tmp_path):
    with ModelStandIn() as model:
        env = model.env | {"CLARIFY_DATA_DIR": tmp_path / "data", "CLARIFY_MCP_TOKEN": TOKEN}
        with (
            running([*CLARIFY, "mcp", "--http"], env | {"PORT": 0}, tmp_path) as process,
            agent_on(over_stdio(env)) as local,
            agent_on(over_http(process.url())) as remote,
        ):
            for agent in (local, remote):
                assert agent.call("gate", goal=REQUEST)["decision"] == "proceed"
                assert "REDIS_URL" in agent.refusal("list_channels")
                assert "REDIS_URL" in agent.refusal("get_session", session="abc")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({}, "CLARIFY_MCP_TOKEN"),
        ({"CLARIFY_MCP_TOKEN": "  "}, "CLARIFY_MCP_TOKEN"),
        ({"CLARIFY_MCP_TOKEN": TOKEN, "CLARIFY_MCP_CHANNELS": "#general"}, "slack:TEAM_ID"),
        ({"CLARIFY_MCP_TOKEN": TOKEN, "CLARIFY_MCP_CHANNELS": "terminal:a:folder"}, "slack:"),
        ({"CLARIFY_MCP_TOKEN": TOKEN, "CLARIFY_MCP_CHANNELS": "slack:E12:C34"}, "starts with T"),
    ],
)
def test_http_does_not_start_on_bad_settings(env, cause, monkeypatch):
    monkeypatch.setattr("bot.cli.roles.configure_logs", lambda *_: None)
    result = clarify("mcp", "--http", env=env | {"PORT": 0})
    assert result.exit_code == 2
    assert cause in result.stderr


def test_http_needs_the_token(team):
    with Running(McpService(team.rig.runtime)) as server, httpx2.Client(trust_env=False) as http:

        def status(**headers):
            ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
            headers["accept"] = "application/json, text/event-stream"
            return http.post(f"{server.url}/mcp", json=ping, headers=headers).status_code

        assert status(authorization=f"bearer {TOKEN}") == 200
        assert status() == 401
        for wrong in (f"Bearer {TOKEN}x", "Bearer", f"Basic {TOKEN}", "Bearer é".encode()):
            assert status(authorization=wrong) == 401
        assert status(authorization=f"Bearer {TOKEN}", origin="https://page.test") == 403


def test_the_tools_are_those_in_the_manual_and_none_votes(agent):
    tools = agent.tools()
    writing = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert writing == {"start_session", "ask_team"}
    manual = (ROOT / "docs/agents.md").read_text()
    for tool in tools:
        for name in (tool.name, *tool.input_schema["properties"]):
            assert f"`{name}`" in manual
        assert '"maxItems": 1000' not in json.dumps(tool.input_schema)


def test_the_gate_asks_its_question_of_the_agent_alone(team, agent):
    which = gap("Payments", "Which failed payments should send notifications?", "Cards", "Invoices")
    team.model.script("gate", {"gaps": [which], "confidence": 0.4})
    verdict = agent.call("gate", goal=REQUEST, capabilities="edit the billing service")
    assert (verdict["decision"], verdict["options"]) == ("clarify", ["Cards", "Invoices"])
    assert "edit the billing service" in team.prompt("gate")
    assert team.rig.sessions() == []
    assert "40,000" in agent.refusal("gate", goal="x" * 40_001)


def test_a_started_session_is_the_named_persons_to_decide(team, agent):
    started = agent.call("start_session", **where(team), request=f"--quick {REQUEST}")
    arrive(team)
    assert "Asked by A coding agent · ann decides" in team.text
    assert team.pinged() == ["ann"]
    assert len(agent.call("get_session", session=started["session"])["open_questions"]) == 3
    team.say("accept")
    report = agent.call("get_session", session=started["session"])
    assert [decision["decided_by"] for decision in report["decisions"]] == ["ann"] * 3


def test_an_agent_may_name_a_moment_as_the_deadline(team, agent):
    agent.call("ask_team", **poll(team, deadline="tomorrow 17:00 UTC"))
    assert team.rig.session.options.closes_at % 86_400 == 17 * 3600


def test_an_open_vote_with_no_recommendation_is_closed_by_the_decider(team, agent):
    options = [{"label": label} for label in ("Email", "Chat", "SMS")]
    asked = poll(team, options=options, max_picks=2, blind=True, deadline="2h")
    session = agent.call("ask_team", **asked)["session"]
    arrive(team)
    assert team.rig.session.options.deadline == 7200
    team.say("accept")
    team.say("1ab", by="bob")
    assert agent.call("get_session", session=session)["status"] == "active"
    team.say("close")
    assert agent.call("get_session", session=session)["decisions"][0]["choice"] == "Email; Chat"


def test_what_an_agent_writes_stays_text(team, agent):
    loud = "<!channel> <@U1> *now*"
    options = [{"label": loud}, {"label": "Later", "tradeoff": loud}]
    asked = poll(team, question=loud, area=loud, options=options, background=loud, agent=loud)
    asked["decider"]["name"] = loud
    agent.call("ask_team", **asked)
    arrive(team)
    assert loud in team.text.replace("\u200b", "").replace("\u2060", "")
    assert team.pinged() == ["ann"]


def test_other_channels_are_out_of_reach(team, agent):
    allowed = team.place.key
    team.peer.channel = team.slack.channel(members=team.peer.channel.members)
    team.start(f"--quick {REQUEST}")
    assert [each["channel"] for each in agent.call("list_channels")["channels"]] == [allowed]
    assert "not open to agents" in agent.refusal("ask_team", **poll(team))
    assert "not open" in agent.refusal("start_session", **where(team), request=REQUEST)
    assert "not open" in agent.refusal("search_decisions", channel=team.place.key, words="failed")
    ids = (team.rig.session.id, "0" * 12, "a:b")
    [refusal] = {agent.refusal("get_session", session=session) for session in ids}
    assert "not found" in refusal


def test_a_forgotten_session_is_not_found(team, agent):
    session = agent.call("start_session", **where(team), request=REQUEST, mode="quick")["session"]
    arrive(team)
    team.say("forget")
    assert "not found" in agent.refusal("get_session", session=session)


def test_a_bad_question_is_refused_and_nothing_is_posted(team, agent):
    both = [option | {"recommended": True} for option in OPTIONS]
    for changes, cause in [
        ({"question": "  "}, "question"),
        ({"question": "x" * 601}, "600"),
        ({"options": OPTIONS[:1]}, "at least 2"),
        ({"options": [{"label": str(n)} for n in range(11)]}, "at most 10"),
        ({"options": [{"label": "Redis"}, {"label": " redis"}]}, "same label"),
        ({"options": [{"label": "Redis"}, {"label": ""}]}, "label"),
        ({"options": both}, "at most 1"),
        (
            {"options": [{"label": "A"}, {"label": "B"}], "why": "Cheap."},
            "no option is recommended",
        ),
        ({"max_picks": 3}, "from 1 to 2"),
        ({"deadline": "soon"}, "90m"),
        ({"decider": {"id": "!channel", "name": "ann"}}, "Slack member id"),
        ({"decider": {"id": "U1:x", "name": "ann"}}, "Slack member id"),
        ({"decider": {"id": "U1", "name": " "}}, "name"),
        ({"voters": [{"id": "1234", "name": "bob"}]}, "The id of bob"),
        ({"voters": [{"id": f"U{n}", "name": "x"} for n in range(1001)]}, "at most 1000"),
    ]:
        assert cause in agent.refusal("ask_team", **poll(team, **changes))
    assert "50" in agent.refusal("get_session", session="abc", wait_seconds=51)
    assert team.rig.sessions() == []


@pytest.mark.parametrize("settings", [{"CLARIFY_SESSIONS_PER_HOUR": 1}])
def test_naming_another_decider_does_not_lift_the_hourly_limit(team, agent):
    agent.call("ask_team", **poll(team))
    again = poll(team, decider=team.person("bob").model_dump())
    assert "1 sessions an hour" in agent.refusal("ask_team", **again)
    assert len(team.rig.sessions()) == 1


@pytest.mark.parametrize("settings", [{"CLARIFY_DAILY_CALLS": 1}])
def test_the_daily_budget_holds_for_the_gate_and_for_sessions(team, agent):
    agent.call("gate", goal=REQUEST)
    assert "CLARIFY_DAILY_CALLS" in agent.refusal("gate", goal=REQUEST)
    session = agent.call("start_session", **where(team), request=REQUEST)["session"]
    report = agent.call("get_session", session=session, wait_seconds=50)
    assert "CLARIFY_DAILY_CALLS" in report["problems"][0]


def test_a_models_failure_is_explained(team, agent):
    team.model.script("gate", Fault.retired())
    assert "CLARIFY_MODEL" in agent.refusal("gate", goal=REQUEST)


def test_an_agent_hears_that_no_worker_runs_and_that_redis_is_down(redis_server):
    place = Place(platform="discord", workspace="1", channel="2")
    env = {"REDIS_URL": redis_server.url, "CLARIFY_MCP_CHANNELS": place.key}
    asked = {"channel": place.key, "decider": {"id": "3", "name": "ann"}, "request": REQUEST}
    with (
        closing(Runtime(settings := settings_from(env), open_store(settings))) as runtime,
        agent_on(build_server(runtime)) as agent,
    ):
        assert "No worker" in agent.call("start_session", **asked)["problems"][0]
        redis_server.kill()
        assert "cannot reach its store" in agent.refusal("start_session", **asked)


def test_a_flood_of_arguments_gets_a_short_refusal(team, agent):
    flood = dict.fromkeys(map(str, range(250_000)), 0)
    for changes, cause in [
        (flood, "at most 20 keys"),
        ({"decider": flood}, "at most 20 keys"),
        ({"decider": json.dumps(flood)}, "at most 20 keys"),
        ({"decider": {"x" * 100_000: 0}}, "Field required"),
        ({"voters": [{"a": 0, "b": 0}] * 1_000}, "Field required"),
        ({"deadline": "9" * 100_000}, "at most 40"),
    ]:
        refusal = agent.refusal("ask_team", **poll(team) | changes)
        assert cause in refusal
        assert len(refusal) <= 2_000
    assert team.rig.sessions() == []


def test_waits_share_their_reading(team, agent, monkeypatch):
    session = agent.call("ask_team", **poll(team))["session"]
    arrive(team)
    monkeypatch.setattr("bot.mcp.waiting.TRUSTED_SECONDS", 600)
    readers, load = [], team.rig.store.load
    monkeypatch.setattr(
        team.rig.store,
        "load",
        lambda ref: readers.append(threading.current_thread().name) or load(ref),
    )
    calls = [agent.begin("get_session", session=session, wait_seconds=50) for _ in range(50)]
    agent.call("get_session", session=session, wait_seconds=1)
    assert sum(name.startswith("mcp") for name in readers) == 1
    team.say("1b")
    team.say("close")
    assert {call.result(90).structured_content["status"] for call in calls} == {"finished"}


def test_a_report_that_is_too_long_is_cut_and_says_so(team, agent, monkeypatch):
    session = agent.call("ask_team", **poll(team))["session"]
    arrive(team)
    team.say("1b because " + "it is fast " * 200, by="bob")
    team.say("close")
    assert not agent.call("get_session", session=session)["shortened"]
    monkeypatch.setattr("bot.mcp.reports.RESULT_CHARS", 1_500)
    report = agent.call("get_session", session=session)
    assert (report["shortened"], report["artifact"]) == (True, None)
    assert report["decisions"][0]["choice"] == "Redis"
    assert len(json.dumps(report, separators=(",", ":"), ensure_ascii=False)) <= 1_500


def test_a_blind_vote_shows_an_agent_no_ballot(team, agent):
    voters = [team.person(name).model_dump() for name in ("bob", "cy")]
    session = agent.call("ask_team", **poll(team, voters=voters, blind=True))["session"]
    arrive(team)
    before = agent.call("get_session", session=session)
    team.say("1b because it is running", by="bob")
    assert agent.call("get_session", session=session) == before | {"waiting_for": ["cy"]}
    assert (
        agent.call("search_decisions", channel=team.place.key, words="retries")["decisions"] == []
    )


def test_a_slow_verdict_is_kept_for_the_next_call(team, agent, monkeypatch):
    released = threading.Event()
    team.model.script("gate", lambda _call: released.wait(90) and {})
    with monkeypatch.context() as patched:
        patched.setattr("bot.mcp.waiting.LONGEST_WAIT", 0.05)
        assert "Call gate again" in agent.refusal("gate", goal=REQUEST)
    released.set()
    assert agent.call("gate", goal=REQUEST)["decision"] == "proceed"
    assert len(team.model.calls_to("gate")) == 1
