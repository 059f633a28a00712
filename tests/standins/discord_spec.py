"""Discord's own description of its API, where a copy lies beside the checkout."""

import json
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

SPEC = Path(__file__).parents[3] / "shared" / "specs" / "discord-openapi.json"


def validate(body, schema):
    """Also refuses top-level keys that the schema does not know, which it would let pass."""
    if not SPEC.is_file():
        pytest.skip(f"Discord's OpenAPI description is not at {SPEC}")
    root = {"$ref": f"#/components/schemas/{schema}", "components": _components()}
    Draft202012Validator(root).validate(body)
    assert set(body) <= set(_components()["schemas"][schema]["properties"])


@cache
def _components():
    return json.loads(SPEC.read_text(encoding="utf-8"))["components"]
