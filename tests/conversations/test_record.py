"""Asking what was decided."""

import discord
from simcord.backend.models import Overwrite
from simcord.enums import OverwriteType

from tests.peers.discord import text_of
from tests.standins import slack_blocks
from tests.standins.slack_workspace import BOT_USER
from workers.store import inquiries

QUESTION = "Why didn't we go with Redis?"


def decide(chat):
    chat.start("--with @ann @bob @cy add notifications for failed payments")
    chat.say("1a 2a because we run it already\n3a")
    chat.say("1a 2a 3a", by="bob")
    chat.say("1a 2b because it is faster\n3a", by="cy")
    return chat.rig.session


def ask(chat, text, by="dee", *, direct=False):
    """What the bot then posts last, in the channel or in a direct message."""
    if chat.place.platform == "discord":
        member = chat.member(by)
        if direct:
            channel = chat.do(member.send_dm, text).channel.id
        else:
            chat.do(member.send, chat.channel, f"{chat.bot_mention} {text}")
            channel = chat.channel.id
        return text_of(list(chat.backend.messages[channel].values())[-1].components)
    user = chat.slack.user(by)
    channel = chat.slack.direct_channel(user) if direct else chat.channel
    chat.deliver(*chat.payloads.message(channel, user, f"@clarify {text}")[1])
    return slack_blocks.shown(list(channel.messages.values())[-1]["blocks"], chat.slack.name)


def test_an_answer_gives_the_facts_to_members_and_goes_with_forget(team_chat):
    chat = team_chat
    session = decide(chat)
    chat.person("dee")
    date, name = session.artifact.data.date[:10], f"{session.id}/D-002"
    answer = ask(chat, QUESTION)
    for fact in ("Storage: Postgres", "we run it already", "cy wanted Redis", "faster", date, name):
        assert fact in answer
    assert "In favour: ann, bob\n" in answer
    assert "Nothing was decided" in ask(chat, "What did we decide about the logo?")
    assert (len(chat.rig.sessions()), len(chat.model.calls_to("ask_record"))) == (1, 1)

    assert name in ask(chat, QUESTION, direct=True)
    assert date in ask(chat, "--search redis", direct=True)
    chat.person("eve")
    if chat.place.platform == "slack":
        chat.channel.members.remove(chat.person("eve").id)
    else:
        hidden = discord.Permissions(view_channel=True).value
        overwrite = Overwrite(chat.member("eve").id, OverwriteType.MEMBER, deny=hidden)
        chat.discord.act(chat.backend.set_overwrite, chat.channel.id, overwrite)
    assert "Nothing was decided" in ask(chat, QUESTION, by="eve", direct=True)
    assert "No decision here" in ask(chat, "--search redis", by="eve", direct=True)
    assert len(chat.model.calls_to("ask_record")) == 2

    chat.say("forget")
    assert "Nothing was decided" in ask(chat, QUESTION)


def test_a_channel_hears_nothing_of_another(slack):
    decide(slack)
    slack.peer.channel = slack.slack.channel(members={BOT_USER, slack.person("ann").id})
    assert "Nothing was decided" in ask(slack, QUESTION, by="ann")


def test_a_question_that_no_decision_answers_starts_a_session(slack):
    decide(slack)
    slack.model.script("ask_record", {"answering": [1]}, {"answering": []})
    assert "Storage: Postgres" in ask(slack, "Which storage is it in?", by="ann")
    for request in ("Why are failed payments so slow?", "Can we move storage to Redis?"):
        slack.start(request)
        assert slack.rig.session.request == request
        assert slack.rig.session.material.earlier
    assert len(slack.model.calls_to("ask_record")) == 2


def test_a_lost_post_costs_no_second_answer_or_call(slack, monkeypatch):
    decide(slack)
    monkeypatch.setattr(inquiries, "CHECK_SECONDS", 0.1)
    slack.slack.fail("chat.postMessage", "lost")
    slack.start(QUESTION, by="dee")
    assert slack.text.count(f"dee asked: {QUESTION}") == 1
    assert (len(slack.channel.top_level()), len(slack.model.calls_to("ask_record"))) == (2, 1)


def test_past_their_budget_a_person_gets_the_reason_and_the_closest_matches(slack):
    decide(slack)
    store = slack.rig.store
    ask(slack, QUESTION)
    [spent] = store.redis.keys(f"*:quota:calls:{slack.person('dee').id}:*")
    store.redis.incrby(spent, slack.rig.settings.clarify_daily_calls)
    answer = ask(slack, QUESTION)
    assert "dee has used their" in answer
    assert "Storage: Postgres" in answer
    assert len(slack.model.calls_to("ask_record")) == 1
