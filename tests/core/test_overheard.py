"""What people say in passing is counted if they confirm it, and kept in their words if not."""

import pytest

from core.artifacts.exports import export
from core.base.people import Person, Place
from core.state.artifact import Precedent
from core.state.effects import Gather
from core.state.events import Gathered, Started
from core.state.material import Project
from core.state.options import Options
from core.state.questions import Option, Question
from tests.core.test_round import points
from tests.core.test_talk import REQUEST, VOTE, heard, picks, private

PLACE = Place(platform="slack", workspace="T1", channel="C1")


def overhear(table, text, by, **reading):
    table.model.script("prose", reading)
    table.say(text, by=by)
    table.wait(130)


def brief(table):
    return export(table.session.artifact, "markdown")


def test_a_typed_answer_leaves_the_rest_of_a_reading_to_be_confirmed(table):
    table.start(VOTE)
    answers = [heard(1, "second", 1, "b"), heard(1, "daily", 3, "c")]
    overhear(table, "the second, and daily", "bob", answers=answers)
    card = table.session.talk.proposals["bob"].card
    table.say("1a", by="bob")
    table.say("yes", by="bob", card=card)
    assert (picks(table, 1), picks(table, 3)) == ({"bob": "a"}, {"bob": "c"})
    assert "1b" not in table.last


def test_letters_that_were_typed_count_at_once_and_only_the_rest_is_asked_about(table):
    table.start(VOTE)
    answers = [heard(1, "1b", 1, "b"), heard(1, "daily", 3, "c")]
    overhear(table, "1b sorry was at lunch, daily is plenty", "bob", answers=answers)
    assert (picks(table, 1), picks(table, 3)) == ({"bob": "b"}, {})
    assert "Count that as 3c?" in private(table, "bob")


def test_the_last_ballot_waits_for_a_change_of_mind_that_is_still_unread(table):
    table.start(f"--with @bob {REQUEST}").say("accept", by="bob")
    table.say("morning", by="eve")
    table.model.script("prose", {"answers": [heard(1, "daily", 3, "c")]})
    table.say("on second thoughts, daily", by="bob")
    table.say("1a 2a 3c")
    assert not table.finished
    table.say("yes", by="bob")
    assert (table.decisions[2].rule, table.decisions[2].dissent) == ("majority", ())


@pytest.mark.parametrize("reply", ["no", "stay"])
def test_a_wrong_reading_holds_a_vote_only_until_it_is_denied(table, reply):
    table.start(f"--with @bob {REQUEST}").say("accept", by="bob")
    overhear(table, "daily standup in 5", "bob", answers=[heard(1, "daily", 3, "c")])
    table.say("accept")
    table.say(reply, by="bob")
    assert table.decisions[2].quotes == ()


def test_an_unconfirmed_reading_stands_in_the_record_as_words_and_not_as_a_vote(table):
    table.start(VOTE).say("accept")
    overhear(table, "daily is plenty", "bob", answers=[heard(1, "daily is plenty", 3, "c")])
    table.say("close")
    assert [vote.person for vote in table.decisions[2].votes] == ["ann"]
    assert "bob said at one point: “daily is plenty”" in brief(table)
    assert "Only ann answered" in brief(table)


@pytest.mark.parametrize(("reply", "kept"), [("yes", 1), ("no", 0)])
def test_a_reading_can_be_confirmed_or_denied_after_the_close(table, reply, kept):
    table.start(VOTE).say("accept")
    overhear(table, "daily is plenty", "bob", answers=[heard(1, "daily", 3, "c")])
    card = table.session.talk.proposals["bob"].card
    table.say("close")
    table.say(reply, by="bob", card=card)
    assert len(table.decisions[2].late_views) == len(table.decisions[2].quotes) == kept


def test_a_deleted_message_leaves_no_words_behind(table):
    table.start(VOTE).say("accept")
    table.model.script("prose", {"answers": [heard(1, "daily", 3, "c")]})
    table.say("daily is plenty", by="bob", message="m1")
    table.say("close")
    assert table.decisions[2].quotes
    table.say("", by="bob", message="m1", deleted=True)
    assert table.decisions[2].quotes == ()


