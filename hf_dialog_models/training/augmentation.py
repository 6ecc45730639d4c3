"""Vary training conversations in ways that must not change their labels."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import regex

from ..core.turns import with_columns

# Not that of emoticons, nor that inside numbers.
_PUNCTUATION = regex.compile(r"(?<!\p{P})(?!(?<=\d)[.,]\d)[.,!?;¿¡。，！？、؟،।]+(?!\p{P})")
_INNER_LETTER = regex.compile(r"(?<=\p{LC}{2})\p{LC}(?=\p{LC}{2})")  # In Chinese, one character is a word.
MOST_PASTES = 3


def excerpts(table: pa.Table, longest: int, random: np.random.Generator) -> pa.Table:
    """Cut conversations into pieces of 1 to `longest` turns, so that lone turns and last turns are common."""
    lengths = iter(np.exp(random.uniform(0, np.log(longest + 1), len(table))).astype(int).tolist())
    turns, number, length = [], 0, 0
    for turn in table["turn"].to_pylist():
        if turn == 0 or number == length:
            number, length = 0, next(lengths)
        turns.append(number)
        number += 1
    return with_columns(table, {"turn": pa.array(turns, pa.int64())})


def without_punctuation(table: pa.Table, share: float, random: np.random.Generator) -> pa.Table:
    """Or else a model learns the question mark, and not the question."""
    return _edit_some(table, share, random, lambda text: " ".join(_PUNCTUATION.sub(" ", text).split()) or text)


def with_typing_errors(table: pa.Table, share: float, random: np.random.Generator) -> pa.Table:
    """One letter of some turns is dropped, doubled or swapped with the next, inside a word of five or more."""

    def mistype(text: str) -> str:
        if not (places := [found.start() for found in _INNER_LETTER.finditer(text)]):
            return text
        at = random.choice(places)
        first, second = text[at], text[at + 1]
        return text[:at] + random.choice([second, first + first + second, second + first]) + text[at + 2 :]

    return _edit_some(table, share, random, mistype)


def with_pasted_text(
    table: pa.Table, pastes: Sequence[str], share: float, random: np.random.Generator, most: int | None = None
) -> pa.Table:
    """Bury some turns before, after or among text that says nothing of the speaker, such as a log."""

    def bury(text: str) -> str:
        count = random.integers(1, (most or MOST_PASTES) + 1)
        parts = [pastes[index] for index in random.integers(len(pastes), size=count)]
        parts.insert(random.integers(len(parts) + 1), text)
        return "\n".join(parts)

    return _edit_some(table, share, random, bury)


def _edit_some(table: pa.Table, share: float, random: np.random.Generator, edit: Callable[[str], str]) -> pa.Table:
    texts = table["text"].to_pylist()
    for row in np.flatnonzero(random.random(len(texts)) < share):
        texts[row] = edit(texts[row])
    return with_columns(table, {"text": pa.array(texts, pa.string())})
