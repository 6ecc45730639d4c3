"""Which column plays which role."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from ...core.errors import InputError
from .options import ReadOptions

THREADS = ("conversation", "conv", "convo", "dialogue", "dialog", "chat", "thread", "session")
CASES = ("ticket", "case", "call", "meeting", "interaction")
ID_SUFFIXES = ("id", "no", "num", "number")
USUAL_NAMES = {
    "conversation": {thread + suffix for thread in THREADS for suffix in ("", *ID_SUFFIXES)},
    "speaker": {"speaker", "speakername", "author", "authorname", "role", "sender", "sendername", "sentby", "saidby"},
    "text": {"text", "utterance", "message", "content", "body", "messagetext", "messagebody", "utterancetext"},
    "act": {"act", "dialogueact", "dialogact", "speechact", "actlabel", "acttag", "da"},
    "emotion": {"emotion", "emotionlabel"},
    "turn": {"turn", "turnnumber", "turnno", "turnnum", "turnindex", "turnidx", "utteranceindex", "utteranceidx"},
}
# These often mean something else, so they count only where no usual name is present.
FALLBACK_NAMES = {
    "conversation": {"ticket"} | {case + suffix for case in CASES for suffix in ID_SUFFIXES},
    "speaker": {"from", "name", "user", "username", "who", "participant", "speakerid", "authorid", "senderid"},
    "text": {"value", "sentence", "msg", "comment", "transcript"},
    "act": {"intent"},
    "emotion": {"sentiment", "sentimentlabel", "polarity"},
    "turn": {"turnid", "utteranceid", "messageindex", "sequence", "seq"},
}
ROLES = tuple(USUAL_NAMES)


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """The same for "Speaker Name", "speaker_names" and "speakerName (2)"."""
    return re.sub(r"\(.*\)\s*$|[\W_]", "", unicodedata.normalize("NFKC", name).lower()).removesuffix("s")


def candidates(role: str, names: Collection[str], options: ReadOptions) -> list[str]:
    wanted = options.column(role)
    if wanted == "":
        return []
    if wanted is not None:
        return [wanted] if wanted in names else [name for name in names if name_key(name) == name_key(wanted)]
    taken = {name_key(name) for other in ROLES if (name := options.column(other))}
    free = [name for name in names if name_key(name) not in taken]
    usual = [name for name in free if name_key(name) in USUAL_NAMES[role]]
    return usual or [name for name in free if name_key(name) in FALLBACK_NAMES[role]]


def find_column(role: str, names: Collection[str], options: ReadOptions, place: str) -> str | None:
    found = candidates(role, names, options)
    if len(found) > 1:
        choices = " or ".join(map(repr, found))
        raise InputError(f"{place}: the {role} column could be {choices}; choose with --{role}-column")
    return found[0] if found else None


def require_named_columns(names: Collection[str], options: ReadOptions, place: str) -> None:
    for role in ROLES:
        if options.column(role) and not candidates(role, names, options):
            raise missing_column(role, names, options, place)


def missing_column(role: str, names: Collection[str], options: ReadOptions, place: str) -> InputError:
    shown = ", ".join(repr(name[:40]) for name in list(names)[:20]) or "no columns"
    if wanted := options.column(role):
        return InputError(f"{place}: --{role}-column {wanted!r} is not among {shown}")
    return InputError(f"{place}: no {role} column among {shown}; name it with --{role}-column")
