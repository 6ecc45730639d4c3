"""Amazon Connect's chat transcripts, and the calls that its Contact Lens has transcribed."""

from typing import Any

from .export import Chats, get


def messages(contact: dict[str, Any]) -> list[Any]:
    """A call lists the roles apart."""
    roles = {person["ParticipantId"]: person.get("ParticipantRole") for person in contact["Participants"]}
    return [{"ParticipantRole": roles.get(said.get("ParticipantId"))} | said for said in contact["Transcript"]]


EXPORT = Chats(
    "Amazon Connect",
    marks=["Participants.0.ParticipantId", "Transcript"],
    messages=messages,
    conversation="ContactId|CustomerMetadata.ContactId",
    speaker="DisplayName|ParticipantId",
    role="ParticipantRole",
    text="Content",
    time="AbsoluteTime",
    is_said=lambda said: said.get("Type") != "EVENT" and get(said, "ParticipantRole") != "SYSTEM",
)
