"""Brainstorms through the adapters, the store and the output folder."""

import json

import pytest

from tests.conversations.conftest import open_chat

REQUEST = "--brainstorm --count 1 build a clinic booking platform"
SLUG = "build-clinic-booking-platform"
TEAM = ("bob", "cy", "dee", "eve", "ann")
OFFER = "This topic already has guidance"


@pytest.fixture
def terminal(tmp_path):
    with open_chat("terminal", tmp_path) as opened:
        yield opened


def accept(chat, rounds=3):
    for _round in range(rounds):
        chat.say("accept")


def test_five_people_with_a_tie_a_changed_vote_an_overrule_and_a_conflict(chat):
    chat.start("--brainstorm --count 2 build a clinic booking platform")
    chat.say("1a 2b 3a")

    chat.choose("pick 4", ["a", "b"], by="bob")
    chat.click("done 4", by="bob")
    for name, ballot in (("cy", "4a 4b"), ("dee", "4a,c"), ("eve", "4ac"), ("ann", "4ad")):
        chat.say(ballot, by=name)
    chat.say("close")
    assert "The vote on 4 is tied." in chat.text
    chat.say("4c")
    assert set(chat.pinged()) >= set(TEAM) - {"ann"}

    chat.say("5a 6a 7a", by="bob")
    chat.click("5b", by="bob")
    for name, ballot in (("cy", "5b 6a 7a"), ("dee", "5b 6a 7a"), ("eve", "5a 6a 7a")):
        chat.say(ballot, by=name)
    assert "First visits" not in chat.text.partition("System architect (role 1 of 2)")[2]
    chat.say("5a 6a 7a")

    chat.say("8a because nobody knows patients better", by="bob")
    chat.say("9a 10a", by="bob")
    for name in ("cy", "dee", "eve"):
        chat.say("8a 9a 10a", by=name)
    chat.say("overrule 8b because we have no designer")
    chat.say("9a 10a")

    assert "D-005 Peak load: A vendor (System architect), D-008 First visits" in chat.text
    for name in TEAM:
        assert chat.artifact is None
        chat.say("11a" if name == "eve" else "11b", by=name)

    made = {decision["id"]: decision for decision in chat.artifact["data"]["decisions"]}
    assert [(made[name]["choice"], made[name]["rule"]) for name in ("D-004", "D-005", "D-008")] == [
        ("System architect; UX expert", "tie-break"),
        ("A vendor", "majority"),
        ("A vendor", "overrule"),
    ]
    assert {"person": "bob", "choice": "A vendor", "reason": ""} in made["D-005"]["votes"]
    assert (made["D-011"]["choice"], len(made["D-011"]["votes"])) == ("The second choice", 5)
    files = chat.files()
    statements = files["guidance-specification.md"].partition("## Appendix")[0]
    assert "?" not in statements
    assert "Rationale: we have no designer" in statements
    assert "Dissent: bob, cy, dee, eve" in statements
    assert "Resolves: D-005, D-008" in statements
    assert "nobody knows patients better" in files[f"clarify-{SLUG}.md"]
    roles = json.loads(files["workflow-session.json"])["selected_roles"]
    assert roles == ["system-architect", "ux-expert"]
    assert "The guidance passed its checks" in chat.text
    assert "✓ Conflicts · ✓ Guidance" in chat.text


def test_a_channel_remembers_its_guidance_until_it_is_forgotten(slack):
    slack.start(REQUEST)
    accept(slack)
    first = slack.peer.thread
    slack.start("--brainstorm GOAL: Build a clinic booking platform SCOPE: web")
    assert OFFER in slack.text
    slack.click("cancel")
    assert not slack.model.calls_to("precedents")

    slack.peer.thread = first
    slack.say("forget")
    assert not slack.rig.store.redis.keys("*guidance*")
    slack.start(REQUEST)
    assert "Reply like 1a 2a 3a" in slack.text


