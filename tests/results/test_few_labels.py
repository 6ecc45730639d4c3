import numpy as np
import pandas as pd
import pytest
import torch

from benchmarks.few_labels import __main__ as benchmark
from benchmarks.few_labels import records, tasks
from benchmarks.few_labels.packing import pack_batches
from benchmarks.few_labels.page import Figures
from tests.tiny import tiny_encoder


@pytest.fixture(scope="module")
def turns():
    random = np.random.default_rng(0)
    conversations = np.repeat(np.arange(60), random.integers(2, 100, 60))
    tags = random.choice(["common", "other", "rare"], len(conversations), p=[0.7, 0.298, 0.002])
    return pd.DataFrame({"conversation": conversations, "tag": tags})


def test_scored_conversations_are_not_in_the_pool_and_a_rare_class_has_no_labels(turns):
    pool, scored = tasks.divide(turns, turns)
    assert not set(pool.conversation) & set(scored.conversation)
    assert len(pool) + len(scored) == len(turns)
    assert set(pool.tag.dropna()) == set(scored.tag.dropna()) == {"common", "other"}


@pytest.mark.parametrize("size", [50, 200, 1000])
def test_a_draw_has_its_size_in_unbroken_stretches(turns, size):
    pool, _ = tasks.divide(turns, turns)
    drawn = tasks.draw(pool, size, 0)
    assert drawn.tag.count() == size
    assert drawn.conversation.nunique() >= min(size / tasks.STRETCH, 30)
    assert all(rows[-1] - rows[0] + 1 == len(rows) for rows in drawn.groupby("conversation").groups.values())
    assert drawn.equals(tasks.draw(pool, size, 0)) and not drawn.equals(tasks.draw(pool, size, 1))


def test_packing_changes_no_output():
    encoder, lengths = tiny_encoder().eval(), torch.tensor([3, 12, 2, 5, 7, 1])
    mask = (torch.arange(12) < lengths[:, None]).long()
    ids = torch.randint(5, 20, mask.shape) * mask
    padded = encoder(input_ids=ids, attention_mask=mask)
    pack_batches(encoder)
    packed = encoder(input_ids=ids, attention_mask=mask)
    torch.testing.assert_close(packed.last_hidden_state[mask > 0], padded.last_hidden_state[mask > 0])
    torch.testing.assert_close(packed.pooler_output, padded.pooler_output)


def test_a_rerun_measures_only_what_is_missing(turns, tmp_path, monkeypatch):
    seen = []

    def always_common(drawn, seed, folder):
        seen.append((drawn.tag.count(), seed))
        return lambda scored: np.full(len(scored), "common")

    monkeypatch.setitem(benchmark.METHODS, "ours", always_common)
    monkeypatch.setattr(tasks, "load", lambda name: tasks.divide(turns, turns))
    for draws in (1, 2):
        benchmark.main(["ours"], ["meld"], [50, 5000], draws, tmp_path)
    assert seen == [(50, 0), (50, 1)]
    assert list(records.read(tmp_path, "ours").f1) == pytest.approx([100 * 0.7 / 1.7] * 2, abs=2)


def test_methods_are_compared_on_shared_cells_and_tasks_weigh_the_same(tmp_path):
    scores = {
        "ours": {("swda", 0): 50, ("swda", 1): 60, ("swda", 2): 99, ("meld", 0): 30, ("cped", 0): 10},
        "setfit": {("swda", 0): 40, ("swda", 1): 50, ("meld", 0): 32, ("meld", 1): 1, ("cped", 0): 90},
    }
    for method, cells in scores.items():
        for (task, draw), f1 in cells.items():
            records.add(tmp_path, method, {"task": task, "size": 200, "draw": draw, "f1": f1, "cpu_seconds": 1})
    (row,) = Figures(tmp_path).leads("tuning")
    assert [row[key] for key in ("peer", "cells", "f1", "f1_peer", "least")] == ["SetFit", 3, 42.5, 38.5, -2]
