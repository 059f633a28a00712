"""The Bolt app, which hands each action to the desk and shows its reply."""

import logging
import re
import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from slack_bolt import Ack, App, BoltContext, BoltRequest, BoltResponse
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient

from bot.desk.forms import meant, session_of
from bot.desk.origin import UNSAVED, Form, Reply
from bot.slack import modal
from bot.slack.inbound import Inbound, picked
from core.cards.parts import Card, note
from core.locales import line
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import retried
from workers.base.settings import Settings
from workers.delivery.slack import render
from workers.delivery.slack.api import BusyError, Json, SlackApi, pages, sdk_log
from workers.delivery.slack.directory import Directory
from workers.delivery.slack.private import Recipient, private_messages, whisper

if TYPE_CHECKING:
    from bot.desk.front import Desk

COMMAND = "/clarify"
SHORTCUT = "clarify_this"

_AFTER_ACK = "clarify_after_ack"
_ANSWERS_REMEMBERED = 1_000
_RATE_LIMIT_WAITED_SECONDS = 5

AfterAck = Callable[[], None]
"""Work that must wait until Slack has its acknowledgement."""

log = logging.getLogger(__name__)


class Listener:
    def __init__(self, desk: "Desk", settings: Settings) -> None:
        self.api = SlackApi(settings)
        self._desk = desk
        self.directory = Directory(self.api, settings)
        # A trigger id lasts three seconds, and so does Slack's wait for the acknowledgement.
        self._hasty_api = SlackApi(settings, timeout=2)
        self._answered: deque[str] = deque(maxlen=_ANSWERS_REMEMBERED)
        self._answering = threading.Lock()
        secret = settings.slack_signing_secret
        self._app = app = App(
            name="clarify",
            logger=sdk_log,
            client=WebClient(base_url=settings.slack_api_url, logger=sdk_log),
            # Bolt cannot call a bound method here.
            authorize=lambda: self._authorize(),
            signing_secret=secret.get_secret_value() if secret else "",
            process_before_response=True,
        )
        app.command(COMMAND)(self._on_command)
        app.action(re.compile("^clarify:"))(self._on_click)
        app.view(modal.CALLBACK)(self._on_submission)
        app.message_shortcut(SHORTCUT)(self._on_shortcut)
        app.event("message")(self._on_message)
        app.event("app_mention")(self._on_message)
        app.event("app_home_opened")(self._on_home)
        # Bolt's own handler logs the exception's message, which may quote what somebody wrote.
        app.error(lambda error: log.error("action failed", exc_info=error))

    def dispatch(self, request: BoltRequest) -> tuple[BoltResponse, AfterAck | None]:
        """When this returns, the action is saved, and the response may go to Slack."""
        response = self._app.dispatch(request)
        return response, request.context.get(_AFTER_ACK)

    @property
    def _inbound(self) -> Inbound:
        return Inbound(self.api.me, self.directory, self._hasty_api)

    def _authorize(self) -> AuthorizeResult:
        me = self.api.me
        return AuthorizeResult(
            enterprise_id=None, team_id=me.team, bot_user_id=me.user, bot_id=me.bot
        )

    def _on_command(self, ack: Ack, body: Json, context: BoltContext) -> None:
        origin, message, sender = self._inbound.command(body)
        context[_AFTER_ACK] = self._answer(self._desk.command(origin, message), sender, body)
        ack()

    def _on_shortcut(self, ack: Ack, body: Json, context: BoltContext) -> None:
        origin, message, sender = self._inbound.shortcut(body)
        reply = self._desk.command(origin, message)
        context[_AFTER_ACK] = self._answer(reply, sender, body, origin.thread)
        ack()

    def _on_click(self, ack: Ack, body: Json, action: Json, context: BoltContext) -> None:
        values, users = picked(action)
        origin, sender = self._inbound.click(body, users)
        control, said = meant(action["action_id"], values)
        reply = self._desk.click(origin, control, said, self._inbound.people(users))
        context[_AFTER_ACK] = self._answer(reply, sender, body, origin.thread, control)
        ack()

    def _on_submission(self, ack: Ack, body: Json, context: BoltContext) -> None:
        form_id, sender, message, files = modal.filled(body["view"])
        origin, message = self._inbound.submission(body, sender, message, files)
        reply = self._desk.submit(origin, form_id, message)
        context[_AFTER_ACK] = self._answer(reply, sender, body, control=form_id)
        ack()

    def _on_message(self, event: Json, context: BoltContext) -> None:
        incoming = self._inbound.incoming(event)
        if not incoming:
            return
        in_thread = "thread_ts" in incoming.message
        if incoming.addressed or (
            in_thread and self._desk.listens(incoming.place, incoming.thread)
        ):
            origin, message = self._inbound.message(incoming)
            reply = self._desk.message(origin, message)
            if reply and self._is_first_answer(origin.event_id):
                try:
                    context[_AFTER_ACK] = self._answer(reply, incoming.recipient, event)
                except (TryLaterError, UndeliverableError):
                    with self._answering:
                        self._answered.remove(origin.event_id)
                    raise

    def _is_first_answer(self, event_id: str) -> bool:
        """Help and refusals save nothing, so the desk gives them to both events of a mention."""
        with self._answering:
            if event_id in self._answered:
                return False
            self._answered.append(event_id)
            return True

    def _on_home(self, event: Json, context: BoltContext) -> None:
        if event.get("tab") == "home":
            context[_AFTER_ACK] = partial(self._publish_home, event["user"])

    def _answer(
        self, reply: Reply, to: Recipient, body: Json, thread: str = "", control: str = ""
    ) -> AfterAck | None:
        if isinstance(reply, Form):
            view = modal.view(reply, to._replace(thread=thread))
            try:
                self._hasty_api.views_open(trigger_id=body["trigger_id"], view=view)
            except (TryLaterError, UndeliverableError) as error:
                log.warning("form not opened", extra={"reason": str(error)})
                reply = note(line("Slack did not open the form. Try again, or type it instead."))
            else:
                return None
        if reply and reply.key == UNSAVED:
            # If this fails there is no acknowledgement, so Slack tries again or reports it.
            for message in private_messages("", reply):
                whisper(self._hasty_api, to, message)
            return None
        return partial(self._show, reply, to, session_of(control)) if reply else None

    def _show(self, card: Card, to: Recipient, session: str) -> None:
        def wait(limit: BusyError, _attempts: int) -> float | None:
            return limit.delay if limit.delay <= _RATE_LIMIT_WAITED_SECONDS else None

        for message in private_messages(session, card):
            retried(partial(whisper, self.api, to, message), BusyError, wait, attempts=2)

    def _publish_home(self, user: str) -> None:
        kinds = "public_channel,private_channel,mpim,im"
        joined = pages(self.api.users_conversations, "channels", user=user, types=kinds)
        visible = {channel["id"] for channel in joined}
        card = self._desk.home(f"slack:{self.api.me.team}", user, visible.__contains__)
        self.api.views_publish(user_id=user, view=render.home(card))
