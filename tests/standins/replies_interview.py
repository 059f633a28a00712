"""The stand-in's side of an interview. It follows the prompts' rules, from the prompt alone."""

import re

from tests.standins.replies import is_chinese, proposal, section, sizing

WEIGHTS = {
    "intent": 0.27,
    "outcome": 0.22,
    "scope": 0.18,
    "constraints": 0.14,
    "success": 0.09,
    "context": 0.10,
}
SUBJECTS = """
    guests archives outages exports renewals duplicates weekends refunds imports reminders drafts
    audits quotas languages holidays backups invitations deadlines attachments departures mergers
    trials disputes receipts passwords tablets printers interns vendors budgets migrations outliers
    translations approvals bookmarks
""".split()  # noqa: SIM905
TOPICS = ("purpose", "behaviour", "data", "interaction", "failures", "done")


def components_in(call):
    """The active components' scores by name; empty where unscored."""
    rows = (row.split(" | ") for row in section(call.prompt, "components").splitlines())
    return {
        name: {d: float(s) for d, s in re.findall(r"(\w+) ([\d.]+)", rest[1])}
        if rest[0].startswith("ambiguity")
        else {}
        for name, *rest in rows
        if rest[0] != "deferred"
    }


def scored(component, level, **others):
    """One component's scores: all at `level`, but for the dimensions named."""

    def entry(name):
        score = others.get(name, level)
        if isinstance(score, dict):
            return {"reason": "Partly stated.", "gap": f"More on {name}."} | score
        gap = f"More on {name}." if score < 0.9 else ""
        return {"score": score, "reason": "As the answers state it.", "gap": gap}

    return {"component": component} | {name: entry(name) for name in WEIGHTS}


def question(call, component):
    asked = len(section(call.prompt, "asked").splitlines())
    left_out = section(call.prompt, "constraints").count("scope: ")
    index = asked + left_out
    subject = SUBJECTS[index % len(SUBJECTS)]
    text = f"Should {component} handle {subject}, {SUBJECTS[(index * 2 + 7) % len(SUBJECTS)]} too?"
    labels = (f"Handle {subject} simply", f"Handle {subject} in full")
    return proposal(subject.title(), text, *labels, topic=TOPICS[index % len(TOPICS)])


def aimed_question(call, scores):
    """The next question, aimed by the rule that the instructions give."""

    def ambiguity(name):
        return round(1 - sum(WEIGHTS[d] * score for d, score in scores[name].items()), 6)

    ranked = sorted(scores, key=ambiguity, reverse=True)
    unbounded = [name for name in ranked if scores[name].get("scope", 0) < 0.5]
    component = (unbounded or ranked)[0]
    aim = "scope" if unbounded else min(WEIGHTS, key=scores[component].get)
    rule = section(call.prompt, "next")
    stance = re.search(r"Stance: (\w+)", rule)[1]
    if f"{component} above" in rule and ambiguity(component) > 0.3:
        stance = "ontologist"
    return question(call, component) | {"component": component, "aim": aim, "stance": stance}


def components(call):
    names = ("核心流程", "管理后台") if is_chinese(call) else ("Core workflow", "Administration")
    names = list(components_in(call)) or names
    return {
        "changes_project": bool(section(call.prompt, "project")),
        "components": [{"name": name, "summary": "One part of the idea."} for name in names],
        "question": question(call, names[0]),
    }


def assessment(call, gain=0.2):
    """Each answer makes its component clearer by `gain`, and its own dimension clear."""
    scores, latest = components_in(call), section(call.prompt, "latest")
    about = re.search(r"\((.*), (\w+)\): ", latest)
    component, dimension = about.groups() if about else (next(iter(scores)), "intent")
    before = scores[component] or dict.fromkeys(WEIGHTS, 0.35)
    scores[component] = {d: min(0.95, round(score + gain, 2)) for d, score in before.items()}
    scores[component][dimension] = 0.95
    answer = re.search(r"^A: (.*)", latest, re.MULTILINE)
    facts = [{"text": f"{component}: {answer[1]}.", "kind": "fact"}] if answer else []
    if "non_goal" not in section(call.prompt, "facts"):
        decider = "Would it have to be installed from an app store?"
        facts.append({"text": "No mobile app.", "kind": "non_goal", "decider": decider})
    owns = {"verb": "owns", "entity": "Item"}
    return {
        "facts": facts,
        "entities": [
            {"name": "User", "type": "actor", "fields": ["name"], "relationships": [owns]},
            {"name": "Item", "type": "core", "fields": ["title", "state"]},
        ],
        "scores": [scored(component, 0, **scores[component])],
        "question": aimed_question(call, scores),
    }


def look_up(call):
    reply = assessment(call, gain=0)
    paths = re.findall(r"^--- (.*)", section(call.prompt, "project"), re.MULTILINE)
    findings = [{"text": "The project has a place for this.", "source": p} for p in paths[:1]]
    return {"findings": findings, "scores": reply["scores"], "question": reply["question"]}


def worded(call):
    return question(call, re.match(r"Component: (.*)", section(call.prompt, "target"))[1])


def design(call):
    if section(call.prompt, "design"):
        return {"decisions": []}
    name = next(iter(components_in(call)))
    storage = proposal("Storage", f"Where does {name} keep its records?", "Postgres", "Files")
    updates = proposal("Updates", f"How do changes in {name} reach people?", "Polling", "Push")
    return {
        "decisions": [
            updates | {"topic": "integrations", "depends_on": ["Storage"]},
            storage | {"topic": "data"},
        ]
    }


def edges(*triples):
    return [{"source": source, "label": label, "target": to} for source, label, to in triples]


def spec(call):
    names = list(components_in(call))
    facts = section(call.prompt, "facts")
    confirmed = [int(n) for n in re.findall(r"^(\d+) \[from-user(?![^\]]*disputed)", facts, re.M)]
    unbounded = re.findall(r"^(\d+) .* \| decider: none$", facts, re.MULTILINE)
    return sizing(call) | {
        "goal": sizing(call)["summary"],
        "criteria": [
            {"component": name, "text": "A saved item appears in the list.", "facts": confirmed}
            for name in names
            if confirmed
        ],
        "deciders": [{"fact": int(n), "decider": "Is it named in the item?"} for n in unbounded],
        "approach": "One service over one store.",
        "diagrams": {
            "topology": edges((names[0], "items", names[-1])),
            "module_api": {"fact": "One store.", "edges": edges(("Service", "save", "Store"))},
            "scenario": {"fact": "Users save items.", "edges": edges(("User", "saves", "App"))},
            "lifecycle": {"fact": "Items close.", "edges": edges(("Open", "finish", "Closed"))},
            "branching": {"fact": "No logic has more than one branch."},
        },
    }


REPLIES = {
    "interview_components": components,
    "interview_round": assessment,
    "interview_question": worded,
    "interview_lookup": look_up,
    "interview_search": lambda call: {"findings": ["The usual limit is 100 requests a minute."]},
    "interview_design": design,
    "interview_spec": spec,
}
