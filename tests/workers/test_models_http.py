"""The Gemini and OpenAI back ends, through the real SDKs."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated, Literal

import pytest

from core.analyses.base import schema_of
from core.analyses.request import ModelRequest
from core.base.values import Value
from tests.standins.http import Response
from tests.standins.model import KEY, Call, Fault, ModelStandIn
from tests.standins.model_protocols import PROSE, SOURCE, LlamaCpp, Ollama
from workers.base.settings import Settings
from workers.models.base import ModelError
from workers.models.factory import open_model

SCHEMA = {
    "title": "Gate",
    "type": "object",
    "properties": {"question": {"type": "string"}},
    "required": ["question"],
    "additionalProperties": False,
}
REQUEST = ModelRequest(instructions="Ask well.", prompt="导出 reports", reply_schema=SCHEMA)
GEMINI, OPENAI = "gemini:gemini-4-hydrogen", "openai:qwen3:8b"
both = pytest.mark.parametrize("name", [GEMINI, OPENAI])


@pytest.fixture
def server(monkeypatch):
    with ModelStandIn() as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
        server.always("*", "{}")
        yield server


def model(name, **settings):
    return open_model(Settings(clarify_model=name, **settings))


def failure(name, request=REQUEST, **settings):
    with pytest.raises(ModelError) as raised:
        model(name, **settings).complete(request)
    assert KEY not in str(raised.value)
    return raised.value


@both
def test_a_request_arrives_whole_and_its_reply_comes_back(server, name):
    server.script("Gate", '{"question": "哪种?"}')
    completion = model(name).complete(REQUEST)
    [call] = server.calls
    assert call == Call("Gate", call.instructions, "导出 reports", SCHEMA)
    assert call.instructions.partition("\n")[0] == "Ask well."
    assert completion.text == '{"question": "哪种?"}'
    read = len(call.instructions + call.prompt) // 4 + 1
    assert (completion.input_tokens, completion.output_tokens) == (read, 5)


@both
@pytest.mark.parametrize(
    ("reply", "kind", "retried", "fix"),
    [
        (Fault.bad_key(), "bad_key", False, "_API_KEY"),
        (Fault.rate_limit(None), "rate_limit", True, "in 10 s"),
        (Fault.daily_quota(), "quota", False, "billing"),
        (Fault.no_credit(429), "credit", False, "Add credit"),
        (Fault.no_credit(402), "credit", False, "Add credit"),
        (Fault.spending_cap(), "credit", False, "spending limit"),
        (Response(429, {"error": {"message": "Slow down"}}), "rate_limit", True, "Slow down"),
        (Fault.server_error(503), "server", True, "HTTP 503"),
        (Response(502, "<html>Bad gateway</html>"), "server", True, "HTTP 502"),
        (Fault.dropped(), "unreachable", True, "_BASE_URL"),
        (Fault.blocked(), "blocked", False, "Reword"),
        (Fault.cut_off(), "cut_off", False, "shorten"),
        (Fault.retired(), "retired", False, "CLARIFY_MODEL"),
        (Fault.not_json(), "bad_response", True, "proxy"),
        (Response(200, {"status": "ok"}), "bad_response", True, "proxy"),
        (Response(200, [1]), "bad_response", True, "proxy"),
        (Response(400, {"error": {"message": f"Bad {KEY}"}}), "rejected", False, "Bad [key]"),
        ("", "empty", True, "Try again"),
    ],
)
def test_each_failure_is_one_attempt_and_names_its_fix(server, name, reply, kind, retried, fix):
    server.script("Gate", reply)
    error = failure(name)
    assert (error.kind, error.retry_after is not None) == (kind, retried)
    assert fix in str(error)
    assert len(server.calls) == 1


@pytest.mark.parametrize(("name", "wait"), [(GEMINI, 54), (OPENAI, 53)])
def test_a_rate_limit_carries_the_servers_delay(server, name, wait):
    server.script("Gate", Fault.rate_limit(53))
    assert failure(name).retry_after == wait


@both
def test_a_time_out_below_googles_floor_still_works(server, name):
    server.script("Gate", Fault.hang())
    error = failure(name, clarify_model_timeout=0.3)
    assert error.kind == "timeout"
    assert "CLARIFY_MODEL_TIMEOUT" in str(error)


@both
def test_many_threads_are_all_in_flight_at_once(server, name):
    everyone = threading.Barrier(120, timeout=60)
    server.always("*", lambda call: str(everyone.wait()))
    shared = model(name, clarify_threads=120)
    with ThreadPoolExecutor(120) as pool:
        replies = pool.map(shared.complete, [REQUEST] * 120)
        assert sorted(int(reply.text) for reply in replies) == list(range(120))


@both
@pytest.mark.parametrize(
    ("key", "url", "fix"),
    [(None, None, "_API_KEY"), ("“key”", "", "Paste"), (KEY, "localhost:11434", "http://")],
)
def test_bad_set_up_is_refused_before_any_call(server, monkeypatch, name, key, url, fix):
    monkeypatch.setenv("GOOGLE_API_KEY", "another-application")
    keys = {"gemini_api_key": key, "openai_api_key": key}
    with pytest.raises(ModelError, match=fix) as raised:
        model(name, **keys, google_gemini_base_url=url, openai_base_url=url)
    assert raised.value.kind == "setup"


def test_gemini_sends_only_its_own_key_without_pasted_space(server, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "another-application")
    model(GEMINI, gemini_api_key=f" {KEY}\n").complete(REQUEST)
    assert server.last_request.headers["x-goog-api-key"] == KEY
    assert "temperature" not in server.last_request.json()["generationConfig"]


def test_a_refused_thinking_level_names_the_setting_that_mends_it(server):
    error = failure("gemini:gemini-2.5-flash-lite")
    assert error.kind == "thinking"
    assert "CLARIFY_THINKING" in str(error)
    assert model("gemini:gemini-2.5-flash-lite", clarify_thinking="off").complete(REQUEST).text


def test_a_latest_alias_uses_the_beta_api(server):
    model("gemini:gemini-flash-latest").complete(REQUEST)
    assert server.last_request.path.startswith("/v1beta/")


def test_only_gemini_searches_the_web(server):
    search = REQUEST.but(web_search=True)
    assert model(GEMINI).complete(search).sources == (SOURCE,)
    assert model(GEMINI).complete(REQUEST).sources == ()
    assert failure(OPENAI, search).kind == "unsupported"


@pytest.mark.parametrize("name", ["gemini-3.5-flash", "gemini-2.5-flash"])
def test_a_model_that_will_not_search_for_json_searches_in_prose(server, name):
    server.always("*", None)
    server.always("Gate", '{"question": "Found?"}')
    found = model(f"gemini:{name}", clarify_thinking="off").complete(REQUEST.but(web_search=True))
    assert (found.text, found.sources) == ('{"question": "Found?"}', (SOURCE,))
    assert PROSE in server.calls[-1].prompt


def test_gemini_is_told_of_a_constant_in_words_that_it_reads(server):
    class Reply(Value):
        aim: Literal["goal"]
        either: Literal["a", "b"] | Annotated[Literal["c"], "apart"]

    model(GEMINI).complete(REQUEST.but(reply_schema=schema_of(Reply, "Gate")))
    assert server.calls[0].schema["properties"]["aim"]["enum"] == ["goal"]
    assert "const" not in json.dumps(server.calls[0].schema)


def test_a_compatible_server_is_shown_what_the_fields_mean(server):
    fields = {"question": {"type": "string", "description": "One sentence, 中文 if need be."}}
    model(OPENAI).complete(REQUEST.but(reply_schema=SCHEMA | {"properties": fields}))
    assert "One sentence, 中文 if need be." in server.calls[0].instructions


@pytest.mark.parametrize(("kind", "context"), [(Ollama, 4096), (Ollama, 4400), (LlamaCpp, 4096)])
@pytest.mark.parametrize(
    "sentence", ["Admins export the audit log. ", "管理员导出审计日志。", "Экспорт audit log. "]
)
def test_a_prompt_past_the_context_is_a_failure_with_its_fix(server, kind, context, sentence):
    server.compatible = partial(kind, context=context)
    ask = model(OPENAI).complete
    assert ask(REQUEST.but(prompt=sentence * 300)).text == "{}"
    error = failure(OPENAI, REQUEST.but(prompt=sentence * 650))
    assert (error.kind, error.retry_after) == ("context", None)
    assert "OLLAMA_CONTEXT_LENGTH" in str(error)


def test_a_whole_prompt_is_not_taken_for_a_cut_one_of_the_same_count(server):
    server.compatible = partial(Ollama, context=32_768)
    ask = model(OPENAI).complete
    short = ask(REQUEST.but(prompt="word")).input_tokens
    assert ask(REQUEST.but(prompt="word" * (2_051 - short))).input_tokens == 2_050


@pytest.mark.parametrize(
    ("name", "thinking", "effort", "capped"),
    [
        ("qwen3:8b", "low", "low", True),
        ("qwen3:8b", "off", "none", True),
        ("llama3.2", "low", None, True),
        ("gpt-4o", "low", None, True),
        ("gpt-5", "high", "high", False),
    ],
)
def test_thinking_and_a_cap_are_sent_where_they_are_taken(server, name, thinking, effort, capped):
    if not name.startswith("gpt"):
        server.compatible = partial(Ollama, context=4096)
    assert model(f"openai:{name}", clarify_thinking=thinking).complete(REQUEST).text == "{}"
    sent = server.last_request.json()
    assert (sent.get("reasoning_effort"), "max_tokens" in sent) == (effort, capped)


def test_a_server_of_ones_own_needs_no_key_and_gets_a_low_temperature(server):
    model(OPENAI, openai_api_key=None).complete(REQUEST)
    assert server.last_request.json()["temperature"] == 0.2


def test_a_refused_temperature_is_left_out(server):
    assert model("openai:o3").complete(REQUEST).text == "{}"
    assert "temperature" not in server.last_request.json()


def test_the_stand_in_refuses_schemas_that_the_real_servers_refuse(server):
    loose = REQUEST.but(reply_schema=SCHEMA | {"required": []})
    assert "every property" in str(failure(OPENAI, loose))
    described = {"properties": {"question": {"$ref": "#/$defs/Q", "description": "Ask."}}}
    assert "$ref" in str(failure(GEMINI, REQUEST.but(reply_schema=SCHEMA | described)))


def test_queued_replies_come_before_standing_ones(server):
    server.always("Gate", "standing")
    server.script("Gate", "first", lambda call: call.instructions)
    gemini = model(GEMINI)
    assert [gemini.complete(REQUEST).text for _ in range(3)] == ["first", "Ask well.", "standing"]
    server.always("Gate", None)
    assert gemini.complete(REQUEST).text == "{}"


def test_the_factory_imports_no_sdk_that_it_does_not_need():
    code = """
import sys
from workers.models.factory import Settings, open_model
open_model(Settings(clarify_model="files:replies"))
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openai", "google.genai", "mistralrs", "huggingface_hub"} & set(loaded)
