"""Chooses the back end that the settings name. Each SDK is imported only when it is needed."""

from pathlib import Path

from workers.base.settings import Settings
from workers.models.base import Model


def open_model(settings: Settings) -> Model:
    """Raises `ModelError` of kind `setup` if a key or a package is missing.

    For `local:` this downloads the model, unless it is already there.
    """
    back_end, name = settings.back_end, settings.model_name
    if back_end == "gemini":
        from workers.models.gemini import GeminiModel

        return GeminiModel(name, settings)
    if back_end == "vertex":
        from workers.models.vertex import VertexModel

        return VertexModel(name, settings)
    if back_end == "openai":
        from workers.models.openai import OpenAIModel

        return OpenAIModel(name, settings)
    if back_end == "local":
        from workers.models.local.model import open_local

        return open_local(name, settings.clarify_local_timeout)
    from workers.models.files import FilesModel

    return FilesModel(Path(name).expanduser())
