from tests.bot.test_discord_sessions import REQUEST, running
from workers.store.open_threads import open_threads


def test_a_logged_decision_with_the_word_open_is_no_list_of_sessions(tmp_path):
    with running(tmp_path) as (peer, rig):
        peer.start(REQUEST)
        peer.say("1: open\n2a 3a")
        store = rig.runtime.store
        assert store.redis.keys("*:channel:*:*:open")
        assert open_threads(store, "discord") == {}
