"""What the Markdown exports say about an artifact, worked out once for all their templates."""

import re
from dataclasses import dataclass

from core.artifacts.labels import topic_label
from core.base.words import clip
from core.locales import _
from core.state.artifact import Alternative, Artifact, Coverage, Data, Decision, Scenario, Spec

_SCENARIO_TOPICS = ("purpose", "interaction")


@dataclass(frozen=True)
class Outline:
    artifact: Artifact

    @property
    def data(self) -> Data:
        return self.artifact.data

    @property
    def title(self) -> str:
        return (
            clip(" ".join((self.data.title or self.data.topic).split()), 120) or self.artifact.slug
        )

    @property
    def spec(self) -> Spec:
        return self.data.spec or Spec()

    @property
    def assumed(self) -> list[str]:
        outside = f"{_('Out of scope')}: "
        return [
            outside * (each in self.spec.out_of_scope) + each.text
            for each in self.spec.statements
            if each.assumed
        ]

    @staticmethod
    def told(scenario: Scenario) -> str:
        text = _(
            "Given {given}, when {when}, then {then}",
            given=scenario.given,
            when=scenario.when,
            then=scenario.then,
        )
        return f"{text} ({_('assumption')})" if scenario.assumed else text

    @property
    def day(self) -> str:
        found = re.match(r"\d{4}-\d\d-\d\d", self.data.date, re.ASCII)
        return found[0] if found else ""

    @property
    def in_force(self) -> list[Decision]:
        return [decision for decision in self.data.decisions if not decision.superseded_by]

    @property
    def status(self) -> str:
        """In MADR's words."""
        if self.data.decisions and not self.in_force:
            successors = dict.fromkeys(decision.superseded_by for decision in self.data.decisions)
            return "superseded by " + ", ".join(successors)
        confirmed = any(decision.source == "user" for decision in self.in_force)
        return "accepted" if confirmed else "proposed"

    @property
    def decision_makers(self) -> list[str]:
        people = (each.decided_by for each in self.data.decisions if each.source == "user")
        return list(dict.fromkeys(filter(None, (self.data.decider, *people))))

    @property
    def consulted(self) -> list[str]:
        makers = set(self.decision_makers)
        voters = (vote.person for decision in self.data.decisions for vote in decision.votes)
        return [person for person in dict.fromkeys(voters) if person not in makers]

    @property
    def unwritten(self) -> list[Decision]:
        """Where there is no spec, the decisions have to stand in for it."""
        return [] if self.data.spec else self.in_force

    @property
    def on_scenarios(self) -> list[Decision]:
        return [decision for decision in self.unwritten if decision.topic in _SCENARIO_TOPICS]

    @property
    def on_success(self) -> list[Decision]:
        return [decision for decision in self.unwritten if decision.topic == "done"]

    @property
    def on_requirements(self) -> list[Decision]:
        elsewhere = (*_SCENARIO_TOPICS, "done")
        return [decision for decision in self.unwritten if decision.topic not in elsewhere]

    @property
    def stories(self) -> tuple[str, ...]:
        """`data.scenarios`, unless they only repeat the spec's."""
        return () if self.spec.acceptance else self.data.scenarios

    @property
    def gaps(self) -> list[str]:
        """A spec says what is missing from a topic. Only with none is a topic merely named."""
        asked = {gap.topic for gap in self.spec.gaps}

        def topics(coverage: Coverage) -> str:
            found = (topic for topic, had in self.data.coverage.items() if had == coverage)
            return "; ".join(topic_label(topic) for topic in found if topic not in asked)

        missing, partial = topics("missing"), "" if self.data.spec else topics("partial")
        lines = (
            *(gap.question for gap in self.spec.gaps),
            missing and _("Not discussed: {topics}", topics=missing),
            partial and _("Only in part: {topics}", topics=partial),
        )
        return list(filter(None, lines))

    @staticmethod
    def rejected(decision: Decision) -> list[Alternative]:
        offered = {option.label: option for option in decision.options}
        return [offered.get(label) or Alternative(label=label) for label in decision.rejected]

    @staticmethod
    def considered(decision: Decision) -> list[Alternative]:
        """The options that were offered, and any answer given in people's own words."""
        offered = {option.label: option for option in decision.options}
        labels = (*offered, *([decision.choice] * decision.in_own_words), *decision.rejected)
        return [offered.get(label) or Alternative(label=label) for label in dict.fromkeys(labels)]

    @staticmethod
    def chose(decision: Decision, option: Alternative) -> bool:
        return option.label in (decision.choice, *decision.picked)
