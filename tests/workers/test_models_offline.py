"""The `files:` and `local:` back ends. Nothing here downloads or loads a model."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.analyses.request import ModelRequest
from workers.base.settings import Settings
from workers.models.base import ModelError
from workers.models.factory import open_model
from workers.models.local import model as local

REQUEST = ModelRequest(instructions="Ask {well}.", prompt="导出", reply_schema={"title": "Gate"})
REPLY = '{"question": "Which café’s reports should be exported first?"}'
# Speaks the engine's protocol, and does what the prompt says.
ENGINE = """
import json, sys, time
for line in sys.stdin:
    prompt = json.loads(line)["prompt"]
    if prompt == "hang":
        time.sleep(600)
    if prompt == "crash":
        sys.exit(1)
    answer = {"text": prompt, "finish_reason": prompt, "input_tokens": 3, "output_tokens": 2}
    print(json.dumps(answer), flush=True)
"""


def failure(model, request=REQUEST):
    with pytest.raises(ModelError) as raised:
        model.complete(request)
    return raised.value


def files(folder):
    return open_model(Settings(clarify_model=f"files:{folder}"))


def engine(timeout=60):
    return local.LocalModel("tiny", [sys.executable, "-S", "-c", ENGINE], timeout)


def test_an_unanswered_request_is_written_down_and_pending(tmp_path):
    error = failure(files(tmp_path / "new"))
    written = tmp_path / "new" / f"{REQUEST.digest}.request.md"
    assert error.kind == "pending"
    assert str(written) in str(error)
    for part in ("Ask {well}.", "导出", '"title": "Gate"', f"{REQUEST.digest}.reply.json"):
        assert part in written.read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", ["{}", "{}\r\n", "```json\r\n{}\r\n```\r\n"])
def test_a_reply_is_read_as_people_save_it(tmp_path, encoding, form):
    (tmp_path / f"{REQUEST.digest}.reply.json").write_bytes(form.format(REPLY).encode(encoding))
    assert files(tmp_path).complete(REQUEST).text == REPLY


def test_an_empty_reply_is_still_pending(tmp_path):
    (tmp_path / f"{REQUEST.digest}.reply.json").touch()
    assert failure(files(tmp_path)).kind == "pending"


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "taken").touch()
    assert "taken cannot be used" in str(failure(files(tmp_path / "taken")))


def test_neither_searches_the_web(tmp_path):
    for model in (files(tmp_path), engine()):
        assert failure(model, REQUEST.but(web_search=True)).kind == "unsupported"


def test_local_calls_take_turns_and_each_gets_its_own_reply():
    prompts = [f"导出 {number}" for number in range(20)]
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(engine().complete, (REQUEST.but(prompt=text) for text in prompts))
        assert [reply.text for reply in replies] == prompts


@pytest.mark.parametrize(("prompt", "kind"), [("crash", "engine"), ("length", "cut_off")])
def test_the_local_model_works_again_after_a_failure(prompt, kind):
    model = engine()
    assert failure(model, REQUEST.but(prompt=prompt)).kind == kind
    assert model.complete(REQUEST).text == "导出"


def test_a_local_time_out_ends_the_wait():
    error = failure(engine(timeout=0.2), REQUEST.but(prompt="hang"))
    assert error.kind == "timeout"
    assert "CLARIFY_LOCAL_TIMEOUT" in str(error)


def test_a_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(ModelError, match=r"pip install '\.\[local\]'") as raised:
        open_model(Settings(clarify_model="local:some/model"))
    assert raised.value.kind == "setup"


def test_a_missing_folder_is_not_looked_for_on_the_hub(monkeypatch, tmp_path):
    monkeypatch.setattr(local, "find_spec", lambda name: True)
    with pytest.raises(ModelError, match="no model folder"):
        open_model(Settings(clarify_model=f"local:{tmp_path / 'absent'}"))
