from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.corpora.starter_labels import ACTS, main_act


@pytest.mark.parametrize(
    ("acts", "label"),
    [
        (["apology", "question"], "question"),
        (["greeting", "question|request"], "question|request"),
        (["thanks", "inform|offer"], "offer|thanks"),
        ([None, "request"], "complaint|request"),
        ([None], None),
        ([], None),
    ],
)
def test_a_turn_takes_the_act_that_most_calls_for_a_reply(acts, label):
    assert main_act(acts) == label


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sets(st.sampled_from(ACTS), min_size=1, max_size=4), min_size=1, max_size=4))
def test_partial_labels_give_the_outcome_of_every_reading(sentences):
    outcomes = {min(reading, key=ACTS.index) for reading in product(*sentences)}
    assert main_act("|".join(acts) for acts in sentences) == "|".join(sorted(outcomes))
