"""Who people are: their names, time zones and standing in the workspace."""

import logging
import re
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from core.base.people import Person
from core.context.documents import storable
from core.locales import _
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.settings import Settings
from workers.delivery.slack import markup
from workers.delivery.slack.api import BusyError, Identity, Json, SlackApi, pages

SLACKBOT = "USLACKBOT"

_FRESH_SECONDS = 300
_ROSTER_SECONDS = 3_600
_TROUBLE_SECONDS = 30
_GLANCE_SECONDS = 0.5
_STARTER_SECONDS = 2
"""Slack waits three for its acknowledgement."""
_ONE_BY_ONE = 20
"""Past so many people, the roster costs fewer calls than asking about each."""
_MEMBERS_A_PAGE = 999
_AUDIENCE_SECONDS = 15
_SHARED = ("is_ext_shared", "is_pending_ext_shared")

log = logging.getLogger(__name__)


class Profile(NamedTuple):
    name: str
    guest: bool = True
    time_zone: str = ""
    bot: bool = False
    read_at: float | None = None
    """None if all that is known is a handle from a payload."""
    deactivated: bool = False


class Directory:
    def __init__(self, api: SlackApi, settings: Settings) -> None:
        self._api = api
        self._hasty_api = SlackApi(settings, timeout=3)
        self._pool = ThreadPoolExecutor(16, "slack-names")
        self._profiles: dict[str, Profile] = {}
        self._troubled_until = 0.0
        self._closed, self._listed = threading.Event(), threading.Event()
        self._following = threading.Lock()
        self._crowds: dict[str, tuple[float, list[str]]] = {}

    def profile(self, user: str) -> Profile:
        """Never calls Slack. A stranger is a guest, and goes by their id."""
        return self._profiles.get(user) or Profile(user, bot=user == SLACKBOT)

    def person(self, user: str) -> Person:
        return Person(id=user, name=self.profile(user).name)

    def plain(self, source: str) -> str:
        """A message's words, with people's names and without the bot's."""
        unaddressed = re.sub(rf"<@{self._api.me.user}(\|[^<>]*)?>[:,]?[ \xa0]?", "", source)
        return markup.plain(unaddressed, lambda user: self.person(user).name)

    def learn(self, user: str, handle: str | None) -> None:
        if handle:
            self._profiles.setdefault(user, Profile(_tidy(handle)))

    def look_up(self, users: Iterable[str], patience: float) -> None:
        """Ask Slack about strangers, waiting `patience` seconds at most for them all."""
        self._ask_all([user for user in dict.fromkeys(users) if self._is_stranger(user)], patience)

    def glance(self, users: Iterable[str]) -> None:
        """For answers, which come in crowds: while Slack is slow, they do not each wait for it."""
        if time.monotonic() >= self._troubled_until:
            self.look_up(users, _GLANCE_SECONDS)

    def vet(self, user: str, others: Iterable[str] = ()) -> None:
        """For requests, where standing decides what is read. Without news, the last word holds."""
        read_at = self.profile(user).read_at
        stale = [user] if self._is_stale(user) else []
        strangers = [other for other in others if other != user and self._is_stranger(other)]
        patience = _STARTER_SECONDS if read_at is None or strangers else _GLANCE_SECONDS
        self._ask_all([*stale, *strangers], patience, tries=2)

    def has_outsiders(self, channel: str) -> bool:
        """Whether a guest or another organisation can see it. Raises if Slack does not say.

        For workers alone, as it may wait. Even a public channel shows only to the guests in it.
        """
        about: Any = self._api.conversations_info(channel=channel, include_num_members=True)
        if any(map(about["channel"].get, _SHARED)):
            return True
        members = self._members(channel, about["channel"].get("num_members"))
        due = list(filter(self._is_stale, members))
        if len(due) > _ONE_BY_ONE:
            self.follow_roster()
            self._listed.wait(_AUDIENCE_SECONDS)
            due = list(filter(self._is_stranger, members)) if self._listed.is_set() else []
        self._ask_all(due, _AUDIENCE_SECONDS, tries=2)
        people = [it for it in map(self.profile, members) if not (it.bot or it.deactivated)]
        if any(it.guest and it.read_at is not None for it in people):
            return True
        if any(it.read_at is None for it in people):
            wait = max(0, self._troubled_until - time.monotonic())
            raise TryLaterError(_("Slack has not yet described all its members."), wait)
        return False

    def follow_roster(self) -> None:
        """Reads everybody ahead of need until closed, so that no member depends on a look-up."""
        if self._following.acquire(blocking=False):
            threading.Thread(target=self._read_roster, name="slack-roster", daemon=True).start()

    def _members(self, channel: str, count: int | None) -> list[str]:
        """A list of several pages is kept for a while, unless the count shows a change."""
        read_at, members = self._crowds.get(channel, (0, []))
        if not members or len(members) != count or time.monotonic() - read_at > _FRESH_SECONDS:
            listed = self._api.conversations_members
            members = list(map(str, pages(listed, "members", _MEMBERS_A_PAGE, channel=channel)))
            if len(members) > _MEMBERS_A_PAGE:
                self._crowds[channel] = time.monotonic(), members
        return members

    def _read_roster(self) -> None:
        cursor, pause = None, 0.0
        while not self._closed.wait(pause):
            try:
                page: Any = self._api.users_list(cursor=cursor, limit=500)
                for found in page["members"]:
                    self._profiles[found["id"]] = _profile(found, self._api.me)
            except BusyError as error:
                pause = max(error.delay, 1)
            except (TryLaterError, UndeliverableError) as error:
                log.info("members not listed", extra={"reason": str(error)})
                cursor, pause = None, _TROUBLE_SECONDS
            else:
                cursor = page.get("response_metadata", {}).get("next_cursor") or None
                pause = 0 if cursor else _ROSTER_SECONDS
                if not cursor:
                    self._listed.set()

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _is_stranger(self, user: str) -> bool:
        return self.profile(user).read_at is None

    def _is_stale(self, user: str) -> bool:
        read_at = self.profile(user).read_at
        return read_at is None or time.monotonic() - read_at > _FRESH_SECONDS

    def _ask_all(self, users: Iterable[str], patience: float, tries: int = 1) -> None:
        asked = [self._pool.submit(self._ask, user, tries) for user in users]
        for late in wait(asked, patience).not_done:
            late.cancel()
            self._troubled_until = time.monotonic() + _TROUBLE_SECONDS

    def _ask(self, user: str, tries: int) -> None:
        try:
            found = self._hasty_api.users_info(user=user)["user"]
        except BusyError as error:
            self._troubled_until = time.monotonic() + error.delay
        except TryLaterError:
            if tries > 1:
                self._ask(user, tries - 1)
        except UndeliverableError as error:
            log.info("person not described", extra={"reason": str(error)})
        else:
            self._profiles[user] = _profile(found, self._api.me)
            self._troubled_until = 0


def _profile(user: Json, me: Identity) -> Profile:
    shown = user.get("profile", {})
    names = (shown.get("display_name"), shown.get("real_name"), user.get("name"), user["id"])
    organisation = user.get("enterprise_user", {}).get("enterprise_id")
    ours = user.get("team_id") == me.team or (me.enterprise and organisation == me.enterprise)
    limited = any(map(user.get, ("is_restricted", "is_ultra_restricted", "is_stranger")))
    return Profile(
        name=next(filter(None, (_tidy(name or "") for name in names))),
        guest=limited or not ours,
        time_zone=user.get("tz") or "",
        bot=bool(user.get("is_bot")) or user["id"] == SLACKBOT,
        read_at=time.monotonic(),
        deactivated=bool(user.get("deleted")),
    )


def _tidy(name: str) -> str:
    return " ".join(storable(name).split())
