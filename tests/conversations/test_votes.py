"""Votes as teams hold them."""

from tests.core.test_voting import ONE, REQUEST
from tests.standins.replies import gap

LABEL = "Email first, then chat after 10 min"


def vote(chat, **ballots):
    chat.model.script("decisions", {"questions": [ONE]})
    chat.start(f"--with @bob @cy {REQUEST}")
    cast(chat, **ballots)


def cast(chat, **ballots):
    for person, text in ballots.items():
        chat.say(text, by=person)


def test_a_compromise_on_the_last_ballot_is_put_to_the_others(team_chat):
    chat = team_chat
    chat.model.script("write_in", {"label": LABEL})
    vote(chat, ann="1a because audits", bob="1b", cy="1: do both, chat after 10 min")
    assert (chat.artifact, sorted(chat.pinged()[-2:])) == (None, ["ann", "bob"])
    chat.click("1e", by="bob")
    chat.click("1e")
    [made] = chat.artifact["data"]["decisions"]
    assert (made["choice"], made["rule"]) == (LABEL, "consensus")
    assert made["votes"][-1]["words"] == "do both, chat after 10 min"
    assert [(v["choice"], v["reason"]) for v in made["earlier_votes"]] == [("Email", "audits")]


def test_the_same_idea_counts_for_one_option_unless_its_writer_objects(team_chat):
    chat = team_chat
    chat.model.script("write_in", {"label": "Fax"}, {"same_as": "e"})
    vote(chat, bob="1: by fax", cy="1: on paper")
    assert "I counted that for 1e: Fax" in chat.told("cy")
    cast(chat, cy="separate 1", ann="1e")
    chat.click("stay 1", by="bob")
    [made] = chat.artifact["data"]["decisions"]
    assert [v["choice"] for v in made["votes"]] == ["Fax", "Fax", "on paper"]


def test_an_overrule_gets_its_reason_and_a_late_view_is_kept(team_chat):
    chat = team_chat
    vote(chat, bob="1a because audits", cy="1a", ann="overrule 1c")
    assert "2 of 2 chose “Email”, and you chose “SMS”" in chat.told("ann")
    cast(chat, dee="1b because we live there", ann="our contract demands SMS")
    assert "late view: Chat" in chat.told("dee")
    [made] = chat.artifact["data"]["decisions"]
    assert (made["rule"], made["reasoning"]) == ("overrule", "our contract demands SMS")
    assert [(v["person"], v["reason"]) for v in made["late_views"]] == [("dee", "we live there")]
    assert (made["votes"][0]["choice"], made["votes"][0]["reason"]) == ("Email", "audits")


def test_the_gate_is_voted_on_but_permission_is_not(team_chat):
    chat = team_chat
    kind = gap("Kind", "Which payments are meant by this?", "Cards", "Wires")
    leave = gap("Sending", "May we message real customers?", "Yes", "No", unresolved="authority")
    chat.model.script("gate", {"gaps": [kind]}, {"gaps": [leave]})
    vote(chat, bob="1b", cy="1b", ann="1a")
    cast(chat, bob="2a", cy="2a", ann="2b because not yet")
    cast(chat, bob="3a", cy="3a", ann="3a")
    assert chat.choices == ["Wires", "No", "Email"]
    assert "Your answer is wanted" not in chat.text
    assert "Understood" not in chat.text


def test_a_written_in_role_asks_its_questions_and_has_its_section(team_chat):
    chat = team_chat
    chat.start(f"--brainstorm --count 1 --with @bob {REQUEST}")
    cast(chat, ann="accept", bob="accept")
    cast(chat, bob="4: security engineer", ann="4d")
    assert "Security engineer (role 1 of 1)" in chat.text
    cast(chat, ann="accept", bob="accept")
    assert chat.artifact["data"]["brainstorm"]["selected_roles"] == ["Security engineer"]
    assert any("## Security engineer" in text for text in chat.files().values())
