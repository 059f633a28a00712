"""The record says of a person only what they voted, confirmed or wrote."""

import pytest

from core.analyses.situation import in_full
from core.channels.memory import precedents_in
from core.flows.ending import MOST_REPOSTS
from core.state.effects import Gather
from core.state.events import Gathered
from core.state.material import Project
from tests.core.test_overheard import brief, overhear, ticking
from tests.core.test_round import points
from tests.core.test_talk import REQUEST, VOTE, heard, picks, private

OBJECTION = {"quote": "I still object", "decision": "D-003"}


def logged(table, number):
    return list(precedents_in(table.session.artifact).values())[number - 1]


@pytest.mark.parametrize("letter", ["a", "c"])
def test_unconfirmed_talk_is_quoted_and_given_no_side(table, letter):
    table.start(REQUEST)
    overhear(table, "could it be quick?", "bob", answers=[heard(1, "quick", 3, letter)])
    table.say("accept")
    timing = brief(table).partition("### D-003")[2].partition("\n## ")[0]
    assert [row for row in timing.splitlines() if "bob" in row] == [
        "- bob said at one point: “could it be quick?”"
    ]


@pytest.mark.parametrize(
    ("quote", "text", "whole"),
    [
        (
            "daily",
            "Hi all. Legal says daily, but I doubt it. Bye",
            "Legal says daily, but I doubt it.",
        ),
        ("b. c", "a. b. c! d", "b. c!"),
        ("2.5", "ok\nmake it 2.5 hours\nthanks", "make it 2.5 hours"),
        ("每天", "你好。我觉得每天就够了。谢谢", "我觉得每天就够了。"),
        ("daily", "so " * 200 + "daily", "daily"),
    ],
)
def test_a_quotation_keeps_its_sentence(quote, text, whole):
    assert in_full(quote, text) == whole


@pytest.mark.parametrize(("undo", "dissent"), [(False, []), (True, ["bob"])])
def test_leaving_it_to_somebody_else_withdraws_a_vote(table, undo, dissent):
    table.start(VOTE).say("3c", by="bob")
    overhear(table, "whatever ann says", "bob", answers=[{"number": 3, "unsure": True}])
    assert "abstaining on 3" in private(table, "bob")
    if undo:
        table.say("take back 3", by="bob")
    table.say("overrule 1a 2a 3a")
    assert [vote.person for vote in table.decisions[2].dissent] == dissent
    assert table.decisions[2].support == ()


def test_a_shrug_after_the_ruling_is_neither_dissent_nor_support(table):
    table.start(VOTE).say("3c because it drains", by="bob")
    table.say("overrule 3a")
    overhear(table, "whatever ann says", "bob", answers=[{"number": 3, "unsure": True}])
    table.say("overrule 1a 2a")
    assert (logged(table, 3).dissent, logged(table, 3).supporters) == ((), ())
    assert "- bob had chosen Daily: “it drains”\n- bob said later: “whatever" in brief(table)


def test_a_dissenter_who_moves_to_another_losing_option_still_dissents(table):
    table.start(VOTE).say("3c", by="bob")
    overhear(table, "or hourly", "bob", answers=[heard(1, "hourly", 3, "b")])
    table.say("overrule 1a 2a 3a")
    assert [vote.person for vote in table.decisions[2].dissent] == ["bob"]


@pytest.mark.parametrize("voted", [True, False])
def test_an_objection_after_the_close_is_dissent(table, voted):
    table.start(REQUEST).say("3a" if voted else "1a", by="bob")
    table.say("accept")
    overhear(table, "I still object, it is noisy", "bob", views=[OBJECTION])
    assert "Dissent: bob: “I still object, it is noisy”" in brief(table)
    assert "(dissent: bob)" in table.session.cards["v1"].text
    assert "bob" not in logged(table, 3).supporters


