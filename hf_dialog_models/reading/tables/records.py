"""Records of JSON or of a frame, each a turn, a whole dialogue or a known program's export."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ...core.turns import input_column
from ..blocks import Block, Row, batches, blocks_of, merged
from ..cells import is_blank
from ..exports import recognise
from ..layout import SAMPLE_ROWS, Layout, read_rows
from ..messages import spoken
from ..names import candidates, spelt_like
from ..source import Source
from .json_stream import Record, json_records
from .unrolling import are_named_pairs, is_dialogue, text_keys, unroll

WRAPPERS = ("data", "conversations", "dialogues", "dialogs", "chats", "records", "items", "results", "tickets")


def read_json(source: Source) -> Iterator[Block]:
    return read_records(json_records(source), source)


def read_records(records: Iterable[Record], source: Source) -> Iterator[Block]:
    records = unwrap(records, source)
    if not (top := list(islice(records, 1))):
        return iter(())
    first = top[0][1]
    if export := source.options.text_column is None and recognise(first):
        source.places_are_rows = False
        return blocks_of(export.read(chain(top, records), source))
    if isinstance(first, list | tuple) and len(first) == 2:
        top += islice(records, SAMPLE_ROWS)
        if are_named_pairs([record for _, record in top]):
            return read_rows(turn_blocks(chain(top, records), source, has_pairs=True), source)
    if is_dialogue(first, source.options):
        source.places_are_rows = False
        return merged(dialogue_blocks(chain(top, records), source))
    return read_rows(turn_blocks(chain(top, records), source), source)


def unwrap(records: Iterable[Record], source: Source) -> Iterator[Record]:
    """Look inside records such as `{"conversations": [dialogue, ...]}`."""
    for place, record in records:
        lists = [record[key] for key in WRAPPERS if key in record] if isinstance(record, dict) else []
        first = lists[0][0] if len(lists) == 1 and isinstance(lists[0], list) and lists[0] else None
        holds_dialogues = first is not None and (is_dialogue(first, source.options) or recognise(first))
        if holds_dialogues and not are_named_pairs(lists[0]):
            yield from ((f"{place}, dialogue {number}", item) for number, item in enumerate(lists[0], 1))
        else:
            yield place, record


def turn_blocks(records: Iterable[Record], source: Source, has_pairs: bool = False) -> Iterator[Block]:
    def row(place: Any, record: Any) -> Row:
        if has_pairs and isinstance(record, list | tuple) and len(record) == 2:
            record = {"speaker": record[0], "text": record[1]}
        if not isinstance(record, Mapping | str) or is_dialogue(record, source.options):
            raise source.error(place, f"expected one turn, as an object or a string; found {record!r:.60}")
        return place, source.bounded({"text": record} if isinstance(record, str) else text_keys(record))

    return (Block.of(spoken([row(*record) for record in batch], source)) for batch in batches(records))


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
            columns.setdefault(input_column(key), [value] * rows)
        yield Block(places, columns)
