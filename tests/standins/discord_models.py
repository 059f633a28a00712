"""discord.py's own models, made from as little of a payload as a test cares about."""

from types import SimpleNamespace

import discord


def client(answer=None):
    """`answer(path)` gives what Discord would, or None for something unknown."""

    async def request(route, **_options):
        if (found := answer(route.url.removeprefix(route.BASE))) is None:
            raise discord.NotFound(SimpleNamespace(status=404, reason=""), "")
        return found

    made = discord.Client(intents=discord.Intents(guilds=True))
    made.http.request = request
    return made


def user(number, name="ann", **fields):
    return {"id": str(number), "username": name, "discriminator": "0", "avatar": None} | fields


def member(number, roles=(), **fields):
    return {"user": user(number), "roles": list(map(str, roles)), "flags": 0} | fields


def guild(number, owner, roles):
    listed = [{"id": str(n), "name": "r", "permissions": str(has)} for n, has in roles.items()]
    return {"id": str(number), "owner_id": str(owner), "roles": listed}


def application(owner, **fields):
    plain = dict.fromkeys(("name", "description", "icon", "verify_key", "bot_require_code_grant"))
    data = plain | {"id": "1", "owner": user(owner), "bot_public": True} | fields
    return discord.AppInfo(client()._connection, data)


def content(text="", **fields):
    """What a message and a forward both have."""
    times = {"timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None}
    lists = {name: [] for name in ("embeds", "attachments", "components", "mentions")}
    return times | lists | {"type": 0, "content": text} | fields


def message(text="", *, through=None, **fields):
    through = through or client()
    data = {"id": "3", "author": user(1)} | content(text, **fields)
    channel = through.get_partial_messageable(2)
    return discord.Message(state=through._connection, channel=channel, data=data)
