import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.core.labels import normalize_label

pieces = st.sampled_from(["Null", "N/a", "NA", "nAn", "#", ".", ".0", "1", " "]) | st.text(max_size=2)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(pieces, max_size=4).map("".join))
def test_normalizing_a_label_again_changes_nothing(label):
    once = normalize_label(label)
    assert once is None or normalize_label(once) == once


@pytest.mark.parametrize(
    ("label", "expected"), [("Null", None), ("N/a", None), ("NA", None), ("na", "na"), ("1.0", "1"), (" JOY.", "joy")]
)
def test_a_label_has_one_spelling(label, expected):
    assert normalize_label(label) == expected
