"""CEICG: emotion inference with commonsense and a dialogue graph (Zhang et al. 2024)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput, can_return_tuple

from ...core.errors import InputError
from ...tokenization.processor import label_column
from ..base import DialoguePreTrainedModel, gold_log_probabilities, per_label
from ..encoder import TurnEncoder, TurnNorm, mean_pool
from ..recurrent import Lstm
from .configuration import CeicgConfig
from .graph import PrefixGcn, gather_turns, recent_turns
from .knowledge import KnowledgeFusion


@dataclass
class CeicgOutput(ModelOutput):
    """next_emotion_logits: (dialogues, turns, classes); row t comes from turns 0..t alone."""

    loss: Tensor | None = None
    next_emotion_logits: Tensor | None = None


class CeicgModel(DialoguePreTrainedModel):
    """The encoder, the LSTM and the graph: the state of the dialogue after each turn."""

    config: CeicgConfig

    def __init__(self, config: CeicgConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        self.encoder = TurnEncoder(config)
        self.norm = TurnNorm(config.encoder_config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = Lstm(config.encoder_config.hidden_size, size)
        self.knowledge = None
        if config.knowledge_texts:
            self.knowledge = KnowledgeFusion(self.encoder.word_vectors.embedding_dim, size, config.knowledge_texts)
        self.gcn = PrefixGcn(size, config.window, config.edge_threshold, config.dropout) if config.use_graph else None
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        speaker_ids: Tensor,
        turn_vectors: Tensor | None = None,
        knowledge_ids: Tensor | None = None,
    ) -> BaseModelOutput:
        """
        input_ids, attention_mask: (dialogues, turns, tokens); or turn_vectors: (dialogues, turns, encoder size).
        speaker_ids: (dialogues, turns), -1 for the padding after a dialogue's end.
        knowledge_ids: (dialogues, turns, texts, tokens), -1 for padding.
        `hidden_states` of the result holds the LSTM's states, then the graph's.
        """
        vectors = self.norm(self.read_turns(input_ids, attention_mask, turn_vectors, speaker_ids))
        states = self.lstm(self.dropout(vectors))  # Eq. 2
        knowledge = None
        if self.knowledge is not None:
            if knowledge_ids is None or knowledge_ids.shape[2] != self.config.knowledge_texts:
                raise InputError(
                    f"this model reads {self.config.knowledge_texts} knowledge texts a turn: "
                    "use its pipeline, or Knowledge(config.knowledge).add_to(dataset) before the processor"
                )
            knowledge = self.knowledge(knowledge_ids, speaker_ids >= 0, self.encoder.word_vectors)
        if self.gcn is not None:
            nodes = self.gcn(states, knowledge)
        else:
            nodes = states if knowledge is None else states + knowledge
        return BaseModelOutput(last_hidden_state=nodes, hidden_states=(states, nodes))


class CeicgForEmotionInference(DialoguePreTrainedModel):
    """Forecasts, after each turn, how the next speaker will feel."""

    config: CeicgConfig

    def __init__(self, config: CeicgConfig) -> None:
        super().__init__(config)
        if not config.emotion_labels:
            raise InputError("the config needs emotion_labels")
        size, classes = config.hidden_size, len(config.emotion_labels)
        self.model = CeicgModel(config)
        self.classifier = nn.Sequential(  # Eq. 4
            nn.Dropout(config.dropout), nn.Linear(size * (4 if config.use_addressee else 1), size), nn.ReLU()
        )
        self.decoders = nn.ModuleDict({"next_emotion": nn.Linear(size, classes)})
        if config.own_emotion_weight:
            self.decoders["emotion"] = nn.Linear(size, classes)
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        speaker_ids: Tensor,
        turn_vectors: Tensor | None = None,
        knowledge_ids: Tensor | None = None,
        addressee_ids: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> CeicgOutput:
        """
        Inputs as for `CeicgModel`. addressee_ids: (dialogues, turns), the speaker whose emotion is forecast.
        labels: (dialogues, turns, 2), the next turn's emotion and the turn's own; -100 where missing.
        """
        states, nodes = self.model(
            input_ids, attention_mask, speaker_ids=speaker_ids, turn_vectors=turn_vectors, knowledge_ids=knowledge_ids
        ).hidden_states
        if self.config.use_addressee:
            if addressee_ids is None:
                raise InputError("this model needs addressee_ids, which its processor makes")
            nodes = torch.cat(
                [nodes, states, *addressee_history(states, speaker_ids, addressee_ids, self.config.window)], -1
            )
        logits = self.decoders["next_emotion"](self.classifier(nodes))

        loss = None
        if labels is not None:
            gold = gold_log_probabilities(logits, labels[..., label_column("next_emotion")])  # Eq. 5
            if self.config.own_emotion_weight:
                own = gold_log_probabilities(self.decoders["emotion"](states), labels[..., label_column("emotion")])
                gold = gold + self.config.own_emotion_weight * own
            loss = per_label(-gold.sum(), labels, num_items_in_batch)
        return CeicgOutput(loss=loss, next_emotion_logits=self.calibrated("next_emotion", logits))


def addressee_history(states: Tensor, speaker_ids: Tensor, addressee_ids: Tensor, window: int) -> list[Tensor]:
    """The state at the addressee's latest turn so far, and the mean over their turns; zeros if they have not spoken."""
    members = recent_turns(states.shape[1], window, states.device)
    speakers = gather_turns(speaker_ids.unsqueeze(-1), members).squeeze(-1)
    theirs = (speakers == addressee_ids.unsqueeze(-1)) & (members >= 0)
    latest = theirs & (theirs.long().cumsum(-1) == theirs.sum(-1, keepdim=True))
    recent = gather_turns(states, members)
    return [mean_pool(recent, latest), mean_pool(recent, theirs)]
