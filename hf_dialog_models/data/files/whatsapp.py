"""WhatsApp's "Export chat" files. Timestamps stay as written, because 01/02/26 does not say which is the month."""

import re
from collections.abc import Iterator

from .cells import as_name
from .source import Source
from .transcript import Other, join_lines
from .turn import Turn

MARK = "\u200e"  # An iPhone puts this invisible mark before whatever WhatsApp wrote itself.
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
DATE = r"(?:\d{1,4}[^\d:]{1,2}\d{1,2}[^\d:]{1,2}\d{1,4}|\d\d?\W{1,2}\w{3,9}\W{1,2}\d{2,4}|\w{3,9}\.? \d\d?,? \d{4})"
TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?"
STAMP = rf"{DATE}\D{{1,12}}{TIME}[^\d\]:-]{{0,16}}?|{TIME}\D{{1,10}}{DATE}"
STAMPED_LINE = re.compile(rf"[\u200e\u200f\ufeff]*(?P<iphone>\[)?(?P<stamp>{STAMP})(?(iphone)\]|\s[-–])\s(?P<rest>.*)")
# A quote before the colon belongs to a notice, as in: Ana changed the subject to "Trip: day 2".
MESSAGE = re.compile(r"(?P<name>(?:[^:\"“„«]|[\"“][^:\"”]*[\"”]){1,80}):(?:\s(?P<text>.*))?")
# Marked like a notice, but sent by someone: "Location: …" and "POLL:" in any language, or a deleted message.
MARKED_MESSAGE = re.compile(r"^\u200e\w+ ?:|https?://|deleted")


def read_whatsapp(source: Source) -> Iterator[Turn]:
    for turn in join_lines(source, parse_whatsapp_line):
        turn.text = turn.text.replace(MARK, "")
        yield turn


def parse_whatsapp_line(line: str, place: str) -> Turn | Other:
    if not (stamped := STAMPED_LINE.match(line)):
        return Other.CONTINUATION
    if not (message := MESSAGE.fullmatch(stamped["rest"])):
        return Other.SYSTEM
    text = message["text"] or ""
    # An iPhone marks a notice's text, and an attachment's whole line as well.
    if stamped["iphone"] and text.startswith(MARK) and not line.startswith(MARK) and not MARKED_MESSAGE.search(text):
        return Other.SYSTEM
    speaker = as_name(DIRECTION_MARKS.sub("", message["name"]).removeprefix("~"), place)
    return Turn(place, speaker, text, {"timestamp": stamped["stamp"]})
