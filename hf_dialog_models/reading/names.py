"""What people call each column."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from ..core.errors import InputError
from ..core.turns import LABEL_PREFIX, label_column
from .options import USUAL_TASKS, ReadOptions


def each(starts: str, ends: str) -> str:
    """Every start with every end, where "-" stands for no end."""
    return "".join(f" {start}{end.strip('-')} " for start in starts.split() for end in ends.split())


# For each field of a turn: its usual names, then those that count only in the absence of the ones before.
NAMES = {
    "text": (
        "text utterance message content body messagetext messagebody messagecontent utterancetext",
        "value sentence msg comment transcript commentbody commenttext fulltext",
        "ticketdescription nachricht mensaje mensagem messaggio bericht texto texte testo",
    ),
    "speaker": (
        "speaker speakername author authorname sender sendername sentby saidby",
        "from name user username who participant speakerid authorid senderid speakerlabel fromname character",
        "absender sprecher remitente remetente mittente expéditeur afzender autor autore auteur",
    ),
    "conversation": (
        each("conversation conv convo dialogue dialog chat thread session", "- id no num number"),
        "ticket" + each("ticket case call meeting interaction", "id no num number"),
    ),
    "turn": (
        "turn turnnumber turnno turnnum turnindex turnidx utteranceindex utteranceidx",
        "turnid utteranceid messageindex sequence seq",
    ),
    "role": (
        "role" + each("author sender speaker participant", "role type"),
        "inbound outbound iscustomer fromcustomer isagent fromagent isuser isbot direction usertype userrole",
    ),
    "time": (
        "timestamp sentat datetime messagetime messagedate senttime sentdate createdat createdutc createtime "
        "datesent createdtime createddate created postedat timestampm timestamputc t date time",
        "starttime start",
        "datum fecha",
    ),
    "addressee": ("addressee", ""),
    "id": ("id" + each("message msg tweet comment post status utterance", "id"), ""),
    "parent": (
        "parent" + each("parent replyto inreplyto inresponseto", "- id messageid tweetid commentid statusid"),
        "",
    ),
} | {label_column(task): names for task, names in USUAL_TASKS.items()}
TIERS = {field: [names.split() for names in tiers] for field, tiers in NAMES.items()}
KNOWN = {name for tiers in TIERS.values() for names in tiers for name in names}
# These say too little by themselves, so they count only where no other column tells the speaker and their values fit.
VAGUE_ROLES = {"type", "messagetype", "source", "event", "side"}
VAGUE_SPEAKERS = {"userid", "participantid", "fromid", "creator", "createdby", "postedby", "displayname", "nickname"}
# In a log of direct messages: who wrote, and to whom.
ENDS = [("from", "to"), ("sender", "recipient"), ("sender", "receiver")]
# These hold what each side said, or else only who they are.
SIDES = [("customer", "agent"), ("client", "agent"), ("user", "agent"), ("customer", "bot"), ("customer", "assistant")]
# A row of a chatbot's log holds a turn of each side.
EXCHANGES = [
    (asked, answered)
    for asks, answers in (
        ("prompt question query instruction input request", "response completion answer reply output"),
        (
            each("user customer", "message input query prompt text"),
            each("bot assistant agent ai", "message response reply text"),
        ),
        ("user human", "assistant bot chatbot"),
        ("message text utterance", "reply botresponse assistantresponse"),
    )
    for asked in asks.split()
    for answered in [*answers.split(), "response"]
] + SIDES
SCRIPT_PARTS = ("show", "movie", "season", "episode", "scene")


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """The same for "Speaker Name", "speaker_names" and "speakerName (2)"."""
    return re.sub(r"\(.*\)\s*$|[\W_]", "", unicodedata.normalize("NFKC", name[:200]).lower()).removesuffix("s")


def spelt_like(wanted: str, names: Collection[str]) -> list[str]:
    return [wanted] if wanted in names else [name for name in names if name_key(name) == name_key(wanted)]


@lru_cache(maxsize=256)
def candidates(names: tuple[str, ...], options: ReadOptions) -> dict[str, list[str]]:
    """For each field, the columns that could hold it, the likeliest first."""
    taken = {name_key(name) for name in options.columns.values() if name}
    free = [name for name in names if name_key(name) in KNOWN and name_key(name) not in taken]
    found = {}
    for field in (*options.columns, "addressee", "id", "parent"):
        if (wanted := options.columns.get(field)) is not None:
            found[field] = spelt_like(wanted, names) if wanted else []
        else:
            tiers = ([name for key in tier for name in free if name_key(name) == key] for tier in TIERS[field])
            found[field] = next(filter(None, tiers), [])
    return found


def is_usual(name: str, field: str) -> bool:
    return name_key(name) in TIERS[field][0]


def is_known(name: str, options: ReadOptions) -> bool:
    return name_key(name) in KNOWN or any(spelt_like(wanted, [name]) for wanted in options.columns.values() if wanted)


@lru_cache(maxsize=256)
def exchange(names: tuple[str, ...], options: ReadOptions) -> list[str]:
    """The columns of a prompt and its response, unless the table has a row a turn by its text and its speaker."""
    found, keys = candidates(names, options), {name_key(name): name for name in names}
    pair = next(
        ([keys[asked], keys[answered]] for asked, answered in EXCHANGES if {asked, answered} <= keys.keys()), []
    )
    texts = [name for name in found["text"] if is_usual(name, "text")]
    is_log = not texts or (texts == pair[:1] and not found["speaker"] and not found["role"])
    return pair if is_log and options.text_column is None else []


def has_text(names: tuple[str, ...], options: ReadOptions) -> bool:
    return bool(candidates(names, options)["text"] or exchange(names, options))


def key_parts(names: Collection[str], options: ReadOptions) -> list[str]:
    """The columns that tell a conversation together: "a,b" as the user wrote it, or a script's episode and scene."""
    if wanted := options.conversation_column:
        parts = [spelt_like(part.strip(), names) for part in wanted.split(",")]
        return [found[0] for found in parts] if all(parts) else []
    parts = [spelt_like(part, names) or spelt_like(f"{part} id", names) for part in SCRIPT_PARTS]
    return [found[0] for found in parts if found] if wanted is None and any(parts[-2:]) else []


def title(field: str) -> str:
    return field.removeprefix(LABEL_PREFIX)


def flag(field: str, options: ReadOptions) -> str:
    return "--label" if options.label and field != title(field) else f"--{title(field)}-column"


def missing_column(field: str, names: Collection[str], options: ReadOptions, place: str) -> InputError:
    shown = ", ".join(repr(name[:40]) for name in list(names)[:20]) or "no columns"
    if wanted := options.columns[field]:
        return InputError(f"{place}: {flag(field, options)} {wanted!r} is not among {shown}")
    return InputError(f"{place}: no {field} column among {shown}; name it with {flag(field, options)}")
