from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.tokenization.batching import length_groups


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 80), min_size=1), st.integers(1, 300))
def test_groups_hold_each_item_once_and_keep_to_the_budget(lengths, budget):
    groups = [(indices.tolist(), width) for indices, width in length_groups(lengths, budget)]
    assert sorted(index for indices, _ in groups for index in indices) == list(range(len(lengths)))
    for indices, width in groups:
        assert width == max(lengths[index] for index in indices)
        assert len(indices) == 1 or len(indices) * width <= budget
        assert sum(width - lengths[index] for index in indices) <= budget / 16


def test_similar_lengths_share_a_group():
    assert [(indices.tolist(), width) for indices, width in length_groups([3, 40, 4, 39], 160)] == [
        ([1, 3], 40),
        ([2, 0], 4),
    ]
