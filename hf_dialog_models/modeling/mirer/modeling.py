"""MIRER: multiple information-aware recurrent reasoning."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput, can_return_tuple

from ...core.errors import InputError
from ...tokenization.collator import NO_LABEL
from ...tokenization.processor import label_column
from ..base import DialoguePreTrainedModel, gold_log_probabilities, per_label
from ..encoder import TurnEncoder, TurnNorm
from ..hgt import TypedGraph
from .configuration import MirerConfig
from .graphs import Kernel, speaker_graph, task_graph
from .reasoning import Reasoning
from .understanding import Understanding


@dataclass
class MirerOutput(ModelOutput):
    """Logits are (dialogues, turns, classes). Step logits hold the uncalibrated estimates 0..T on a first axis."""

    loss: Tensor | None = None
    act_logits: Tensor | None = None
    emotion_logits: Tensor | None = None
    act_step_logits: Tensor | None = None
    emotion_step_logits: Tensor | None = None


class MirerModel(DialoguePreTrainedModel):
    """The encoder and dialogue understanding: a state for each turn."""

    config: MirerConfig

    def __init__(self, config: MirerConfig) -> None:
        super().__init__(config)
        self.encoder = TurnEncoder(config)
        self.norm = TurnNorm(config.encoder_config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)
        self.understanding = None if config.linear_head else Understanding(config)
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        speaker_ids: Tensor,
        turn_vectors: Tensor | None = None,
        graphs: dict[str, TypedGraph] | None = None,
    ) -> BaseModelOutput:
        """
        input_ids, attention_mask: (dialogues, turns, tokens); or turn_vectors: (dialogues, turns, encoder size).
        speaker_ids: (dialogues, turns), -1 for the padding after a dialogue's end.
        graphs: the result of `build_graphs`, if it is at hand.
        `hidden_states` of the result holds the turns' own vectors, then their states.
        """
        vectors = states = self.dropout(
            self.norm(self.read_turns(input_ids, attention_mask, turn_vectors, speaker_ids))
        )
        if self.understanding is not None:
            graphs = build_graphs(self.config, speaker_ids) if graphs is None else graphs
            states = self.understanding(vectors, speaker_ids >= 0, graphs.get("speakers"))
        return BaseModelOutput(last_hidden_state=states, hidden_states=(vectors, states))


class MirerForJointDialogueClassification(DialoguePreTrainedModel):
    """Labels each turn's act and emotion."""

    config: MirerConfig

    def __init__(self, config: MirerConfig) -> None:
        super().__init__(config)
        if not config.tasks:
            raise InputError("the config needs act_labels, emotion_labels or both")
        self.model = MirerModel(config)
        self.reasoning = None if config.linear_head else Reasoning(config)
        size = config.encoder_config.hidden_size if config.linear_head else config.hidden_size
        self.decoders = nn.ModuleDict({task: nn.Linear(size, len(labels)) for task, labels in config.tasks.items()})
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        speaker_ids: Tensor,
        turn_vectors: Tensor | None = None,
        graphs: dict[str, TypedGraph] | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> MirerOutput:
        """Inputs as for `MirerModel`. labels: (dialogues, turns, 2), the act and the emotion; -100 where missing."""
        graphs = build_graphs(self.config, speaker_ids) if graphs is None else graphs
        vectors, states = self.model(
            input_ids,
            attention_mask,
            speaker_ids=speaker_ids,
            turn_vectors=turn_vectors,
            graphs=graphs,
            return_dict=True,
        ).hidden_states
        estimates = self._estimate(vectors, states, speaker_ids >= 0, graphs.get("tasks"))

        outputs: dict[str, Any] = {}
        for task, steps in estimates.items():
            outputs |= {f"{task}_logits": self.calibrated(task, steps[-1]), f"{task}_step_logits": steps}
        if labels is not None:
            weight = self.config.hinge_weight
            losses = [task_loss(steps, labels[..., label_column(task)], weight) for task, steps in estimates.items()]
            outputs["loss"] = per_label(sum(losses[1:], losses[0]), labels, num_items_in_batch)  # Eq. 25
        return MirerOutput(**outputs)

    def _estimate(
        self, vectors: Tensor, states: Tensor, turn_mask: Tensor, graph: TypedGraph | None
    ) -> dict[str, Tensor]:
        if self.reasoning is None:
            return {task: decode(states).unsqueeze(0) for task, decode in self.decoders.items()}
        return self.reasoning(vectors, states, turn_mask, graph, self.decoders)


def build_graphs(config: MirerConfig, speaker_ids: Tensor, kernel: Kernel | None = None) -> dict[str, TypedGraph]:
    """Those of the speaker graph and the dual-task graph that the config uses."""
    graphs, kernel = {}, kernel or config.hgt_kernel
    if config.use_speaker_graph and not config.linear_head:
        graphs["speakers"] = speaker_graph(speaker_ids, config.window, kernel)
    if config.use_task_graph and config.reasoning_steps and config.tasks and not config.linear_head:
        graphs["tasks"] = task_graph(speaker_ids >= 0, len(config.tasks), config.window, kernel)
    return graphs


def task_loss(step_logits: Tensor, labels: Tensor, hinge_weight: float) -> Tensor:
    """Eq. 20-24, summed over turns. step_logits: (steps + 1, dialogues, turns, classes)."""
    gold = gold_log_probabilities(step_logits, labels)
    hinge = (1 - (gold[:-1] + gold[1:]).exp()) * (labels != NO_LABEL)  # Eq. 21; a product of two is never above 1
    return hinge_weight * hinge.sum() - gold.sum()
