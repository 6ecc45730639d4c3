"""One spelling for texts that differ only in typography."""

import re
import unicodedata

import emoji

_PLAIN_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "。": ".", "\ufe0f": None})
_SPACED_CONTRACTION = re.compile(r"(?<=\w) ?' ?(?=(?:s|t|m|d|re|ve|ll|clock)\b)", re.IGNORECASE)
_SPACE_BEFORE_CLOSING = re.compile(r" (?=[.,!?;:%)]+(?: |$))")


def normalize_text(text: str) -> str:
    """Undo pre-tokenisation (`I ’ m fine .` becomes `I'm fine.`) and name emoji, which most vocabularies lack."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_PUNCTUATION)
    if not text.isascii():  # Asked again, since looking for emoji is slow and a curly quote is all most texts have.
        text = emoji.replace_emoji(text, _emoji_name)
    text = " ".join(text.split())
    return _SPACE_BEFORE_CLOSING.sub("", _SPACED_CONTRACTION.sub("'", text))


def _emoji_name(_: str, details: dict[str, str]) -> str:
    return f" {details['en'].strip(':').replace('_', ' ')} "