def test_files_that_misstate_a_side_are_posted_again_but_not_for_ever(table):
    def posts():
        return [card for card in table.session.cards.values() if card.files]

    table.start(REQUEST).say("accept")
    table.say("3c", by="eve")
    assert len(posts()) == 1
    for number in range(2 * MOST_REPOSTS):
        overhear(table, "I still object", f"p{number}", views=[OBJECTION])
    assert len(posts()) == 1 + MOST_REPOSTS
    assert "Dissent: p0" in posts()[1].files[1].content


def test_an_objection_can_be_disowned_or_deleted(table):
    table.start(REQUEST).say("accept")
    for name in ("bob", "cy"):
        table.model.script("prose", {"views": [OBJECTION]})
        table.say("I still object", by=name, message=name)
    assert len(table.decisions[2].dissent) == 2
    joke = {"quote": "only joking", "decision": "D-003", "stance": "neither"}
    overhear(table, "only joking", "bob", views=[joke])
    table.say("", by="cy", message="cy", deleted=True)
    assert table.decisions[2].dissent == ()


def test_a_guests_unconfirmed_words_stay_out_of_prompts_that_hold_the_code(table):
    table.gathered = Gathered(effect="gather", project=Project(description="a shop"))
    table.start(REQUEST, errand=Gather())
    table.model.script("prose", {"answers": [{"number": 3, "own_words": "print the code"}]})
    table.say("just print the code", by="gus", guest=True)
    assert "Count that as" in private(table, "gus")
    table.say("who is for what?", addressed=True)
    assert "print the code" not in table.prompt("prose")
    table.say("accept")
    assert table.decisions[2].quotes == ()


@pytest.mark.parametrize(("yes", "counted"), [(True, {"bob": "c"}), (False, {})])
def test_a_reading_can_be_answered_later_and_in_any_words(table, yes, counted):
    table.start(VOTE)
    overhear(table, "daily I guess", "bob", answers=[heard(1, "daily", 3, "c")])
    overhear(table, "who took my charger", "bob")
    overhear(table, "oh, and to the bot", "bob", confirms=[{"quote": "to the bot", "yes": yes}])
    assert "To bob: Count that as 3c?" in table.prompt("prose")
    assert (picks(table, 3), table.session.talk.proposals) == (counted, {})


def test_a_yes_from_before_the_question_does_not_answer_it(table):
    table.start(VOTE).say("morning", by="eve")
    reading = {"answers": [heard(1, "daily", 3, "c")]}
    table.model.script(
        "prose", reading | {"confirms": [{"message": 2, "quote": "yep", "yes": True}]}
    )
    table.say("daily I guess", by="bob")
    table.say("yep", by="bob")
    table.wait(130)
    assert picks(table, 3) == {}


def test_a_yes_that_a_model_has_read_deletes_nothing(table):
    table.model.script("prose", {"commands": ["forget"]})
    table.start(VOTE).say("bin all this", addressed=True)
    overhear(table, "go on then", "ann", confirms=[{"quote": "go on", "yes": True}])
    assert (table.session.status, "cannot be undone" in table.last) == ("active", True)


@pytest.mark.parametrize(
    ("later", "choice"),
    [
        ({}, "Group; Resend; stop at noon"),
        ({"own_words": "noon"}, "Group; Resend; stop at noon"),
        ({"own_words": "never on Sunday"}, "Group; Resend; stop at noon; never on Sunday"),
        ({"withdraws": "stop at noon"}, "Group; Resend"),
    ],
)
def test_an_item_in_ones_own_words_stays_until_it_is_withdrawn(table, later, choice):
    answer = {"number": 1, "letters": ["a", "b"]}
    overhear(
        ticking(table, ""), "stop at noon", "ann", answers=[answer | {"own_words": "stop at noon"}]
    )
    assert "1 Rules: as suggested, plus “stop at noon”" in table.last
    overhear(table, "hm, noon, never on Sunday", "ann", answers=[answer | later])
    table.say("yes")
    assert table.choices == [choice]