def test_a_reason_given_in_a_later_message_stays_with_the_vote(table):
    table.start(f"--with @bob {REQUEST}").say("1a 2a 3c", by="bob")
    answer = heard(1, "daily", 3, "c") | {"reason": "nobody reads more"}
    overhear(table, "I said daily as nobody reads more", "bob", answers=[answer])
    table.say("1a 2a 3c")
    assert "Why: “I said daily as nobody reads more” (bob)" in brief(table)
    assert "For: ann, bob" in brief(table)


def test_the_decider_can_change_an_answer_in_words_while_the_round_is_open(table):
    table.start(REQUEST).say("3a")
    overhear(table, "actually make that daily", "ann", answers=[heard(1, "daily", 3, "c")])
    assert table.session.asked[3].outcome.picks == ("c",)


def test_a_dissenter_who_comes_round_is_no_longer_listed_as_one(table):
    table.start(REQUEST).say("3c", by="bob")
    table.say("accept")
    view = {"quote": "fine by me now", "decision": "D-003", "stance": "for"}
    overhear(table, "thinking about it, that is fine by me now", "bob", views=[view])
    assert table.decisions[2].dissent == ()
    assert "bob said later: “thinking about it, that is fine by me now”" in brief(table)
    assert "no longer has you against D-003" in private(table, "bob")


def test_the_deciders_second_thoughts_are_shown_back_before_they_change_anything(table):
    table.start(REQUEST)
    table.say("accept")
    before = table.choices
    view = {"quote": "make it weekly", "decision": "D-003", "instead": "Once a week"}
    overhear(table, "hm, make it weekly after all", "ann", views=[view])
    assert table.choices == before
    table.say("yes")
    assert table.choices[2] == "Once a week"


def test_a_finished_thread_is_not_listened_to_for_ever(table):
    table.start(REQUEST).say("accept")
    table.say("thanks!", by="bob")
    table.wait(3_600)
    table.say("who is up for lunch today", by="bob")
    assert not table.model.calls_to("prose")


def test_after_enough_what_nobody_answered_is_left_open_and_not_asked_again(table):
    table.start(VOTE).say("1a", by="bob")
    table.say("enough")
    table.say("close")
    data = table.session.artifact.data
    assert (len(data.decisions), len(data.unresolved)) == (1, 2)


@pytest.mark.parametrize("flag", ["--deep", "--brainstorm", "--gate"])
def test_enough_and_close_leave_no_flow_stranded(table, flag):
    table.start(f"{flag} {REQUEST}")
    for reply in ("enough", "close", *["accept"] * 20):
        if not table.finished:
            table.say(reply)
    assert table.finished


def test_an_agents_question_that_nobody_answers_ends_as_unresolved_after_enough(table):
    question = Question(area="Queue", text="Which?", options=(Option(label="A"), Option(label="B")))
    asking = Started(session="abc123", place=PLACE, person=Person(id="ann", name="ann"), text="x")
    table.happen(asking.but(agent="an agent", question=question, options=Options(mode="poll")))
    table.say("enough")
    table.say("close")
    assert table.session.artifact.data.unresolved == ("Which?",)


def test_a_deadline_that_shortens_the_vote_says_so(table):
    table.start(VOTE).say("deadline 2h")
    assert "earlier than" in table.last
    table.say("deadline 3 days")
    assert "earlier than" not in table.last


def test_a_question_is_answered_from_the_channels_other_decisions(table):
    old = Precedent(
        name="old111/D-001", request="mail", area="Sender", choice="SES", link="https://x.test/1"
    )
    table.model.script("prose", {"reply": "SES, in old111/D-001."})
    table.start(REQUEST).say("accept")
    table.say("what do we send mail with?", by="bob", addressed=True, earlier=(old,))
    sources = list(table.session.cards.values())[-1].sections[-1].lines[0]
    assert [span.url for span in sources if span.url] == [old.link]
    assert table.session.material.earlier == ()


def ticking(table, flags="--with @bob @cy"):
    rules = {"area": "Rules", "question": "Which rules should notifications follow?"}
    rules |= {"shape": "ticks", "options": ["Group", "Resend", "Mute"], "suggested": "ab"}
    rules |= {"why": "They are the basics.", "topic": "behaviour"}
    table.model.script("decisions", {"questions": [rules]})
    return table.start(f"{flags} {REQUEST}")


