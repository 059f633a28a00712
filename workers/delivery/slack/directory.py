"""People's names.

A person goes by their Slack handle, the one name that commands, clicks and `users.info` all give.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from core.people import Person
from workers.delivery.base import TryLaterError, UndeliverableError
from workers.delivery.slack.api import SlackApi
from workers.settings import Settings

SLACKBOT = "USLACKBOT"


class Directory:
    def __init__(self, settings: Settings, patience: float) -> None:
        self._api = SlackApi(settings, timeout=3)
        self._patience = patience
        self._pool = ThreadPoolExecutor(4, "slack-names")
        self._names: dict[str, str] = {}
        self._bots = {SLACKBOT}

    def learn(self, user: str, name: str | None) -> Person:
        if name:
            self._names[user] = name
        return self.person(user)

    def look_up(self, users: Iterable[str]) -> None:
        """Ask Slack about strangers, waiting `patience` seconds at most for them all."""
        asked = [self._pool.submit(self._ask, user) for user in set(users) if not self.knows(user)]
        for late in wait(asked, self._patience).not_done:
            late.cancel()

    def knows(self, user: str) -> bool:
        return user in self._names

    def person(self, user: str) -> Person:
        """Never calls Slack. A stranger goes by their id."""
        return Person(id=user, name=self._names.get(user, user))

    def is_bot(self, user: str) -> bool:
        return user in self._bots

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, user: str) -> None:
        with suppress(TryLaterError, UndeliverableError):
            found = self._api.users_info(user=user)["user"]
            if found.get("is_bot"):
                self._bots.add(user)
            self.learn(user, found.get("name"))