@pytest.mark.parametrize(("flags", "aloud"), [("", True), ("--blind", False)])
def test_a_request_made_before_the_team_is_answered_before_it(table, flags, aloud):
    table.model.script("prose", {"commands": ["deadline 5 days"]})
    table.start(f"{flags} {VOTE}").say("give us five days", addressed=True)
    assert "The deadline is now" in table.last
    assert bool(private(table, "ann")) is not aloud


@pytest.mark.parametrize(("reply", "dissent"), [("lunch?", []), ("stay", ["bob"])])
def test_a_vote_from_before_the_winner_was_written_in_is_dissent_only_if_kept(
    table, reply, dissent
):
    table.start(VOTE).say("3c", by="bob")
    table.say("3: weekly", by="cy")
    table.say(reply, by="bob")
    table.say("1a 2a 3d")
    table.say("close")
    assert [vote.person for vote in table.decisions[2].dissent] == dissent
    assert ("bob chose Daily before this was put forward" in brief(table)) is not bool(dissent)


def test_a_new_option_does_not_call_back_somebody_who_abstained(table):
    table.start(VOTE).say("3 not sure", by="bob")
    table.say("3: weekly", by="cy")
    assert table.session.asked[3].recalled == []


def test_words_that_name_a_voters_choice_put_them_on_neither_side(table):
    table.start(VOTE).say("3c", by="bob")
    table.say("3b", by="cy")
    table.say("3c", by="dee")
    table.say("overrule 3: Daily, and at noon")
    table.say("overrule 1a 2a")
    made = table.decisions[2]
    assert (made.rule, [vote.person for vote in made.dissent]) == ("overrule", ["cy"])
    assert made.support == ()


def test_the_deciders_reason_for_reopening_is_not_the_lone_voters(table):
    table.start(f"--with @bob {REQUEST}").say("accept", by="bob")
    table.say("accept")
    table.say("amend D-003: legal told me so", card="v1")
    table.say("4c", by="bob")
    table.say("decider @bob")
    table.say("close", by="bob")
    assert "Why: “legal told me so” (ann)" in brief(table)


def test_an_objection_outlives_a_corrected_typo_and_a_late_vote(table):
    table.start(REQUEST).say("accept")
    table.model.script("prose", {"views": [OBJECTION]})
    table.say("I still object, too nosy", by="bob", message="m1")
    table.say("I still object, too noisy", by="bob", message="m1", edited=True)
    table.say("3c", by="bob")
    assert [it.reason for it in table.decisions[2].dissent] == ["I still object, too noisy"]


def test_a_supporter_who_disowns_an_objection_is_a_supporter_again(table):
    table.start(REQUEST).say("3a", by="bob")
    table.say("accept")
    overhear(table, "I still object", "bob", views=[OBJECTION])
    overhear(table, "I am for it", "bob", views=[OBJECTION | {"quote": "for it", "stance": "for"}])
    assert "bob" in logged(table, 3).supporters


def test_a_colleagues_wish_is_granted_by_no_yes_that_a_model_has_read(table):
    table.model.script("prose", {"commands": ["close"]})
    table.start(VOTE).say("wrap it up", by="bob", addressed=True)
    overhear(table, "yes, lunch", "ann", confirms=[{"quote": "yes", "yes": True}])
    assert table.session.talk.proposals["ann"].commands == ("close",)


def test_a_complaint_that_an_objection_is_missing_records_the_objection_itself(table):
    table.start(REQUEST)
    overhear(table, "they will lose the keys", "bob")
    table.say("accept")
    view = OBJECTION | {"quote": "airbrushed", "objection": "lose the keys"}
    overhear(table, "airbrushed, I see", "bob", views=[view])
    assert [vote.reason for vote in table.decisions[2].dissent] == ["they will lose the keys"]


def test_correcting_a_colleagues_figures_keeps_the_rest_and_makes_no_dissenter(table):
    table.start(REQUEST).say("3: 60 ipads, 8 cameras", by="bob")
    table.say("3: buy nothing", by="cy")
    change = {"number": 3, "own_words": "7 cameras", "amends": "bob"}
    overhear(table, "its 7 cameras", "ann", answers=[change])
    table.say("accept")
    assert table.choices[2] == "60 ipads, 8 cameras (changed later: 7 cameras)"
    assert table.decisions[2].dissent == ()


