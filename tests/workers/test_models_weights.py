"""Fetching and keeping a local model's files, with a stand-in for the engine."""

import sys

import pytest

from workers.models.base import ModelError
from workers.models.local import weights

ENGINE = """
import pathlib, sys
source, target = map(pathlib.Path, sys.argv[1:])
content = (source / "model.safetensors").read_text()
(target / "q4k-0.uqff").write_text(content)
sys.exit(content == "too large")
"""


@pytest.fixture
def source(monkeypatch, tmp_path):
    monkeypatch.setattr(weights.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(weights, "ENGINE", (sys.executable, "-S", "-c", ENGINE))
    monkeypatch.setattr(weights, "TINY_BYTES", 5)
    monkeypatch.setattr(weights, "version", lambda name: "1")
    return tmp_path / "model.safetensors"


def loaded(source):
    return (weights.prepared(str(source.parent)) / "q4k-0.uqff").read_text()


def test_weights_are_quantised_once_and_again_when_they_change(source, capsys):
    source.write_text("first")
    assert loaded(source) == loaded(source) == "first"
    assert capsys.readouterr().err.count("Compressing") == 1
    source.write_text("second")
    assert loaded(source) == "second"


def test_a_tiny_model_is_loaded_as_it_is(source):
    source.write_text("tiny")
    assert weights.prepared(str(source.parent)) == source.parent


def test_half_written_weights_are_never_loaded(source):
    source.write_text("too large")
    for _attempt in range(2):
        with pytest.raises(ModelError, match=weights.SMALLEST):
            loaded(source)


@pytest.mark.parametrize(("gigabytes", "model"), [(8, weights.SMALLEST), (16, weights.BEST)])
def test_a_small_machine_gets_the_small_model(monkeypatch, gigabytes, model):
    machine = {"SC_PHYS_PAGES": gigabytes * 2**18, "SC_PAGE_SIZE": 2**12}
    monkeypatch.setattr(weights.os, "sysconf", machine.get, raising=False)
    assert weights.suited_to_this_machine() == model
