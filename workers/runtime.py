"""What one process works with."""

import threading
from typing import TYPE_CHECKING

from core.base.people import Platform
from workers.base.settings import Settings
from workers.delivery.base import Courier
from workers.models.base import Model
from workers.models.factory import open_model
from workers.store.documents import Store

if TYPE_CHECKING:
    from workers.delivery.discord.courier import DiscordCourier
    from workers.delivery.slack.courier import SlackCourier


class Runtime:
    """The model and the couriers are made on first use, since their SDKs are slow to import."""

    def __init__(self, settings: Settings, store: Store, model: Model | None = None) -> None:
        self.settings, self.store = settings, store
        self._model = model
        self._couriers: dict[Platform, SlackCourier | DiscordCourier] = {}
        self._opening_model, self._opening_courier = threading.Lock(), threading.Lock()

    def open_model(self) -> Model:
        with self._opening_model:
            self._model = self._model or open_model(self.settings)
            return self._model

    @property
    def platforms(self) -> list[Platform]:
        tokens: dict[Platform, object] = {
            "slack": self.settings.slack_bot_token,
            "discord": self.settings.discord_token,
        }
        return [platform for platform, token in tokens.items() if token]

    @property
    def thinks_ahead(self) -> bool:
        at_once = not self.settings.clarify_model.startswith(("local:", "files:"))
        return self.settings.clarify_think_ahead and at_once and self.settings.clarify_threads > 1

    def courier(self, platform: Platform) -> Courier:
        with self._opening_courier:
            if platform not in self._couriers and platform == "slack":
                from workers.delivery.slack.courier import SlackCourier

                self._couriers[platform] = SlackCourier(self.settings)
            elif platform not in self._couriers:
                from workers.delivery.discord.courier import DiscordCourier

                self._couriers[platform] = DiscordCourier(self.settings, redis=self.store.redis)
            return self._couriers[platform]

    def close(self) -> None:
        for courier in self._couriers.values():
            courier.close()
        self.store.close()
