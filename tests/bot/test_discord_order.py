"""What was typed first is heard first."""

import asyncio
import time

from bot.discord import inbound
from bot.discord.backlog import Backlog
from tests.bot.test_discord_sessions import REQUEST, choices, running
from workers import inbox


def test_a_click_does_not_overtake_a_typed_answer(tmp_path, monkeypatch):
    with running(tmp_path) as (peer, _rig):
        peer.start(REQUEST)
        peer.say("1a 2a")
        listener, ann, typed = peer.discord.world.bot, peer.member("ann"), inbound.typed
        answer, heard, submit = listener._answer, [], inbox.submit

        async def slowly(*arguments):
            await asyncio.to_thread(time.sleep, 0.2)
            return await typed(*arguments)

        async def just_after_a_message(*arguments):
            peer.backend.create_message(peer.thread, ann.id, "1b")
            await asyncio.to_thread(time.sleep, 0.01)
            await answer(*arguments)

        def noting(runtime, ref, event, *event_id):
            heard.append(event.text)
            return submit(runtime, ref, event, *event_id)

        monkeypatch.setattr(inbound, "typed", slowly)
        monkeypatch.setattr(listener, "_answer", just_after_a_message)
        monkeypatch.setattr(inbox, "submit", noting)
        peer.click("3a")
        assert heard == ["1b", "3a"]
        assert choices(peer)[0] == "Beta"


def test_shutting_down_lets_nothing_past_a_thread_that_is_still_unread(tmp_path, monkeypatch):
    with running(tmp_path) as (peer, _rig):
        peer.start(REQUEST)
        listener = peer.discord.world.bot
        monkeypatch.setattr(Backlog, "_read", lambda *_: asyncio.Event().wait())

        async def shut_down_meanwhile():
            await listener.on_connect()
            waiting = asyncio.create_task(listener._caught_up(str(peer.thread)))
            await asyncio.sleep(0.05)
            await listener.close()
            await asyncio.wait([waiting])
            return waiting.cancelled()

        assert peer.discord.act(shut_down_meanwhile)
