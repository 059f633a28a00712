"""Round 0: the parts of an idea that can be clarified independently."""

from pydantic import Field

from core.analyses.base import Problem
from core.base.limits import TEXT_CHARS
from core.base.values import Value
from core.base.words import clip, normalise
from core.flows.interview.analyses.dossier import Interviewing
from core.flows.interview.analyses.evidence import Found
from core.flows.interview.analyses.questions import HOW_TO_PROBE, CitedQuestion

MOST_COMPONENTS = 8
NAME_CHARS = 60


class ProposedComponent(Value):
    name: str = Field(description="One to three words.")
    summary: str = Field(description="What it is for, in one short sentence.")
    deferred: bool = Field(False, description="Only if people have put it off.")


class Topology(Value):
    changes_project: bool = Field(description="There is a <project>, and the idea changes it.")
    findings: tuple[Found, ...] = Field((), description="Up to six facts that bear on the idea.")
    components: tuple[ProposedComponent, ...] = Field(description=f"At most {MOST_COMPONENTS}.")
    question: CitedQuestion


class ListComponents(Interviewing[Topology]):
    name = "interview_components"
    reply_type = Topology
    reads = ("project", "code", "research", "conversation", "decided")
    instructions = f"""
    You open an interview about a large, vague idea. List its components: outcomes that can be
    clarified independently, because one could succeed while another fails. Glue, layers and chores
    (API, database, tests) are not components. Most ideas have one to four. Add none that the idea
    does not imply, and put the most central first. If there are <components> already, change only
    what <change> or <corrections> ask for, and keep the other names exactly.
    Note what the project, documents and research establish, each fact with its source.
    Then word the first question: name something on the border of the first component that is not
    deferred, and ask whether it is in or out. {HOW_TO_PROBE}"""

    def prompt(self) -> str:
        return self.briefing.text(change=clip(self.about.change, self.briefing.room or TEXT_CHARS))

    def problems(self, reply: Topology) -> list[Problem]:
        names = [normalise(component.name) for component in reply.components]
        faults = {
            f"List 1 to {MOST_COMPONENTS} components.": not 1 <= len(names) <= MOST_COMPONENTS,
            "Give each component a short name of its own.": len(set(names)) < len(names)
            or not all(0 < len(name) <= NAME_CHARS for name in names),
        }
        return [Problem("components", fault) for fault, found in faults.items() if found]
