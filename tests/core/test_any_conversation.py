"""Whatever people do, in whatever order, a session neither breaks nor gets stuck."""

from typing import NamedTuple

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from core.base.people import Attachment
from core.cards.parts import Button
from core.engine import fold
from core.rounds.standing import answerable
from core.state.artifact import Precedent
from core.state.effects import Gather
from core.state.events import Failed, Gathered
from core.state.material import Document
from core.state.options import DAY, HOUR, Options
from core.state.session import Session
from tests.core.table import Table
from tests.standins.replies import gap, point, section

REQUEST = "add notifications for failed payments"
EARLIER = Precedent(
    name="old/D-001", request="payments", area="Queue", choice="Kafka", decided_by="cy"
)
FLAGS = ("", "--vote", "--with @bob @cy", "--with @ann @bob --blind", "--gate", "--quick")
TWISTS = ("gaps", "permission", "refusal", "precedent", "several", "short rounds", "file", "shapes")
ANSWERS = (
    *("{n}a", "{n}b", "{n}c because it is cheap", "{n}ab", "{n}z", "{n}: my own way", "b"),
    *("{n} not sure", "{all}", "{all}", "{n}a, accept the rest", "the second sounds right"),
    *("{n}: the same again", "{n}: wait 10 min", "{n}d", "{n}ad", "because it is safer"),
)
COMMANDS = (
    *("accept", "accept", "close", "close", "skip {n}", "explain {n}", "overrule {n}b", "undo"),
    *("ask {n} @bob", "with @cy", "ask the team", "decider @bob", "decider me", "yes", "no"),
    *("pick {n} a b", "done {n}", "enough", "stop", "resume", "retry", "status", "go on"),
    *("ask more", "correct: only for admins", "amend D-001", "amend D-002", "export csv"),
    *("stay", "separate {n}"),
)
SHAPES = [
    point("Rules", "Which rules apply to retries?", "Log", "Cap", "Alert", shape="ticks"),
    point("Limit", "How many notifications a day at most?", shape="value"),
    point("Reader", "Who reads the digest?", "Finance", "Auditors", kind="", suggested="", why=""),
]
WAITS = (HOUR, 13 * HOUR, 25 * HOUR, 25 * HOUR, 31 * DAY)
KINDS = (*["answer", "command", "settle"] * 4, "click", "edit", "wait", "deliver", "fail")
MOST_TURNS_TO_END = 40


class Move(NamedTuple):
    """`what` and `which` choose among whatever there is at that moment."""

    kind: str
    by: str
    what: int
    which: int


def one_of(things, index):
    return things[index % len(things)]


