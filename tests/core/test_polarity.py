import pytest

from hf_dialog_models.core.polarity import polarity


@pytest.mark.parametrize(
    ("sign", "labels"),
    [
        (-1, "anger disgust fear sadness negative angry disgusted fearful sad Frustrated VERY_NEGATIVE"),
        (0, "neutral surprise surprised curious escalate"),
        (1, "happiness joy happy positive"),
    ],
)
def test_polarity_of_well_known_labels(sign, labels):
    assert {polarity(label) for label in labels.split()} == {sign}
