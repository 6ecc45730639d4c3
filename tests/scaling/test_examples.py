"""The examples on a real local cluster. Spark's is skipped unless pyspark is installed."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

from hf_dialog_models import annotate
from tests.tiny import make_dialogues

KEYS, CONVERSATIONS, BUCKETS = ["conversation", "turn"], 120, 8


@pytest.mark.parametrize(("engine", "package"), [("ray", "ray"), ("spark", "pyspark")])
def test_a_cluster_that_loses_a_worker_gives_one_process_s_labels(engine, package, checkpoints, tmp_path):
    if not find_spec(package):
        pytest.skip(f"needs {package}")
    rows = [
        {"conversation": dialogue["id"], "turn": turn, "speaker": speaker, "text": text}
        for dialogue in make_dialogues(CONVERSATIONS)
        for turn, (speaker, text) in enumerate(zip(dialogue["speakers"], dialogue["utterances"], strict=True))
    ]
    rows[3]["text"] = None
    turns = pd.DataFrame(rows).sort_values(KEYS, ignore_index=True)
    (tmp_path / "in").mkdir()
    for part in range(3):  # A conversation is spread over the files, and out of order.
        turns[part::3].sample(frac=1, random_state=0).to_parquet(tmp_path / f"in/{part}.parquet", index=False)

    words = [engine, tmp_path, checkpoints["mirer"], str(len(turns) // BUCKETS + 1)]
    command, root = [sys.executable, "-m", "tests.scaling.job", *words], Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr

    found = pd.read_parquet(tmp_path / "out").sort_values(KEYS, ignore_index=True)
    expected = turns[KEYS].join(annotate(turns, checkpoints["mirer"])[["act", "emotion", "negativity", "truncated"]])
    pd.testing.assert_frame_equal(found, expected.astype(found.dtypes), atol=1e-6)
    calls = pd.read_csv(tmp_path / "calls", sep=" ", names=["worker", "loads", "conversations"])
    assert (tmp_path / "killed").exists()
    assert calls["conversations"].sum() > CONVERSATIONS  # What died with the worker was done again.
    assert set(calls["loads"]) == {1}
    assert calls["worker"].nunique() < len(calls) <= 2 * BUCKETS
