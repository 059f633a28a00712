"""Who can see a Slack channel."""

import pytest

from tests.rig import settings_from
from tests.standins.slack import SlackStandIn
from tests.standins.slack_workspace import BOT_USER
from workers.base.errors import TryLaterError, UndeliverableError
from workers.delivery.slack import directory as module
from workers.delivery.slack.api import SlackApi


@pytest.fixture
def slack():
    with SlackStandIn() as slack:
        yield slack


@pytest.fixture
def directory(slack):
    settings = settings_from(slack.env())
    directory = module.Directory(SlackApi(settings), settings)
    yield directory
    directory.close()


def channel_of(slack, count):
    return slack.channel(members={BOT_USER, *(slack.user(f"p{n}") for n in range(count))})


@pytest.mark.parametrize(
    ("account", "outside"),
    [
        ({}, False),
        ({"is_restricted": True}, True),
        ({"is_ultra_restricted": True}, True),
        ({"team_id": "T2"}, True),
        ({"is_restricted": True, "deleted": True}, False),
        ({"is_restricted": True, "is_bot": True}, False),
    ],
)
def test_whoever_joins_counts_at_once_and_until_they_leave(slack, directory, account, outside):
    channel = channel_of(slack, 2)
    slack.user("elsewhere", is_restricted=True)
    assert not directory.has_outsiders(channel.id)
    channel.members.remove(slack.user("p0"))
    channel.members.add(slack.user("cy", **account))
    assert directory.has_outsiders(channel.id) == outside
    channel.members.remove(slack.user("cy"))
    assert not directory.has_outsiders(channel.id)


@pytest.mark.parametrize("flag", ["is_ext_shared", "is_pending_ext_shared"])
def test_a_shared_channel_counts_before_anybody_has_come(slack, directory, flag):
    channel = channel_of(slack, 2)
    channel.flags[flag] = True
    assert directory.has_outsiders(channel.id)


def test_on_a_grid_only_other_organisations_count(slack, directory):
    slack.enterprise, channel = "E1", channel_of(slack, 2)
    channel.members.add(slack.user("cy", team_id="T2", enterprise_user={"enterprise_id": "E1"}))
    assert not directory.has_outsiders(channel.id)
    channel.members.add(slack.user("di", team_id="T3", enterprise_user={"enterprise_id": "E2"}))
    assert directory.has_outsiders(channel.id)


def test_a_member_who_is_made_a_guest_is_noticed(slack, directory, monkeypatch):
    channel = channel_of(slack, 2)
    assert not directory.has_outsiders(channel.id)
    slack.users[slack.user("p0")]["is_restricted"] = True
    monkeypatch.setattr(module, "_FRESH_SECONDS", 0)
    assert directory.has_outsiders(channel.id)


def test_a_big_channel_costs_a_few_pages_and_then_one_call(slack, directory):
    slack.page_size, channel = 500, channel_of(slack, 2_500)
    assert not directory.has_outsiders(channel.id)
    before = len(slack.calls)
    assert before <= 11
    assert not directory.has_outsiders(channel.id)
    assert len(slack.calls) == before + 1
    channel.members.add(slack.user("gus", is_restricted=True))
    assert directory.has_outsiders(channel.id)


@pytest.mark.parametrize("fault", ["429", "5xx", "missing_scope"])
@pytest.mark.parametrize("method", ["conversations.info", "conversations.members", "users.info"])
def test_silence_never_passes_for_no(slack, directory, method, fault):
    channel = channel_of(slack, 2)
    slack.chaos = lambda called: fault if called == method else None
    with pytest.raises((TryLaterError, UndeliverableError)):
        directory.has_outsiders(channel.id)
