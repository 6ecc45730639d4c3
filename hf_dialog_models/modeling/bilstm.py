"""The paper's utterance encoder (MIRER, 3.2.1), as an ordinary `AutoModel` text encoder."""

from typing import Any

from huggingface_hub.dataclasses import strict
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput

from .recurrent import BiLstm

GLOVE_SCALE = 0.4  # The standard deviation of its numbers.


@strict
class BiLstmEncoderConfig(PreTrainedConfig):
    model_type = "dialogue-bilstm"

    vocab_size: int = 2
    embedding_size: int = 300
    hidden_size: int = 128
    dropout: float | int = 0.2


class BiLstmEncoder(PreTrainedModel):
    """A BiLSTM over word vectors."""

    config: BiLstmEncoderConfig

    def __init__(self, config: BiLstmEncoderConfig) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.embedding_size)
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = BiLstm(config.embedding_size, config.hidden_size)
        self.post_init()

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **kwargs: Any) -> BaseModelOutput:
        """input_ids, attention_mask: (texts, tokens)."""
        states: Any = self.lstm(self.dropout(self.embed_tokens(input_ids)), attention_mask)
        return BaseModelOutput(last_hidden_state=states)


def input_table(encoder: PreTrainedModel) -> Tensor:
    """An encoder's word vectors. It normalises them itself, so their scale is arbitrary: give them GloVe's."""
    table = encoder.get_input_embeddings().get_parameter("weight").detach()
    return table * (GLOVE_SCALE / table.std())
