"""A word-level tokenizer, and GloVe vectors for its words."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import fsspec
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from ..core.errors import InputError
from .text import DEFAULT_TEXT_RULES, normalize_text


def word_tokenizer(texts: Iterable[str], text_rules: Sequence[str] = DEFAULT_TEXT_RULES) -> PreTrainedTokenizerFast:
    """Lower-cased words and punctuation marks, with those of `texts` as the vocabulary."""
    tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordLevelTrainer(vocab_size=100_000, special_tokens=["[PAD]", "[UNK]"], show_progress=False)
    tokenizer.train_from_iterator((normalize_text(text, text_rules) for text in texts), trainer)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]")


def glove_table(path: Path, vocabulary: Mapping[str, int]) -> Tensor:
    """(vocabulary, size). Words that the file lacks get random vectors of the same scale."""
    found: dict[int, list[float]] = {}
    with fsspec.open(path, "rt", compression="infer", encoding="utf-8") as lines:
        for number, line in enumerate(lines, start=1):
            word, _, values = line.rstrip().partition(" ")
            if number == 1:
                size = len(values.split(" "))
            # The largest GloVe file has a few "words" with spaces in them.
            if word in vocabulary and len(fields := values.split(" ")) <= size:
                try:
                    found[vocabulary[word]] = [float(fields[index]) for index in range(size)]
                except (ValueError, IndexError):
                    raise InputError(f"{path}, line {number}: expected a word and {size} numbers") from None
    if not found:
        raise InputError(f"{path}: has a vector for none of the training words")
    vectors = torch.tensor(list(found.values()))
    table = torch.randn(len(vocabulary), size) * vectors.std()
    table[list(found)] = vectors
    return table