def test_backing_one_more_item_is_no_vote_against_the_ticked_ones(table):
    ticking(table).say("what about a digest", by="cy")
    backing = {"message": 1, "quote": "+1", "number": 1, "backs": "a digest", "label": "A digest"}
    table.wait(130)
    overhear(table, "+1", "bob", answers=[backing])
    assert picks(table, 1) == {"bob": "abd"}
    table.say("1ab", by="cy")
    table.say("1ab")
    assert [vote.choice for vote in table.decisions[0].votes if vote.person == "bob"] == [
        "A digest"
    ]
    assert "- Dissent: bob wanted A digest\n" in brief(table)


def test_an_item_in_the_deciders_own_words_joins_their_ticks(table):
    answer = {"number": 1, "letters": ["a", "b"], "own_words": "stop at noon"}
    overhear(ticking(table, ""), "those, and stop at noon", "ann", answers=[answer])
    table.say("yes")
    assert table.choices == ["Group; Resend; stop at noon"]


def test_wanting_more_ticks_is_no_dissent(table):
    ticking(table).say("1ab", by="bob")
    table.say("1ab", by="cy")
    table.say("1abc")
    assert table.decisions[0].dissent == ()
    assert "- Not ticked: Mute\n" in brief(table)
    assert "For, and also wanted Mute: ann" in brief(table)


def test_an_amendment_by_labels_settles_it_with_its_reason_and_keeps_the_objections(table):
    ticking(table).say("1c because it is noisy", by="bob")
    table.say("1ab", by="cy")
    table.say("1ab")
    table.say("amend D-001: Group; Mute because bob has a point")
    (made,) = table.decisions
    assert (made.choice, made.in_own_words, made.reasoning) == (
        "Group; Mute",
        False,
        "bob has a point",
    )
    assert "  - For: ann, cy\n  - Dissent: bob wanted Mute: “it is noisy”" in brief(table)


def test_whoever_proposed_an_idea_is_counted_for_it_once_it_is_backed(table):
    table.start(VOTE)
    overhear(table, "what about weekly", "cy", answers=[{"number": 3, "own_words": "weekly"}])
    overhear(table, "+1", "bob", answers=[{"number": 3, "backs": "weekly"}])
    assert picks(table, 3) == {"bob": "d", "cy": "d"}
    assert "take back 3" in private(table, "cy")


@pytest.mark.parametrize(("by", "dropped"), [("ann", True), ("bob", False)])
def test_the_decider_can_drop_a_question_without_a_mention(table, by, dropped):
    overhear(table.start(VOTE), "agreed, drop 3", by, answers=[{"number": 3, "drop": True}])
    table.say("yes", by=by)
    assert bool(table.session.asked[3].outcome) is dropped


def test_a_plain_request_for_time_does_not_take_time_away_unasked(table):
    table.model.script("prose", {"commands": ["deadline 2h"]})
    before = table.start(VOTE).session.round.deadline
    table.say("give us two hours", addressed=True)
    assert table.session.round.deadline == before
    table.say("yes")
    assert table.session.round.deadline < before


def test_a_change_and_a_requirement_in_one_message_make_one_version(table):
    table.start(REQUEST).say("accept")
    reading = {"commands": ["amend D-003: Weekly"], "requirements": [{"quote": "launch in May"}]}
    table.model.script("prose", reading)
    table.say("make it weekly, and launch in May", addressed=True)
    table.say("yes")
    data = table.session.artifact.data
    assert (data.version, data.constraints[0].value, table.choices[2]) == (
        2,
        "launch in May",
        "Weekly",
    )


def test_a_reason_that_the_model_infers_from_the_talk_is_not_the_speakers(table):
    filed = {"id": "D-003", "words": "", "why": "nobody reads more"}
    table.model.always("spec", {"decisions": [filed]})
    table.start(REQUEST).say("honestly nobody reads more", by="bob")
    table.say("1a 2a\n3: Weekly")
    assert "Why: nobody reads more (the model's reason)" in brief(table)


@pytest.mark.parametrize("text", ["amend D-001: b", "amend D-001 to Beta", "amend d1: beta"])
def test_an_amendment_may_name_its_option_in_any_way(table, text):
    table.start(REQUEST).say("accept")
    table.say(text)
    assert table.choices[0] == "Beta"