def test_the_folder_holds_the_marker_the_context_and_the_guidance(terminal):
    (terminal.folder / "pyproject.toml").write_text('[project]\ndependencies = ["django"]\n')
    folder = terminal.out / ".workflow" / f"WFS-{SLUG}"
    terminal.start(REQUEST)
    assert "✓ Project context · ▸ Intent" in terminal.text
    assert [path.name for path in folder.iterdir()] == [".active-brainstorming"]
    accept(terminal)
    assert sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*[dn]")) == [
        ".brainstorming/guidance-specification.md",
        ".process/context-package.json",
        "workflow-session.json",
    ]
    assert not (folder / ".active-brainstorming").exists()
    assert "django" in (folder / ".process/context-package.json").read_text().lower()


def test_a_forgotten_brainstorm_leaves_nothing_in_the_folder(terminal):
    terminal.start(REQUEST)
    terminal.say("forget")
    assert list(terminal.out.iterdir()) == []


def test_guidance_in_the_folder_is_updated_though_the_store_has_lost_it(terminal):
    terminal.start(REQUEST)
    terminal.say("1b 2b 3b")
    accept(terminal, 2)
    terminal.rig.store.redis.flushall()

    terminal.start(REQUEST)
    for reply in ("update", "1b", "2c 3c 4c"):
        terminal.say(reply)
    assert f"clarify-{SLUG}-2.json" in terminal.files()
    assert [path.name for path in (terminal.out / ".workflow").iterdir()] == [f"WFS-{SLUG}"]
    guidance = terminal.files()["guidance-specification.md"]
    assert "Users: Enterprises" in guidance
    assert "Peak load: Nobody" in guidance


def test_guidance_without_its_record_can_only_be_replaced(terminal, tmp_path):
    path = terminal.out / f".workflow/WFS-{SLUG}/.brainstorming/guidance-specification.md"
    path.parent.mkdir(parents=True)
    path.write_text("Ours.")
    terminal.start("--brainstorm idea.md", files={"idea.md": b"# Build a clinic booking platform"})
    assert sorted(set(terminal.controls())) == ["cancel", "correct:", "regenerate"]
    terminal.say("cancel")
    assert terminal.files() == {"guidance-specification.md": "Ours."}


@pytest.mark.parametrize(
    "topics",
    [
        ("build a booking platform for clinics", "build a booking platform for hotels"),
        ("为我们公司的客户设计一个全新的预约系统", "为我们公司的客户设计一个全新的支付系统"),
    ],
)
def test_another_topic_with_the_same_slug_gets_a_folder_of_its_own(terminal, topics):
    def headings():
        paths = terminal.out.glob(".workflow/*/.brainstorming/*.md")
        return {path: path.read_text(encoding="utf-8").splitlines()[0] for path in paths}

    for topic in (*topics, *reversed(topics)):
        before = headings()
        terminal.start(f"--brainstorm --count 1 {topic}")
        assert ("keep both" in terminal.controls()) == (len(before) == 1)
        accept(terminal, 4 if before else 3)
        assert before.items() <= headings().items()
    assert [sum(topic in text for text in headings().values()) for topic in topics] == [1, 1]
    assert not list(terminal.out.rglob(".active-brainstorming"))


def test_an_update_keeps_the_scope_the_context_and_the_count(terminal):
    terminal.start("--brainstorm --count 1 GOAL: clinic booking SCOPE: web CONTEXT: 200 clinics")
    accept(terminal)
    terminal.start("--brainstorm clinic booking")
    for reply in ("update", "1b", "2c 3c 4c"):
        terminal.say(reply)
    files = terminal.files()
    assert "Peak load: Nobody" in files["guidance-specification.md"]
    assert "- Scope: web\n- Context: 200 clinics" in files["guidance-specification.md"]
    assert json.loads(files["workflow-session.json"])["count_parameter"] == 1
