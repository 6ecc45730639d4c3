"""A turn's commonsense texts to one knowledge node (CEICG, Eq. 3)."""

import torch
from torch import Tensor, nn

from ..encoder import encode_by_length, max_pool, pad_turns
from ..recurrent import BiLstm


class KnowledgeFusion(nn.Module):
    def __init__(self, word_size: int, size: int, texts: int) -> None:
        super().__init__()
        self.lstm = BiLstm(word_size, size)
        self.fusion = nn.Linear(texts * size, size)

    def forward(self, knowledge_ids: Tensor, turn_mask: Tensor, word_vectors: nn.Embedding) -> Tensor:
        """knowledge_ids: (dialogues, turns, texts, tokens), -1 for padding. Result: (dialogues, turns, size)."""

        def read(ids: Tensor, mask: Tensor) -> Tensor:
            return max_pool(self.lstm(word_vectors(ids.clamp(min=0)), mask), mask)

        if torch.jit.is_tracing():  # The shortcuts below branch on the data.
            texts = knowledge_ids.flatten(0, 2)
            return self.fusion(read(texts, texts >= 0).view(*turn_mask.shape, -1))
        texts = knowledge_ids[turn_mask]
        distinct, which = texts.flatten(0, 1).unique(dim=0, return_inverse=True)  # Most are "none" or "happy".
        vectors = encode_by_length(read, distinct, distinct >= 0).index_select(0, which)
        return pad_turns(self.fusion(vectors.view(len(texts), -1)), turn_mask)
