"""CEICG: emotion inference with commonsense and a dialogue graph (Zhang et al. 2024)."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import can_return_tuple

from ...core.errors import InputError
from ..base import DialoguePreTrainedModel
from ..encoder import TurnEncoder, TurnNorm, mean_pool
from ..per_task import DialogueOutput, PerTask, gold_log_probabilities, per_label
from ..recurrent import Lstm
from .configuration import CeicgConfig
from .graph import PrefixGcn, by_prefixes, gather_turns, recent_turns
from .knowledge import KnowledgeFusion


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
        output_hidden_states: bool = True,
    ) -> BaseModelOutput:
        """
        input_ids, attention_mask: (dialogues, turns, tokens); or turn_vectors: (dialogues, turns, encoder size).
        speaker_ids: (dialogues, turns), -1 for the padding after a dialogue's end.
        knowledge_ids: (dialogues, turns, texts, tokens), -1 for padding.
        `hidden_states` of the result holds the turns' own vectors, the LSTM's states, then the graph's.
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
        return BaseModelOutput(
            last_hidden_state=nodes, hidden_states=(vectors, states, nodes) if output_hidden_states else None
        )


class CeicgForEmotionInference(DialoguePreTrainedModel):
    """Forecasts, after each turn, how the next speaker will feel."""

    config: CeicgConfig

    def __init__(self, config: CeicgConfig) -> None:
        super().__init__(config)
        if not config.tasks:
            raise InputError("the config needs `tasks`, with the labels of at least one")
        size, decoded = config.hidden_size, config.predicted | (config.tasks if config.own_emotion_weight else {})
        self.model = CeicgModel(config)
        self.classifier = nn.Sequential(  # Eq. 4
            nn.Dropout(config.dropout), nn.Linear(size * (4 if config.use_addressee else 1), size), nn.ReLU()
        )
        self.decoders = PerTask({task: nn.Linear(size, len(labels)) for task, labels in decoded.items()})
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
        class_ids: Tensor | None = None,
        class_votes: Tensor | None = None,
        own_class_ids: Tensor | None = None,
        task_key: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        output_hidden_states: bool = False,
    ) -> DialogueOutput:
        """
        Inputs as for `CeicgModel`. addressee_ids: (dialogues, turns), the speaker whose labels are forecast.
        labels: (dialogues, turns, tasks), the next turn's; -100 where missing. task_key: (dialogues,).
        class_ids, own_class_ids: (dialogues, turns, tasks, allowed), what the next turn's and its own labels allow.
        class_votes: (dialogues, turns, tasks, classes), all zero unless the next turn's label has votes.
        Row t of the result's `next_NAME_logits` comes from turns 0..t alone.
        """
        hidden_states = self.model(
            input_ids,
            attention_mask,
            speaker_ids=speaker_ids,
            turn_vectors=turn_vectors,
            knowledge_ids=knowledge_ids,
            return_dict=True,
        ).hidden_states
        _, states, nodes = hidden_states
        if self.config.use_addressee:
            if addressee_ids is None:
                raise InputError("this model needs addressee_ids, which its processor makes")
            nodes = torch.cat(
                [nodes, states, addressee_history(states, speaker_ids, addressee_ids, self.config.window)], -1
            )
        summary = self.classifier(nodes)
        logits = {task: self.decoders[task](summary) for task in self.config.predicted}

        loss = None
        if labels is not None:
            gold = _summed_gold(logits.values(), self.targets(labels, class_ids, class_votes, task_key))  # Eq. 5
            if self.config.own_emotion_weight and own_class_ids is not None:
                own = (self.decoders[task](states) for task in self.config.tasks)
                gold = gold + self.config.own_emotion_weight * _summed_gold(own, zip(own_class_ids.unbind(2)))
            loss = per_label(-gold, labels, num_items_in_batch)
        wanted = output_hidden_states or self.config.output_hidden_states
        return self.output(loss, logits, hidden_states=hidden_states if wanted else None)


def _summed_gold(logits: Iterable[Tensor], targets: Iterable[tuple[Tensor, ...]]) -> Tensor:
    pairs = zip(logits, targets, strict=True)
    return torch.stack([gold_log_probabilities(one_task, *target) for one_task, target in pairs]).sum()


def addressee_history(states: Tensor, speaker_ids: Tensor, addressee_ids: Tensor, window: int) -> Tensor:
    """The state at the addressee's latest turn so far, then the mean over their turns; zeros before they speak."""

    def history(members: Tensor) -> Tensor:
        speakers = gather_turns(speaker_ids.unsqueeze(-1), members).squeeze(-1)
        theirs = (speakers == addressee_ids.index_select(1, members[:, -1]).unsqueeze(-1)) & (members >= 0)
        latest = theirs & (theirs.long().cumsum(-1) == theirs.sum(-1, keepdim=True))
        recent = gather_turns(states, members)
        return torch.cat([mean_pool(recent, latest), mean_pool(recent, theirs)], dim=-1)

    return by_prefixes(history, recent_turns(states.shape[1], window, states.device))
