"""Records of JSON or of a frame, each a turn, a whole dialogue or a known program's export."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ...core.turns import input_column
from ..blocks import Block, Place, Row, batches, blocks_of, merged
from ..cells import is_blank
from ..exports import recognise
from ..layout import SAMPLE_ROWS, Layout, read_rows
from ..messages import spoken
from ..names import candidates, has_text, spelt_like
from ..source import MAX_RECORD_CHARACTERS, Source
from .embedded import embedding_column, turns_in
from .json_stream import Record, json_records
from .unrolling import are_named_pairs, is_dialogue, text_keys, turn_lists, unroll

WRAPPERS = ("data", "conversations", "dialogues", "dialogs", "chats", "records", "items", "results", "tickets")


def read_json(source: Source) -> Iterator[Block]:
    return read_records(json_records(source), source)


def read_records(records: Iterable[Record], source: Source) -> Iterator[Block]:
    records = unwrap(records, source)
    if not (top := list(islice(records, 2))):
        return iter(())
    place, first = top[0]
    if export := source.options.text_column is None and recognise(first):
        source.places_are_rows = False
        return blocks_of(export.read(chain(top, records), source))
    if is_pair := isinstance(first, list | tuple) and len(first) == 2:
        top += islice(records, SAMPLE_ROWS)
    has_pairs = is_pair and are_named_pairs([record for _, record in top])
    if is_dialogue(first, source.options) and not has_pairs:
        return read_dialogues(chain(top, records), source)
    if len(top) == 1 and isinstance(first, dict) and not has_text(tuple(map(str, first)), source.options):
        cause = f"seems to be an export that we do not know, with the keys {', '.join(map(repr, list(first)[:10]))}"
        raise source.error(place, f"{cause}; name its list of turns with --text-column, or convert it to a row a turn")
    return read_blocks(blocks_said(turn_rows(chain(top, records), source, has_pairs), source), source)


def read_blocks(blocks: Iterable[Block], source: Source, header_place: Place | None = None) -> Iterator[Block]:
    """A table, whose rows are turns or else whole dialogues."""
    blocks = (block for block in blocks if block.places)
    if (first := next(blocks, None)) is None:
        return iter(())
    blocks = chain([first], blocks)
    rows = (row for block in blocks for row in block.rows())
    if column := embedding_column(first, source):
        return read_dialogues((unembedded(*row, column, source) for row in rows), source)
    if turn_lists(next(first.rows())[1], source.options):
        return read_records(rows, source)
    return read_rows(blocks, source, header_place)


def unembedded(place: Place, cells: dict[str, Any], column: str, source: Source) -> Record:
    source.counts[f"dialogues read out of cells of {column!r}"] += 1
    turns = turns_in(cells.pop(column), source.at(place), source)
    return place, cells | {source.options.text_column or "utterances": turns}


def unwrap(records: Iterable[Record], source: Source) -> Iterator[Record]:
    """Look inside records such as `{"conversations": [dialogue, ...]}` and `{"id": dialogue, ...}`."""

    def is_whole(value: Any) -> bool:
        return is_dialogue(value, source.options) or bool(recognise(value))

    for place, record in records:
        values = record if isinstance(record, dict) else {}
        lists = [values[key] for key in WRAPPERS if key in values]
        if (
            len(lists) == 1
            and isinstance(lists[0], list)
            and lists[0]
            and is_whole(lists[0][0])
            and not are_named_pairs(lists[0])
        ):
            yield from ((f"{place}, dialogue {number}", item) for number, item in enumerate(lists[0], 1))
        elif (
            values
            and all(isinstance(value, dict) and is_whole(value) for value in values.values())
            and not is_whole(record)
        ):
            yield from ((f"{place}, dialogue {key!r}", {"id": key} | value) for key, value in values.items())
        else:
            yield place, record


def turn_rows(records: Iterable[Record], source: Source, has_pairs: bool) -> Iterator[Row]:
    for place, record in records:
        if has_pairs and isinstance(record, list | tuple) and len(record) == 2:
            record = {"speaker": record[0], "text": record[1]}
        if not isinstance(record, Mapping | str) or is_dialogue(record, source.options):
            raise source.error(place, f"expected one turn, as an object or a string; found {record!r:.60}")
        yield place, source.bounded({"text": record} if isinstance(record, str) else text_keys(record))


def blocks_said(rows: Iterable[Row], source: Source) -> Iterator[Block]:
    return (Block.of(spoken(batch, source)) for batch in batches(rows))


def read_dialogues(records: Iterable[Record], source: Source) -> Iterator[Block]:
    source.places_are_rows = False
    return merged(dialogue_blocks(records, source))


def dialogue_blocks(records: Iterable[Record], source: Source) -> Iterator[Block]:
    for index, (place, record) in enumerate(records):
        block, shared, options = unroll({"utterances": record} if isinstance(record, list) else record, source, place)
        if not block.places:
            raise source.error(place, "the dialogue has no turns")
        found = candidates(tuple(shared), options)
        id_keys = found["conversation"] or (spelt_like("id", shared) if options.conversation_column is None else [])
        if len(id_keys) > 1:
            choices = " or ".join(map(repr, id_keys))
            raise source.error(place, f"the conversation column could be {choices}; choose with --conversation-column")
        name = shared.pop(id_keys[0]) if id_keys else None
        if not is_blank(name) and candidates(tuple(block.columns), options)["conversation"]:
            options = replace(options, conversation_column="")
        layout = Layout(block, options, source.at(place))
        layout.note(source)
        places, columns = layout.apply(block)
        rows = len(places)
        if "conversation" not in columns:
            source.chosen.setdefault("conversation", {})[id_keys[0] if id_keys else "each record"] = None
            columns |= {"conversation": [index if is_blank(name) else name] * rows, "opens": [1] + [0] * (rows - 1)}
        if "time" not in columns and found["time"]:
            source.chosen.setdefault("time", {})[found["time"][0]] = None
            columns["time"] = [shared[found["time"][0]]] * rows
        for key, value in shared.items():
            if len(str(value)) * rows > MAX_RECORD_CHARACTERS:
                source.counts[f"dialogues without their {key!r}, which is too long to repeat on each turn"] += 1
            else:
                columns.setdefault(input_column(key), [value] * rows)
        yield Block(places, columns)
