"""What people did on Slack while nobody listened is counted at the deadline."""

from core.state.events import Tick
from workers import inbox

REQUEST = "add notifications for failed payments"


def pass_the_deadline(chat):
    session = chat.rig.session
    session.round.deadline = session.now - 1
    chat.rig.store.put(session)
    inbox.submit(chat.rig.runtime, session.ref, Tick())
    chat.rig.settle()


def votes(chat):
    return {
        vote["person"]: vote["choice"] for vote in chat.artifact["data"]["decisions"][0]["votes"]
    }


def test_votes_typed_edited_and_deleted_in_an_outage_decide_the_result(slack):
    slack.start(f"--vote {REQUEST}")
    first, second = (option.label for option in slack.rig.session.asked[1].question.options[:2])
    said = {name: slack.say("1a 2a 3a", by=name) for name in ("bob", "cy", "dee")}
    slack.say("help", by="bob", to_bot=True)
    helped = len(slack.private("bob"))

    def unheard(text, by):
        slack.payloads.message(slack.channel, slack.person(by).id, text, slack.thread)

    unheard("1b 2a 3a", "eve")
    unheard("@clarify 1b 2a 3a", "flo")
    unheard("lunch?", "gil")
    unheard("forget", "ann")
    slack.payloads.edit(slack.channel, said["cy"], "1b 2a 3a")
    said["cy"]["edited"]["ts"] = slack.slack.new_ts()
    slack.payloads.delete(slack.channel, said["dee"])
    pass_the_deadline(slack)
    assert votes(slack) == {"bob": first, "cy": second, "eve": second, "flo": second}
    assert len(slack.private("bob")) == helped


def test_a_vote_waits_until_its_thread_can_be_read(slack):
    slack.start(f"--vote {REQUEST}")
    slack.say("1a 2a 3a", by="bob")
    slack.slack.fail("conversations.replies", "5xx")
    pass_the_deadline(slack)
    assert "I count the vote once I can read the thread" in slack.text
    assert slack.artifact is None
    pass_the_deadline(slack)
    assert list(votes(slack)) == ["bob"]


def test_a_thread_that_slack_will_not_show_is_counted_as_it_was_heard(slack):
    slack.start(f"--vote {REQUEST}")
    slack.say("1a 2a 3a", by="bob")
    slack.slack.fail("conversations.replies", "missing_scope")
    pass_the_deadline(slack)
    assert list(votes(slack)) == ["bob"]
