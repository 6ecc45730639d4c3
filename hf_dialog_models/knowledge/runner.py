"""Load a frozen model and feed it texts in batches of similar length."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoTokenizer, BatchEncoding

from ..core.errors import InputError
from ..tokenization.batching import length_groups

MAX_UTTERANCE_BYTES = 400  # Events are short. A bound in bytes bounds the tokens too, whatever the tokenizer.


class Runner:
    """A model and its tokenizer, on the accelerator if there is one."""

    def __init__(self, auto_class: Any, folder: Path, dtype: str = "float32") -> None:
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="right")
            model = auto_class.from_pretrained(folder, dtype=dtype, use_safetensors=True)
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{folder}: {auto_class.__name__} cannot load it: {cause}") from error
        self.model = model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")

    def batches(self, texts: Sequence[str], max_tokens: int) -> Iterator[tuple[list[int], BatchEncoding]]:
        """The positions in `texts` and the model's inputs, for each batch."""
        ids = self.tokenizer(list(texts), truncation=True)["input_ids"]
        for group, _ in length_groups([len(row) for row in ids], max_tokens):
            rows = group.tolist()
            inputs = self.tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
            yield rows, inputs.to(self.model.device)


def clip(text: str) -> str:
    """The start of a long text. Cutting the prompt instead would lose the relation that follows it."""
    return text.encode(errors="replace")[:MAX_UTTERANCE_BYTES].decode(errors="ignore")
