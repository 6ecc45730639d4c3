"""One spelling for texts that differ only in how they were typed. A checkpoint names the rules that it uses."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

import emoji
import regex

_PLAIN_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "。": ".", "\ufe0f": None})
_SPACED_CONTRACTION = re.compile(r"(?<=\w) ?' ?(?=(?:s|t|m|d|re|ve|ll|clock)\b)", re.IGNORECASE)
_SPACE_BEFORE_CLOSING = re.compile(r" (?=[.,!?;:%)]+(?: |$))")
# Composing accents and matching emoji take quadratic time on runs far longer than any script or emoji has.
_EXCESS_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")
# Names are longer than their emoji, and a model may read a turn whole, so a flood of them keeps only its two ends.
_PICTURE, _KEPT = r"(?:[\p{ExtPict}\p{EMod}\p{RI}\u200d\ufe0f] ?)", 512
_EXCESS_EMOJI = regex.compile(rf"(?<!{_PICTURE})({_PICTURE}{{{_KEPT}}}){_PICTURE}+({_PICTURE}{{{_KEPT}}})")
_EMOJI = regex.compile(
    r"[#*0-9]\u20e3|\p{RI}{2,32}\u200d?"
    r"|[\p{ExtPict}\p{EMod}](?:\u200d\p{ExtPict}|[\p{EMod}\U000e0020-\U000e007f]){0,16}\u200d?"
)


def plain_typography(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _EXCESS_MARKS.sub(r"\1", text)).translate(_PLAIN_PUNCTUATION)


def name_emoji(text: str) -> str:
    """Most vocabularies lack them."""
    if text.isascii():
        return text
    if len(text) > 2 * _KEPT:
        text = _EXCESS_EMOJI.sub(r"\1\2", text)
    return _EMOJI.sub(lambda match: _named(match[0]), text.replace("\ufe0f", "")).replace("\ufe0e", "")


def english_spacing(text: str) -> str:
    """Undo pre-tokenisation: `I ' m fine .` becomes `I'm fine.`"""
    return _SPACE_BEFORE_CLOSING.sub("", _SPACED_CONTRACTION.sub("'", " ".join(text.split())))


TEXT_RULES: dict[str, Callable[[str], str]] = {
    "typography": plain_typography,
    "emoji_names": name_emoji,
    "english_spacing": english_spacing,
    "lower_case": str.lower,
}
DEFAULT_TEXT_RULES = ("typography", "emoji_names", "english_spacing")


def normalize_text(text: str, rules: Sequence[str] = DEFAULT_TEXT_RULES) -> str:
    for rule in rules:
        text = TEXT_RULES[rule](text)
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def _named(sequence: str) -> str:
    return emoji.replace_emoji(sequence, lambda _, details: f" {details['en'].strip(':').replace('_', ' ')} ")
