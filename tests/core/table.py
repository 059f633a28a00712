"""A session driven through `step` alone, with a clock that tests can move. No I/O."""

import json
from collections import defaultdict, deque

from bot.terminal.inbound import mentions_in
from core.analyses.base import analysis_of
from core.base.people import Person, Place
from core.engine import fold
from core.locales import speaking
from core.parsing.flags import parse_invocation
from core.rounds.clock import next_alarm
from core.state.channel import Defaults
from core.state.effects import Gather, Think
from core.state.events import Done, Failed, Gathered, Said, Started, Thought, Tick
from core.state.options import Options
from core.state.session import Session
from tests.standins.model import Call
from tests.standins.replies import reply_to
from workers.models.base import Completion, ModelError
from workers.models.consult import consult
from workers.monitoring.metrics import Counters


class ScriptedModel:
    """The stand-in's replies without its server. A reply is as for `ModelStandIn.script`."""

    def __init__(self):
        self.calls, self._queued, self._standing = [], defaultdict(deque), {}

    def script(self, analysis, *replies):
        self._queued[analysis].extend(replies)

    def always(self, analysis, reply):
        self._standing[analysis] = reply

    def calls_to(self, analysis):
        return [call for call in self.calls if call.analysis == analysis]

    def complete(self, request):
        name = request.reply_schema["title"]
        call = Call(
            name, request.instructions, request.prompt, request.reply_schema, request.web_search
        )
        self.calls.append(call)
        reply = (
            self._queued[name].popleft() if self._queued[name] else self._standing.get(name) or {}
        )
        reply = reply(call) if callable(reply) else reply
        if isinstance(reply, ModelError):
            raise reply
        return Completion(reply if isinstance(reply, str) else json.dumps(reply_to(call) | reply))


class Table:
    def __init__(self):
        self.gathered = Gathered(effect="gather")
        self.model, self.session, self.now, self.errands = (
            ScriptedModel(),
            None,
            1_800_000_000.0,
            [],
        )

    def start(self, text, by="ann", options=None, **fields):
        asked = parse_invocation(text, mentions_in(text))
        started = Started(
            session="abc123",
            place=Place(platform="slack", workspace="T1", channel="C1"),
            person=Person(id=by, name=by),
            text=asked.text,
            options=asked.options(options or Options(), Defaults()),
            participants=asked.participants,
        )
        self.happen(Started(**dict(started) | fields))
        return self

    def say(self, text, by="ann", **fields):
        self.now += 1
        said = Said(
            person=Person(id=by, name=by), text=text, at=self.now, mentions=mentions_in(text)
        )
        self.happen(said.but(**fields))

    def wait(self, seconds):
        until = self.now + seconds
        while (alarm := next_alarm(self.session)) and alarm <= until:
            self.now = max(self.now, alarm)
            self.happen(Tick())
        self.now = until

    def happen(self, event):
        """Apply the event and the results of its effects, storing the session between steps."""
        events = deque([event])
        while events:
            stored = self.session and Session.model_validate_json(self.session.model_dump_json())
            self.session, effects = fold(stored, [events.popleft()], self.now)
            events.extend(map(self._result, effects))

    def _result(self, effect):
        if isinstance(effect, Gather):
            return self.gathered
        if not isinstance(effect, Think):
            self.errands.append(effect)
            return Done(effect=effect.id)
        try:
            with speaking(self.session.language):
                reply = consult(self.model, analysis_of(self.session, effect), Counters())
        except ModelError as error:
            return Failed(effect=effect.id, cause=str(error))
        return Thought(effect=effect.id, reply=reply.model_dump(mode="json"))

    @property
    def text(self):
        return "\n\n".join(card.text for card in self.session.cards.values())

    @property
    def last(self):
        return list(self.session.cards.values())[-1].text

    @property
    def pinged(self):
        return [person.name for card in self.session.cards.values() for person in card.notify]

    @property
    def finished(self):
        return self.session.status == "finished"

    @property
    def decisions(self):
        return self.session.artifact.data.decisions

    @property
    def choices(self):
        return [decision.choice for decision in self.decisions]

    @property
    def files(self):
        return {f.path: f.content for card in self.session.cards.values() for f in card.files}

    def prompt(self, analysis):
        return self.model.calls_to(analysis)[-1].prompt
