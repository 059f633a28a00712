"""The Slack conversations that a person is in."""

from core.base.people import Place
from workers.base.settings import Settings
from workers.delivery.slack.api import SlackApi, pages


def channels_of(settings: Settings, place: Place, person: str) -> list[Place]:
    """Of the private ones, Slack names only those that the bot is in too."""
    api, kinds = SlackApi(settings), "public_channel,private_channel,mpim"
    joined = pages(api.users_conversations, "channels", user=person, types=kinds)
    return [place.but(channel=channel["id"]) for channel in joined]
