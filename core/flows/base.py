"""What a flow can do. The engine calls these hooks; the shared round does the rest."""

from abc import ABC, abstractmethod

from core.cards.parts import File, Section
from core.locales import line
from core.state.artifact import Artifact, Decision
from core.state.progress import Stage
from core.state.questions import Answer
from core.state.session import Session


class Flow(ABC):
    """Keeps no state of its own: what it needs to remember goes in `session.progress`.

    A model's reply goes to the function that is marked `@takes` for its analysis.
    """

    @abstractmethod
    def begin(self, session: Session) -> None:
        """The session has entered this flow's stage."""

    def poll(self, session: Session) -> None:
        """Called after every event, for a flow that waits for several things at once."""
        return

    def answered(self, session: Session, answers: list[Answer]) -> None:
        """Every question of the flow's round is settled, and its decisions are recorded."""
        return

    def chosen(self, session: Session, tag: str, words: str, text: str) -> None:
        """The decider took an offer: with one of its `words`, or else with their own `text`."""
        return

    def enough(self, session: Session) -> None:
        session.progress.enough = True
        session.acknowledge(session.actor, line("I will ask no more than I must."))


class MainFlow(Flow):
    """What a mode does once the gate has passed. It ends by entering the `ending` stage."""

    first_stage: Stage = "gate"
    """What follows the opening, and a correction."""
    confirms_research = True
    lenient_gate = False
    asks_deferred = False
    """It asks what the gate left in `progress.queue`; otherwise the gate asks what is required."""
    has_spec_call = False
    """A change to a decision reopens those that rested on it, and then the spec is written anew."""
    revises_in_place = False
    """A closed answer can change without taking back what followed it."""

    def title(self, request: str) -> str:
        return request.strip().partition("\n")[0]

    def ask_more(self, session: Session) -> bool:
        """Reopen a finished session for more questions. False if the flow has none."""
        return False

    def revised(self, session: Session) -> None:
        """A decision of a closed round has been changed in place."""
        return

    def amended(self, session: Session, decision: Decision) -> None:
        """A finished session's decision has changed."""
        session.progress.enter("ending")

    def headline(self, session: Session) -> tuple[Section, ...]:
        """What the root card shows of the flow's progress."""
        return ()

    def details(self, session: Session) -> tuple[Section, ...]:
        """What `status` adds."""
        return ()

    def completed(self, session: Session, artifact: Artifact) -> Artifact:
        """The artifact with whatever the flow adds to it."""
        return artifact

    def documents(self, session: Session, artifact: Artifact) -> tuple[File, ...]:
        """Files to attach beside the artifact and its brief."""
        return ()

    def closing(self, session: Session) -> tuple[Section, ...]:
        """What the final card adds."""
        return ()
