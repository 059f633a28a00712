"""What one process works with."""

import threading
from pkgutil import resolve_name
from typing import Any, cast

from core.base.people import Platform
from workers.base.platforms import PLATFORMS, configured
from workers.base.settings import Settings
from workers.delivery.base import Courier
from workers.models.base import Model
from workers.models.factory import open_model
from workers.store.documents import Store


class Runtime:
    """The model and the couriers are made on first use, since their SDKs are slow to import."""

    def __init__(self, settings: Settings, store: Store, model: Model | None = None) -> None:
        self.settings, self.store = settings, store
        self._model = model
        self._couriers: dict[Platform, Any] = {}
        self._opening_model, self._opening_courier = threading.Lock(), threading.Lock()

    def open_model(self) -> Model:
        with self._opening_model:
            self._model = self._model or open_model(self.settings)
            return self._model

    @property
    def platforms(self) -> list[Platform]:
        return configured(self.settings)

    @property
    def thinks_ahead(self) -> bool:
        at_once = not self.settings.clarify_model.startswith(("local:", "files:"))
        return self.settings.clarify_think_ahead and at_once and self.settings.clarify_threads > 1

    def courier(self, platform: Platform) -> Courier:
        with self._opening_courier:
            if platform not in self._couriers:
                kind = resolve_name(PLATFORMS[platform].courier)
                extra = {"tokens": self.store.reply_tokens} if platform == "discord" else {}
                self._couriers[platform] = kind(self.settings, **extra)
            return cast(Courier, self._couriers[platform])

    def close(self) -> None:
        for courier in self._couriers.values():
            courier.close()
        self.store.close()