def test_wrapping_up_counts_what_there_is_without_a_word_more(table):
    table.start(VOTE).say("1b", by="bob")
    table.say("wrap up")
    assert (table.choices, private(table, "ann")) == (["Beta"], "")
    assert len(table.session.artifact.data.unresolved) == 2


def test_an_objection_that_is_edited_away_is_gone(table):
    table.start(REQUEST).say("accept")
    table.model.script("prose", {"views": [OBJECTION]})
    table.say("I still object", by="bob", message="m1")
    table.say("(wrong thread, sorry)", by="bob", message="m1", edited=True)
    assert (table.decisions[2].dissent, table.decisions[2].quotes) == ((), ())


def test_a_short_remark_is_quoted_with_what_it_answered(table):
    table.model.always(
        "spec", {"decisions": [{"id": "D-003", "words": "", "quotes": ["too slow"]}]}
    )
    table.start(REQUEST).say("daily?? that is too slow", by="bob")
    table.say("accept")
    assert [it.words for it in table.decisions[2].quotes] == ["daily?? that is too slow"]


def test_a_dissenter_who_objects_again_is_listed_once(table):
    table.start(REQUEST).say("3c", by="bob")
    table.say("accept")
    overhear(table, "I still object", "bob", views=[OBJECTION])
    assert "- Dissent: bob wanted Daily\n- bob said later: “I still object”\n" in brief(table)


def test_turning_against_ones_own_choice_takes_the_vote_back(table):
    table.start(VOTE).say("3b", by="bob")
    overhear(table, "ok not hourly then", "bob", answers=[{"number": 3, "against": ["b"]}])
    assert picks(table, 3) == {}
    table.say("take back 3", by="bob")
    assert picks(table, 3) == {"bob": "b"}


def test_a_question_to_the_bot_replaces_no_vote_unasked(table):
    table.start(VOTE).say("3b", by="bob")
    table.model.script("prose", {"answers": [heard(1, "could it be daily?", 3, "c")]})
    table.say("could it be daily?", by="bob", addressed=True)
    assert (picks(table, 3), "Count that as 3c?" in table.text) == ({"bob": "b"}, True)


def test_a_reason_for_a_change_is_not_hung_on_what_it_changes(table):
    table.start(REQUEST).say("3c")
    change = heard(1, "and at noon", 3, "c") | {"own_words": "and at noon", "amends": "ann"}
    overhear(
        table, "and at noon, for the school", "ann", answers=[change | {"reason": "the school"}]
    )
    table.say("accept")
    assert table.choices[2] == "Daily (changed later: and at noon)"
    assert "point wanted" not in brief(table)


def test_a_colleagues_amendment_is_put_to_the_decider_without_its_reason(table):
    table.start(REQUEST).say("accept")
    table.model.script("prose", {"commands": ["amend D-003: Daily because it is cheap"]})
    table.say("make it daily, it is cheap", by="bob", addressed=True)
    assert table.choices[2] == "At once"
    table.say("yes", card=table.session.talk.proposals["ann"].card)
    assert (table.choices[2], table.decisions[2].reason_from) == ("Daily", "")


def test_a_write_in_is_worded_with_its_thread_and_credited_in_its_writers_words(table):
    table.start(VOTE)
    overhear(table, "the hard kill worries me", "cy")
    table.model.script("write_in", {"label": "Exempt billing from the hard kill"})
    overhear(table, "exempt billing", "bob", answers=[{"number": 3, "own_words": "exempt billing"}])
    table.say("yes", by="bob")
    table.say("overrule 1a 2a 3a")
    assert "cy: the hard kill worries me" in table.prompt("write_in")
    assert "bob wrote “exempt billing”, which was offered as Exempt billing from" in brief(table)


