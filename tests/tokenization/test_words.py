import gzip

import pytest
import torch

from hf_dialog_models import InputError
from hf_dialog_models.tokenization.words import glove_table, word_tokenizer

GLOVE = "tea 0.5 -1 2\nunused 9 9 9\ncake 1e-1 0 3\ntea and cake 7 7 7\n"
VOCABULARY = {"[PAD]": 0, "cake": 1, "tea": 2, "scone": 3}


def test_words_are_lower_cased_and_split_from_punctuation():
    tokenizer = word_tokenizer(["Tea , Bo ?"])
    assert tokenizer.tokenize("TEA, Ana?") == ["tea", ",", "[UNK]", "?"]
    assert tokenizer.pad_token_id == 0


@pytest.mark.parametrize(("name", "pack"), [("glove.txt", bytes), ("glove.txt.gz", gzip.compress)])
def test_each_word_gets_its_own_vector_or_a_random_one(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(GLOVE.encode()))
    table = glove_table(tmp_path / name, VOCABULARY)
    torch.testing.assert_close(table[1:3], torch.tensor([[0.1, 0, 3], [0.5, -1, 2]]))
    assert table.shape == (4, 3)
    assert table[3].abs().sum() > 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tea 1 2\ncake 1\n", "line 2: expected a word and 2 numbers"),
        ("tea 1 2\ncake 1 two\n", "line 2: expected a word and 2 numbers"),
        ("coffee 1 2\n", "none of the training words"),
        ("", "none of the training words"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "glove.txt").write_text(content)
    with pytest.raises(InputError, match=f"glove.txt.*{message}"):
        glove_table(tmp_path / "glove.txt", VOCABULARY)
