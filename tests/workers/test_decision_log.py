"""Finding decisions by other words than their own, and those that the first release logged."""

import pytest
from fakeredis import FakeRedis

from core.base.words import content_words
from core.channels.memory import Logged, precedents_in
from tests.core.table import Table
from workers.store import decision_log, keys

PLACE = Table().start("add notifications").session.place


def logged(*entries):
    redis = FakeRedis()
    with redis.pipeline() as pipeline:
        decision_log.update(pipeline, PLACE, {}, {entry.name: entry for entry in entries})
        pipeline.execute()
    return redis


@pytest.mark.parametrize(
    ("words", "name"),
    [("DLQ", "s/D-001"), ("dlqs", "s/D-001"), ("retries", "s/D-002"), ("paging", "s/D-003")],
)
def test_the_matching_decision_comes_before_the_rest_of_its_session(words, name):
    entry = Logged(name="", request="Webhook retries", area="", choice="", decided_by="ann")
    redis = logged(
        entry.but(name="s/D-001", area="Failures", choice="A dead-letter queue"),
        entry.but(name="s/D-002", area="Retry limit", choice="Five"),
        entry.but(name="s/D-003", area="Alerts", choice="Email", search_words=("on-call page",)),
    )
    assert decision_log.search(redis, PLACE, words, 5)[0].name == name
    assert decision_log.recall(redis, PLACE, f"improve {words}")[0].name == name


@pytest.fixture
def released():
    """A finished session, with its log and index as the first release kept them."""
    table, redis = Table().start("add notifications for failed payments"), FakeRedis()
    table.say("accept")
    redis.set(keys.session(table.session.ref, "document"), table.session.model_dump_json())
    for name, entry in precedents_in(table.session.artifact).items():
        redis.hset(keys.channel(PLACE, "log"), name, entry.precedent.model_dump_json())
        for word in content_words(f"{entry.request} {entry.area} {entry.choice} {entry.reasoning}"):
            redis.sadd(keys.channel(PLACE, f"word:{word}"), name)
    return redis, table.session.artifact


def test_a_released_decision_is_found_by_what_it_rejected_and_has_its_date(released):
    redis, artifact = released
    [found] = decision_log.search(redis, PLACE, "redis", 5)
    assert (found.choice, found.date) == ("Postgres", artifact.data.date[:10])
    assert not redis.keys("*:log") + redis.keys("*:word:*")


@pytest.mark.parametrize("upgraded", [False, True])
def test_removing_a_released_decision_leaves_no_word_of_it(released, upgraded):
    redis, artifact = released
    if upgraded:
        decision_log.upgrade(redis, PLACE)
    with redis.pipeline() as pipeline:
        decision_log.update(pipeline, PLACE, precedents_in(artifact), {})
        pipeline.execute()
    assert redis.keys("*:channel:*") == []
