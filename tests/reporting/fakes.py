"""Labelled turn tables, made without a model."""

import random
from datetime import datetime, timedelta

import pyarrow as pa

from hf_dialog_models.core.polarity import polarity
from hf_dialog_models.core.turns import SCHEMA, chunks, input_column
from hf_dialog_models.reporting import write

ACTS = ["inform", "question"]
EMOTIONS = ["neutral", "anger", "sadness", "joy"]
TASKS = {"act": ACTS, "emotion": EMOTIONS}
WINDOW = 200
OWN = ("id", "speaker", "role", "time", "text", "addressee")


def labelled(turns, tasks=TASKS, /, **inputs):
    """`turns` are dicts in input order: `text`, optionally the other keys of OWN, and any of the user's columns.

    Each task shares its probability among the labels that the text names; the first label is the default. `inputs` are
    more of the user's columns, as Arrow arrays.
    """
    rows, lengths = [], {}
    for row, turn in enumerate(turns):
        name = turn.get("id", "chat")
        lengths[name] = lengths.get(name, 0) + 1
        rows.append({"speaker": "Ana"} | turn | {"dialogue_id": name, "turn": lengths[name] - 1, "row": 2 * row})
    columns = dict(zip(SCHEMA.names, pa.Table.from_pylist(rows, SCHEMA).columns, strict=True))
    names = dict.fromkeys(name for turn in turns for name in turn if name not in OWN)
    inputs = {name: [turn.get(name) for turn in turns] for name in names} | inputs
    columns |= {input_column(name): cells for name, cells in inputs.items()}
    for task, labels in tasks.items():
        columns |= _answers(task, labels, [turn["text"] for turn in turns])
    columns["truncated"] = [len(turn["text"]) > WINDOW for turn in turns]
    first = {name: place for place, name in enumerate(lengths)}
    return pa.table(columns).take(sorted(range(len(rows)), key=lambda row: first[rows[row]["dialogue_id"]]))


def _answers(task, labels, texts):
    named = [
        [word for word in text.split() if word in labels] or labels[:1] if text.strip() else None for text in texts
    ]
    scores = [words and {label: words.count(label) / len(words) for label in labels} for words in named]
    answers = {
        task: pa.array([each and max(each, key=each.get) for each in scores], pa.string()),
        f"{task}_score": pa.array([each and max(each.values()) for each in scores], pa.float64()),
        f"{task}_scores": pa.array(scores, pa.struct(dict.fromkeys(labels, pa.float64()))),
    }
    if negative := [label for label in labels if polarity(label) < 0]:
        sums = [each and sum(each[label] for label in negative) for each in scores]
        answers["next_negativity" if task.startswith("next_") else "negativity"] = pa.array(sums, pa.float64())
    return answers


def save(table, path, size=2, **options):
    """Written from a stream of small tables."""
    write(chunks([table], size), path, **{"title": "chats.csv"} | options)
    return path


def random_tickets(count, seed=0):
    """Turns for `labelled`: support chats over three weeks, some of which run past midnight."""
    generator, turns = random.Random(seed), []
    for number in range(count):
        people = {"customer": f"customer{number}", "agent": generator.choice(["Bo", "Cy", "Di"])}
        start = datetime(2026, 3, 4) + timedelta(hours=generator.randrange(21 * 24))
        product = generator.choice(["kettle", "toaster"])
        for place in range(generator.randint(1, 8)):
            role, other = generator.sample(list(people), 2)
            text = " ".join(generator.choices([*EMOTIONS, "neutral", "neutral"], k=generator.randrange(8)))
            turn = {"id": f"T{number}", "speaker": people[role], "role": role, "addressee": people[other], "text": text}
            turns.append(turn | {"time": start + timedelta(hours=place), "product": product, "message": len(turns)})
    return turns