class SlowTable(Table):
    """Results wait until a move delivers them, even those that are no longer wanted."""

    def __init__(self, flags, twists):
        super().__init__()
        self.under_way, self.messages, self.buttons = [], [], []
        self._script(twists)
        fields = {"earlier": (EARLIER,), "capabilities": "Payments only."}
        if "file" in twists:
            fields["errand"] = Gather(attachments=(Attachment(name="a.md", size=1, handle="h"),))
        options = Options(round_size=2 if "short rounds" in twists else 5)
        self.start(f"{flags} {'' if 'file' in twists else REQUEST}", options=options, **fields)

    def _script(self, twists):
        def gate(call):
            decided = section(call.prompt, "decided") + section(call.prompt, "constraints")
            gaps = []
            if "gaps" in twists:
                gaps += [
                    gap("Kind", "Which failed payments count, of all there are?", "Cards", "All"),
                    gap("Reader", "Who reads these notifications every day?", "Buyers", "Staff"),
                ]
            if "permission" in twists:
                text = "May we send notifications to real customers now?"
                gaps.append(gap("Permission", text, "Yes", "No", unresolved="authority"))
            return {
                "gaps": [it for it in gaps if it["area"] not in decided],
                "missing_capability": "Email." if "refusal" in twists else "",
            }

        def prose(call):
            number = section(call.prompt, "questions").partition(".")[0]
            return {"answers": [{"number": int(number), "letters": ["b"]}] if number else []}

        self.model.always("gate", gate)
        self.model.always("prose", prose)
        if "precedent" in twists:
            found = {"earlier": EARLIER.name, "instead": "Redis"}
            self.model.always("precedents", {"contradictions": [found]})
        self.model.always(
            "write_in",
            lambda call: {"same_as": "a" * ("the same" in section(call.prompt, "answer"))},
        )
        if "shapes" in twists:
            self.model.always("decisions", {"questions": SHAPES})
        if "several" in twists:
            text = "Which ways should carry the notifications to people?"
            ways = point("Ways", text, "Email", "Chat", "SMS", several=True)
            self.model.always("decisions", {"later": ["ways"]})
            self.model.always("review", {"questions": [ways]})

    def happen(self, event):
        stored = self.session and Session.model_validate_json(self.session.model_dump_json())
        self.session, effects = fold(stored, [event], self.now)
        self.under_way += effects
        for card in self.session.cards.values():
            controls = (control for part in card.sections for control in part.controls)
            shown = ((card.key, it.says) for it in controls if isinstance(it, Button))
            self.buttons += [button for button in shown if button not in self.buttons]
        check(self.session)

    def deliver(self, index=0):
        effect = self.under_way.pop(index)
        if isinstance(effect, Gather):
            document = Document(name="a.md", title="Notifications", text=REQUEST)
            self.happen(Gathered(effect=effect.id, documents=(document,)))
        else:
            self.happen(self._result(effect))

    def settle(self):
        while self.under_way:
            self.deliver()

    def play(self, move):
        kind, by, what, which = move
        if kind in ("answer", "command"):
            text = self._filled(one_of(ANSWERS if kind == "answer" else COMMANDS, what), which)
            self.messages.append((f"m{len(self.messages)}", by))
            self.say(text, by, message=self.messages[-1][0])
        elif kind == "edit" and self.messages:
            message, author = one_of(self.messages[::-1], which)
            text = self._filled(one_of(ANSWERS, what), which)
            self.say(text, author, message=message, edited=True)
        elif kind == "click" and self.buttons:
            card, says = one_of(self.buttons[::-1], what)
            self.say(says, by, card=card)
        elif kind == "wait":
            self.wait(one_of(WAITS, what))
        elif kind == "deliver" and self.under_way:
            self.deliver(which % len(self.under_way))
        elif kind == "fail" and self.under_way:
            effect = self.under_way.pop(which % len(self.under_way))
            self.happen(Failed(effect=effect.id, cause="The model is down."))
        elif kind == "settle":
            self.settle()

    def _filled(self, text, which):
        """Mostly about an open question, and sometimes about any."""
        numbers = [asked.number for asked in answerable(self.session)]
        every = " ".join(f"{number}{one_of('ab', which)}" for number in numbers)
        return text.format(n=one_of([*numbers * 3, *self.session.asked] or [1], which), all=every)

    def bring_to_an_end(self):
        """As a decider would who wants no more than that."""
        for _turn in range(MOST_TURNS_TO_END):
            self.settle()
            session = self.session
            if not session.unfinished:
                return
            if session.status != "active" or session.failures:
                text = "resume"
            elif session.offer:
                text = "accept"
            else:
                text = "overrule " + "\n".join(
                    f"{asked.number}{'a' if asked.question.options else ': 5'}"
                    for asked in answerable(session)
                )
            self.say(text, session.decider)
        raise AssertionError(f"The decider cannot end it:\n{self.last}")


def check(session):
    for asked in session.asked.values():
        letters = set(asked.question.letters)
        assert all(set(b.picks) <= letters for b in asked.ballots.values()), "A pick is no option."
    if session.status == "active":
        busy = session.pending or session.failures
        assert busy or session.offer or answerable(session), "It waits for nothing."
        assert not (session.round and session.offer), "It asks two things at once."
    if session.status == "finished":
        assert (session.round or session.offer) is None, "It finished with a question open."
        recorded = session.artifact.data.decisions
        assert list(recorded) == session.progress.decisions, "The record and session differ."
        assert all(made.choice for made in recorded), "A decision chose nothing."
        for made in recorded:
            assert made.decided_by not in {v.person for v in made.dissent if not v.against}, (
                "They overruled themselves."
            )


def command(text):
    return Move("command", "ann", COMMANDS.index(text), 0)


SETTLE, FAIL = Move("settle", "ann", 0, 0), Move("fail", "ann", 0, 0)
WRITE_INS = [
    Move("answer", by, ANSWERS.index("{n}: my own way"), n)
    for n in range(3)
    for by in ("bob", "cy")
]
EXPIRE = Move("wait", "ann", WAITS.index(31 * DAY), 0)

moves = st.builds(
    Move,
    st.sampled_from(KINDS),
    st.sampled_from(("ann", "ann", "ann", "bob", "cy")),
    st.integers(0, 59),
    st.integers(0, 11),
)


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(FLAGS),
    st.sets(st.sampled_from(TWISTS), max_size=3),
    st.lists(moves, min_size=15, max_size=40),
)
@example("", set(), [SETTLE, command("accept"), SETTLE, command("undo"), EXPIRE])
@example("--with @bob @cy", {"shapes"}, [SETTLE, *WRITE_INS, FAIL, SETTLE, command("close")])
@example("--quick", {"file"}, [FAIL, command("correct: only for admins")])
def test_any_conversation_can_be_brought_to_an_end(flags, twists, conversation):
    table = SlowTable(flags, twists)
    for move in conversation:
        table.play(move)
    table.bring_to_an_end()
