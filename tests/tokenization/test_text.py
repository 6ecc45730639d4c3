import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.tokenization.text import normalize_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I ’ m fine , thanks .", "I'm fine, thanks."),
        ("Don ' t you think it ’ s 5 o ’ clock ? !", "Don't you think it's 5 o'clock?!"),
        ("“Well…”  she\tsaid\n", '"Well..." she said'),
        ("great👍", "great thumbs up"),
        ("❤️!", "red heart!"),
        ("Version .5 of 'the plan' costs 3.50", "Version .5 of 'the plan' costs 3.50"),
        ("Café 你好", "Café 你好"),
    ],
)
def test_typography_and_emoji(text, expected):
    assert normalize_text(text) == expected


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["I'm", "we've", "can't", "tea", "no,", "so.", "why?", "Bo's"]), min_size=1))
def test_pretokenised_text_becomes_what_a_person_would_type(words):
    typed = " ".join(words)
    pretokenised = typed.translate(str.maketrans({"'": " ’ ", ",": " ,", ".": " .", "?": " ?"}))
    assert normalize_text(pretokenised) == normalize_text(typed) == typed