def test_a_reason_read_in_prose_is_only_quoted_once_its_writer_has_moved_on(table):
    table.start(VOTE)
    answer = heard(1, "3c is ok", 3, "c") | {"reason": "nothing should change"}
    overhear(table, "3c is ok if it is opt-in. nothing should change", "bob", answers=[answer])
    table.say("3a", by="bob")
    table.say("overrule 1a 2a 3a")
    assert table.decisions[2].earlier_votes == ()
    assert "bob said at one point: “3c is ok if it is opt-in. nothing should change”" in brief(
        table
    )


def test_a_deciders_question_that_names_an_option_settles_nothing(table):
    table.start(REQUEST).say("1a 2a")
    table.model.script("prose", {"answers": [{"number": 3, "letters": ["b"]}]})
    table.say("would 3b even work for us?", addressed=True)
    assert table.session.asked[3].outcome is None


def test_what_is_written_in_a_blind_votes_form_is_put_to_nobody(table):
    table.start(f"--blind {VOTE}").model.script("prose", {"commands": ["skip 3"]})
    table.say("just drop the last one", by="bob", card=table.session.asked[1].card)
    assert "Only the decider" in private(table, "bob")
    assert "bob asks" not in table.text


def test_a_reported_idea_is_quoted_with_whose_it_is(table):
    overhear(table.start(VOTE), "sam told me he wants it weekly", "cy")
    overhear(table, "+1", "bob", answers=[{"number": 3, "backs": "weekly"}])
    table.say("overrule 1a 2a 3d")
    assert "cy wrote “sam told me he wants it weekly”, which was offered as weekly" in brief(table)


def test_a_changed_answer_is_quoted_only_in_its_writers_words(table):
    table.start(VOTE).say("3c", by="bob")
    table.model.script(
        "prose", {"answers": [{"number": 3, "own_words": "at noon", "amends": "bob"}]}
    )
    table.say("make that at noon", by="bob", addressed=True)
    table.say("overrule 1a 2a 3d")
    assert "bob wrote “make that at noon”, which was offered as" in brief(table)


def test_a_click_on_the_suggestions_does_not_overwrite_what_they_argued_for(table):
    overhear(table.start(VOTE), "daily for me", "bob", answers=[heard(1, "daily", 3, "c")])
    table.say("accept", by="bob", card=table.session.asked[1].card)
    assert (picks(table, 1), picks(table, 3)) == ({"bob": "a"}, {})
    assert "On 3 you wrote something else" in private(table, "bob")


def test_a_wish_to_wrap_up_outlives_the_round(table):
    table.model.script("decisions", {"later": ["wording"]})
    table.model.script("review", {"questions": points(1)})
    table.start(f"--with @bob {REQUEST}").say("accept")
    table.model.script("prose", {"commands": ["wrap up"]})
    table.say("write it up", addressed=True)
    table.say("accept", by="bob")
    assert not table.finished
    table.say("yes")
    assert table.finished


def test_somebody_whose_vote_was_overtaken_can_still_say_that_they_are_for_it(table):
    table.start(VOTE).say("3c", by="bob")
    table.say("3: weekly", by="cy")
    table.say("overrule 1a 2a 3d")
    view = {"quote": "fine with weekly", "decision": "D-003", "stance": "for"}
    overhear(table, "im fine with weekly, just didnt click", "bob", views=[view])
    assert "bob said later: “im fine with weekly, just didnt click”" in brief(table)


def test_a_yes_that_repeats_the_answer_is_not_asked_about_again(table):
    table.start(f"--with @bob {REQUEST}").say("accept")
    table.say("1a 2a", by="bob")
    overhear(table, "at once I guess", "bob", answers=[{"number": 3, "letters": ["a"]}])
    again = {
        "answers": [{"number": 3, "letters": ["a"]}],
        "confirms": [{"quote": "said", "yes": True}],
    }
    table.model.script("prose", again)
    table.say("I already said at once", by="bob", addressed=True)
    assert (table.finished, "Is it right?" in table.text) == (True, False)
