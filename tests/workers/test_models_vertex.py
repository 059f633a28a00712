"""Gemini on Vertex AI. Google's search for credentials is replaced, so that it never runs."""

import os

import google.auth
import pytest
from google.auth.exceptions import DefaultCredentialsError
from google.oauth2.credentials import Credentials

from tests.rig import settings_from
from tests.standins.http import Response
from tests.standins.model import KEY, Fault, ModelStandIn
from tests.workers.test_models_http import REQUEST
from workers.models.base import ModelError
from workers.models.factory import open_model

MODEL = "publishers/google/models/gemini-4-hydrogen:generateContent"
KEYLESS = {"VERTEX_API_KEY": "", "GOOGLE_CLOUD_PROJECT": "acme"}


@pytest.fixture(autouse=True)
def signed_in(monkeypatch):
    """What the search would find."""
    found = []

    def default(**_options):
        if not found:
            raise DefaultCredentialsError("Your default credentials were not found.")
        return found[0], None

    monkeypatch.setattr(google.auth, "default", default)
    monkeypatch.setenv("GOOGLE_API_KEY", "another-application")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "")
    return found


@pytest.fixture
def server():
    with ModelStandIn() as running:
        running.always("*", "{}")
        yield running


def ask(server, env, name="gemini-4-hydrogen"):
    settings = settings_from(server.env | {"CLARIFY_MODEL": f"vertex:{name}"} | env)
    return open_model(settings).complete(REQUEST)


@pytest.mark.parametrize(
    ("env", "path"),
    [
        ({}, ""),
        ({"GOOGLE_CLOUD_PROJECT": "acme"}, "projects/acme/locations/global/"),
        (
            {"GOOGLE_CLOUD_PROJECT": "acme", "GOOGLE_CLOUD_LOCATION": "europe-west4"},
            "projects/acme/locations/europe-west4/",
        ),
    ],
)
def test_a_key_reaches_the_project_and_region_that_are_named(server, env, path):
    assert ask(server, env).text == "{}"
    assert server.last_request.path == f"/v1beta1/{path}{MODEL}"
    assert server.last_request.headers["x-goog-api-key"] == KEY


def test_a_latest_alias_keeps_to_vertex_versions(server):
    assert ask(server, {}, "gemini-flash-latest").text == "{}"


def test_without_a_key_it_signs_in_and_sends_no_other_key(server, signed_in):
    signed_in.append(Credentials("dummy-token"))
    ask(server, KEYLESS | {"GOOGLE_APPLICATION_CREDENTIALS": "/keys/clarify.json"})
    assert server.last_request.headers["Authorization"] == "Bearer dummy-token"
    assert "x-goog-api-key" not in server.last_request.headers
    assert os.environ["GOOGLE_APPLICATION_CREDENTIALS"] == "/keys/clarify.json"


@pytest.mark.parametrize(
    ("env", "fix"),
    [
        ({"VERTEX_API_KEY": ""}, "GOOGLE_CLOUD_PROJECT"),
        ({"GOOGLE_CLOUD_LOCATION": "europe-west4"}, "GOOGLE_CLOUD_PROJECT"),
        (KEYLESS, "gcloud auth application-default login"),
    ],
)
def test_bad_set_up_is_refused_before_any_call(server, env, fix):
    with pytest.raises(ModelError, match=fix) as raised:
        ask(server, env)
    assert (raised.value.kind, server.calls) == ("setup", [])


def test_a_sign_in_that_cannot_be_renewed_names_its_fix(server, signed_in):
    signed_in.append(Credentials(None))
    with pytest.raises(ModelError, match="application-default login"):
        ask(server, KEYLESS)


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        (Response(403, {"error": {"message": "Permission denied."}}), "roles/aiplatform.user"),
        (Fault.bad_key(), "VERTEX_API_KEY"),
        (Fault.retired(), "GOOGLE_CLOUD_LOCATION"),
    ],
)
def test_a_refusal_names_vertex_settings(server, reply, fix):
    server.script("*", reply)
    with pytest.raises(ModelError, match=fix):
        ask(server, {})
