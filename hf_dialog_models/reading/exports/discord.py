"""A Discord channel, as DiscordChatExporter writes it."""

from .export import Chats

EXPORT = Chats(
    "DiscordChatExporter",
    marks=["guild.id", "channel.id", "messages"],
    messages="messages",
    conversation="channel.id",
    speaker="author.name",
    text="content",
    time="timestamp",
    # Kinds that the exporter has no name for are numbers: 20 and 23 answer a command.
    is_said=lambda message: str(message.get("type", "Default")) in ("Default", "Reply", "20", "23"),
    spans_files=True,
    carried={"id": "id", "nickname": "author.nickname"},
    of_chat={"server": "guild.name", "channel": "channel.name"},
)
