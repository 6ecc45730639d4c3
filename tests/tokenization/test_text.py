import unicodedata
from itertools import pairwise

import emoji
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


def as_formats_1_and_2(text):
    """The plain way, which takes quadratic time on some texts."""
    plain = {"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "。": ".", "\ufe0f": None}
    text = unicodedata.normalize("NFC", text).translate(str.maketrans(plain))
    text = emoji.replace_emoji(text, lambda _, details: f" {details['en'].strip(':').replace('_', ' ')} ")
    return normalize_text(text, ["english_spacing"])


def test_every_emoji_is_named_as_older_checkpoints_learnt_it():
    texts = [f"a{one}{other} ." for one, other in pairwise(emoji.EMOJI_DATA)]
    assert [text for text in texts if normalize_text(text) != as_formats_1_and_2(text)] == []


@settings(derandomize=True, max_examples=300)
@given(st.text("a1# '’e\u0301\u0316😀👩💻❤👍🏽🇩🇪\ufe0e\ufe0f\u20e3", max_size=12))
def test_the_default_rules_are_those_of_older_checkpoints(text):
    assert normalize_text(text) == as_formats_1_and_2(text)


def test_the_libraries_never_get_the_long_runs_that_take_them_quadratic_time(monkeypatch):
    lengths, name, compose = [], emoji.replace_emoji, unicodedata.normalize
    monkeypatch.setattr(emoji, "replace_emoji", lambda text, how: lengths.append(len(text)) or name(text, how))
    assert normalize_text("\u200d".join("😀" * 49_000)).count("grinning face") == 512  # Its two ends.
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or compose(form, text))
    assert normalize_text("a" + "\u0315" * 49_000 + "\u0316" * 49_000 + " b").endswith(" b")
    assert 0 < max(lengths) < 100


@pytest.mark.parametrize(
    ("rules", "expected"),
    [([], "Ça ’ s 👍 !"), (["lower_case", "emoji_names"], "ça ’ s thumbs up !"), (["typography"], "Ça ' s 👍 !")],
)
def test_only_the_named_rules_apply(rules, expected):
    assert normalize_text("Ça ’ s\n👍 !", rules) == expected
