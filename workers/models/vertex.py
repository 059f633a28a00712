"""Gemini on Vertex AI, with a key or with Google Cloud's own sign-in."""

import os
from pathlib import Path

import google.auth
from google import genai
from google.auth.credentials import Credentials
from google.auth.exceptions import GoogleAuthError, TransportError
from google.genai import errors, types

from core.analyses.request import ModelRequest
from core.locales import _
from workers.base.settings import Settings
from workers.models import failures
from workers.models.base import Completion, ModelError
from workers.models.gemini import GeminiModel

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class VertexModel(GeminiModel):
    def _connect(
        self, settings: Settings, options: types.HttpOptions
    ) -> tuple[failures.Service, genai.Client]:
        key = failures.checked_key(settings.vertex_api_key, "VERTEX_API_KEY")
        project, location = settings.google_cloud_project, settings.google_cloud_location
        # A key alone goes to the global address, whatever region was asked for.
        if not project and (not key or location != "global"):
            message = _(
                "Set GOOGLE_CLOUD_PROJECT to use Vertex AI. VERTEX_API_KEY can do without it, "
                "but only in the global location."
            )
            raise ModelError("setup", message)
        url = failures.checked_url(settings.google_vertex_base_url, "GOOGLE_VERTEX_BASE_URL")
        options.base_url = url
        client = genai.Client(
            enterprise=True,
            api_key=key or None,
            credentials=None if key else _credentials(settings),
            project=project,
            location=location if project else None,
            http_options=options,
        )
        return failures.Service(self._name, key, "VERTEX_API_KEY", "GOOGLE_CLOUD_LOCATION"), client

    def complete(self, request: ModelRequest) -> Completion:
        try:
            return super().complete(request)
        except TransportError:
            raise self._service.unreachable() from None
        except GoogleAuthError:
            raise _not_signed_in("bad_key") from None

    def _refusal(self, error: errors.APIError) -> ModelError:
        refusal = super()._refusal(error)
        if refusal.kind == "bad_key" and error.code == 403:
            message = _(
                "Google Cloud denies access to {model}. Enable the Vertex AI API in the project, "
                "and give the account the role roles/aiplatform.user.",
                model=self._name,
            )
            return ModelError("bad_key", f"{message} {self._service.said(error.message or '')}")
        if refusal.kind == "bad_key" and not self._service.key:
            return _not_signed_in("bad_key")
        return refusal


def _credentials(settings: Settings) -> Credentials:
    if file := settings.google_application_credentials:
        # Google's library reads only the environment, and this may come from a settings file.
        os.environ["GOOGLE_APPLICATION_CREDENTIALS"] = str(Path(file).expanduser())
    try:
        return google.auth.default(scopes=[_SCOPE])[0]
    except (GoogleAuthError, OSError):
        raise _not_signed_in("setup") from None


def _not_signed_in(kind: str) -> ModelError:
    message = _(
        "There is no valid Google Cloud sign-in. Run `gcloud auth application-default login`, set "
        "GOOGLE_APPLICATION_CREDENTIALS to a service account's key file, or set VERTEX_API_KEY."
    )
    return ModelError(kind, message)
