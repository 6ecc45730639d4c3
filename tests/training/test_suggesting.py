from itertools import islice

import numpy as np
import pytest

from hf_dialog_models.core.records import from_records
from hf_dialog_models.core.turns import chunks
from hf_dialog_models.training.suggesting import pool, ranking


def test_stretches_are_equal_parts_within_the_limit():
    lengths = np.random.default_rng(0).integers(1, 200, 50)
    parts = [part for length in lengths for part in np.array_split(range(length), np.ceil(length / 30))]
    sizes = np.bincount(ranking.stretch_numbers(lengths))
    assert sorted(sizes) == sorted(map(len, parts))
    assert set(lengths.cumsum()) <= set(sizes.cumsum())


def test_a_varied_sample_takes_each_unlabelled_kind_once_and_the_commonest_first():
    kinds = np.repeat([0, 1, 2, 3], [2, 9, 5, 20])
    order = ranking.by_coverage(np.eye(4)[kinds], np.arange(len(kinds)), labelled=np.eye(4)[[3]])
    assert list(kinds[list(islice(order, 3))]) == [1, 2, 0]
    assert len(set(order)) == len(kinds) - 3


@pytest.mark.parametrize(("counts", "order"), [([50, 2], [8, 3, 5]), ([2, 50], [5, 3, 8]), ([0, 0], [8, 3, 5])])
def test_the_class_with_the_fewest_labels_or_else_guesses_goes_first(counts, order):
    probabilities = np.array([[0.9, 0.1]] * 4 + [[0.2, 0.8]] * 2)
    worth = ranking.rarity(probabilities, np.array(counts))
    assert list(ranking.by_mean(worth, np.array([5, 5, 5, 3, 3, 8]))) == order


def sampled(records, chunk=500, picks=1):
    return pool.sample(chunks([from_records(records)], chunk), pool.Progress(["mood"]), picks).to_pandas()


def test_the_pool_is_a_bounded_even_sample_however_the_input_arrives():
    records = [{"id": str(number), "utterances": [f"a{number}", "b", "c", "d"]} for number in range(5000)]
    found = sampled(records, chunk=3000)
    assert len(found) == pool.POOL_TURNS
    assert list(found.turn) == [0, 1, 2, 3] * (len(found) // 4)
    assert found.dialogue_id.astype(int).mean() == pytest.approx(2500, abs=200)
    assert list(found.text) == list(sampled(records[::-1], chunk=10**6).text)
    assert sampled(records, chunk=10**6, picks=1000).stretch.nunique() == 3000


def test_long_turns_make_a_smaller_pool():
    assert len(sampled([{"utterances": [f"{number:04}" * 500]} for number in range(1000)])) < 400


def test_copies_do_not_crowd_out_the_rest():
    records = [
        {"utterances": ["Hello", "Hello, how can I help?" if number % 1000 else str(number)]} for number in range(5000)
    ]
    assert sampled(records).stretch.nunique() == len(sampled(records)) / 2 == 6