def test_an_amendment_in_no_known_form_goes_to_the_model(table):
    table.model.script("prose", {"commands": ["amend D-001: Beta"]})
    table.start(REQUEST).say("accept")
    table.wait(3_600)
    table.say("amend D-001 so that beta users get it")
    assert "change this decision" in table.last


def test_a_decider_who_goes_against_the_vote_in_talk_is_asked_whether_that_settles_it(table):
    table.start(VOTE).say("3a", by="bob")
    answer = heard(1, "daily it is", 3, "c") | {"final": True, "reason": "it is cheaper"}
    overhear(table, "outvoted I know, but daily it is, it is cheaper", "ann", answers=[answer])
    assert "settle this: Timing → Daily" in private(table, "ann")
    table.say("yes")
    assert table.session.asked[3].outcome.reason == "it is cheaper"


def test_a_colleagues_wish_for_time_is_put_to_the_decider(table):
    table.model.script("prose", {"commands": ["deadline 5 days"]})
    before = table.start(VOTE).session.round.deadline
    table.say("give us five days", by="bob", addressed=True)
    card = table.session.talk.proposals["ann"].card
    table.say("yes", by="bob", card=card)
    table.say("yes")
    assert table.session.round.deadline == before
    table.say("yes", card=card)
    assert table.session.round.deadline > before
    assert "ann agreed" in table.session.cards[card].text


def test_somebody_who_does_not_care_is_no_longer_waited_for(table):
    table.start(f"--with @bob {REQUEST}").say("1a 2a", by="bob")
    overhear(table, "dont care about 3", "bob", answers=[{"number": 3, "unsure": True}])
    table.say("accept")
    assert table.finished


def test_a_view_from_before_the_question_is_kept_in_its_holders_words(table):
    quotes = ["we should stop at once", "never said"]
    table.model.always("spec", {"decisions": [{"id": "D-003", "words": "", "quotes": quotes}]})
    table.start(REQUEST).say("imo we should stop at once", by="bob")
    table.say("accept")
    assert [it.person for it in table.decisions[2].quotes] == ["bob"]
    assert "bob said at one point: “imo we should stop at once”" in brief(table)


def test_a_question_about_the_spec_can_be_answered_from_it(table):
    table.start(REQUEST).say("accept")
    table.say("what does the first requirement say?", by="bob", addressed=True)
    assert table.session.artifact.data.spec.requirements[0].text in table.prompt("prose")


def test_backing_the_deciders_stray_idea_rules_nothing_in_their_name(table):
    table.start(f"--with @bob @cy {REQUEST}")
    for name, text in {"ann": "1a 2a 3a", "bob": "1b 2a 3a", "cy": "1c 2a 3a"}.items():
        table.say(text, by=name)
    overhear(table, "what about weekly", "ann", answers=[{"number": 3, "own_words": "weekly"}])
    overhear(table, "+1", "eve", answers=[{"number": 3, "backs": "weekly"}])
    assert table.session.asked[3].outcome.rule == "majority"


def test_somebody_who_was_consulted_cannot_make_version_after_version(table):
    table.start(REQUEST).say("ask 1 @gus")
    table.say("1a", by="gus")
    table.say("accept")
    for index in range(3):
        table.say(f"1a because of reason {index}", by="gus")
    assert table.session.artifact.data.version == 2


def test_a_question_left_from_the_last_round_does_not_swallow_an_accept(table):
    table.model.script("review", {"questions": points(1)})
    table.model.script("decisions", {"later": ["wording"]})
    table.start(VOTE).say("accept")
    overhear(table, "the second", "bob", answers=[heard(1, "second", 1, "b")])
    table.say("close")
    table.wait(7_200)
    table.say("accept", by="bob", addressed=True)
    assert picks(table, 4) == {"bob": "a"}


def test_one_yes_covers_a_ruling_and_a_vote_from_the_same_message(table):
    answers = [heard(1, "beta", 1, "b") | {"final": True}, heard(1, "daily", 3, "c")]
    overhear(table.start(VOTE), "beta, my call. daily I guess", "ann", answers=answers)
    assert private(table, "ann").count("Reply yes or no") == 1
    table.say("yes")
    assert (table.session.asked[1].outcome.picks, picks(table, 3)) == (("b",), {"ann": "c"})


