"""What formats hand over: a few thousand rows at a time, as columns of plain values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ..core.turns import input_column

BLOCK_ROWS, BLOCK_CHARACTERS = 4_096, 4_000_000

Place = int | str  # What follows the source's unit in a message: the 3 of "line 3", or "3, turn 0".
Row = tuple[Place, dict[str, Any]]


class Block(NamedTuple):
    """Columns have the user's names until a `Layout` gives them those of a turn's fields."""

    places: Sequence[Place]
    columns: dict[str, Sequence[Any]]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Block":
        names = dict.fromkeys(chain.from_iterable(cells for _, cells in rows))
        return cls([place for place, _ in rows], {name: [cells.get(name) for _, cells in rows] for name in names})

    def rows(self) -> Iterator[Row]:
        for place, *values in zip(self.places, *self.columns.values(), strict=True):
            yield place, dict(zip(self.columns, values, strict=True))

    def column(self, name: str) -> Sequence[Any]:
        return self.columns.get(name) or [None] * len(self.places)


def turn(place: Place, speaker: Any, text: Any, fields: dict[str, Any] | None = None, **carried: Any) -> Row:
    """A row of a format that knows its fields. `carried` goes to the output."""
    own = {input_column(name): value for name, value in carried.items() if value is not None}
    return place, {"speaker": speaker, "text": text} | (fields or {}) | own


def weight(rows: int, values: Iterable[Any]) -> float:
    """The share of a block that rows with these cells fill."""
    return rows / BLOCK_ROWS + sum([len(value) for value in values if type(value) is str]) / BLOCK_CHARACTERS


def batches(
    items: Iterable[Any], weigh: Callable[[Any], float] = lambda row: weight(1, row[1].values())
) -> Iterator[list[Any]]:
    batch, filled = [], 0.0
    for item in items:
        batch.append(item)
        if (filled := filled + weigh(item)) >= 1:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


def blocks_of(rows: Iterable[Row]) -> Iterator[Block]:
    return map(Block.of, batches(rows))


def merged(small: Iterable[Block]) -> Iterator[Block]:
    for batch in batches(small, lambda block: weight(len(block.places), chain(*block.columns.values()))):
        names = dict.fromkeys(name for block in batch for name in block.columns)
        yield Block(
            [place for block in batch for place in block.places],
            {name: list(chain.from_iterable(block.column(name) for block in batch)) for name in names},
        )