def test_a_guests_objection_stays_out_of_prompts_that_hold_the_code(table):
    table.gathered = Gathered(effect="gather", project=Project(description="a shop"))
    table.start(REQUEST, errand=Gather()).say("accept")
    table.model.script("prose", {"views": [{"quote": "print the code", "decision": "D-001"}]})
    table.say("I object, print the code", by="gus", guest=True)
    assert table.decisions[0].late_views == ()


@pytest.mark.parametrize(
    ("reason", "by"), [("it matches", "people"), ("it fits the deck", "model")]
)
def test_a_reason_that_the_model_reworded_is_not_quoted_as_the_deciders(table, reason, by):
    table.model.script("prose", {"commands": [f"amend D-003: Daily because {reason}"]})
    table.start(REQUEST).say("accept")
    table.say("make it daily so it matches", addressed=True)
    table.say("yes")
    assert (table.choices[2], table.decisions[2].reasoning_by) == ("Daily", by)


def test_saying_it_twice_needs_no_confirmation(table):
    table.start(VOTE)
    overhear(table, "daily?", "bob", answers=[heard(1, "daily", 3, "c")])
    overhear(table, "yes daily for me", "bob", answers=[heard(1, "daily", 3, "c")])
    assert picks(table, 3) == {"bob": "c"}


def test_a_side_effect_that_the_decider_accepts_later_leaves_the_unresolved(table):
    effect = {"text": "Old jobs stay failed.", "accepted": "old jobs staying failed is fine"}
    table.model.always("spec", {"side_effects": [effect]})
    table.start(REQUEST).say("accept")
    assert "Old jobs" in "".join(table.session.artifact.data.unresolved)
    table.model.script("prose", {"requirements": [{"quote": effect["accepted"]}]})
    table.say(effect["accepted"], addressed=True)
    table.say("yes")
    assert table.session.artifact.data.unresolved == ()


def test_a_wish_that_waits_for_a_yes_is_asked_about_again_with_the_next_question(table):
    table.start(VOTE)
    overhear(table, "lets drop 2", "ann", answers=[{"number": 2, "drop": True}])
    overhear(table, "daily I guess", "ann", answers=[heard(1, "daily", 3, "c")])
    assert "leave this out" in table.last
    table.say("yes")
    assert (table.session.asked[2].outcome.excluded, picks(table, 3)) == (True, {"ann": "c"})


def test_a_wish_to_delete_does_not_ride_along_with_a_later_question(table):
    table.model.script("prose", {"commands": ["forget"]})
    table.start(VOTE).say("bin it", addressed=True)
    overhear(table, "no wait, daily", "ann", answers=[heard(1, "daily", 3, "c")])
    table.say("yes")
    assert (table.session.status, picks(table, 3)) == ("active", {"ann": "c"})


def test_a_question_that_the_decider_passes_to_a_colleague_is_held_and_not_reworded(table):
    table.start(REQUEST)
    overhear(table, "no idea about 2, @hana ?", "ann", answers=[{"number": 2, "unsure": True}])
    assert (table.session.asked[2].held_for, len(table.session.asked)) == ("hana", 3)


def test_a_supporters_reason_is_kept_beside_the_deciders_own(table):
    table.start(VOTE).say("3c because it drains", by="bob")
    table.say("overrule 3c because bob convinced me")
    table.say("overrule 1a 2a")
    assert "- Why: “bob convinced me” (ann)\n" in brief(table)
    assert "- For: bob: “it drains”" in brief(table)


def test_correcting_part_of_an_answer_keeps_the_rest(table):
    table.start(REQUEST).say("3: 3000 for engineers, 1500 for the rest")
    change = {"number": 3, "own_words": "engineers is 2500", "amends": "ann"}
    overhear(table, "hm, engineers is 2500", "ann", answers=[change])
    said = "3000 for engineers, 1500 for the rest (changed later: engineers is 2500)"
    assert table.session.asked[3].outcome.text == said


def test_a_voter_who_spoke_for_something_else_later_is_no_plain_supporter(table):
    table.start(VOTE).say("accept", by="bob")
    table.say("accept")
    overhear(table, "same, seems fair", "bob", answers=[heard(1, "same, seems fair", 3, "c")])
    table.say("close")
    timing = brief(table).partition("### D-003")[2]
    assert "For: ann\n" in timing
    assert "- bob had chosen At once\n- bob said later: “same, seems fair”\n" in timing
