"""MIRER: multiple information-aware recurrent reasoning."""

from collections.abc import Callable, Mapping
from functools import partial

from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import can_return_tuple

from ...core.errors import InputError
from ...tokenization.collator import NO_LABEL
from ..base import DialoguePreTrainedModel
from ..encoder import TurnEncoder, TurnNorm
from ..hgt import Graph, LongGraph, TypedGraph
from ..per_task import DialogueOutput, PerTask, gold_log_probabilities, per_label
from .configuration import MirerConfig
from .context import with_context
from .graphs import ALL, Kernel, speaker_graph, task_graph
from .reasoning import Reasoning
from .understanding import Understanding

TURNS_A_STRETCH = 2048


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
        graphs: Mapping[str, Graph] | None = None,
        output_hidden_states: bool = True,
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
            graphs = bounded_graphs(self.config, speaker_ids) if graphs is None else graphs
            states = self.understanding(vectors, speaker_ids >= 0, graphs.get("speakers"))
        return BaseModelOutput(
            last_hidden_state=states, hidden_states=(vectors, states) if output_hidden_states else None
        )


class MirerForJointDialogueClassification(DialoguePreTrainedModel):
    """Labels each turn, for every task at once."""

    config: MirerConfig

    def __init__(self, config: MirerConfig) -> None:
        super().__init__(config)
        if not config.tasks:
            raise InputError("the config needs `tasks`, with the labels of at least one")
        self.model = MirerModel(config)
        self.reasoning = None if config.linear_head else Reasoning(config)
        size = config.linear_size if config.linear_head else config.hidden_size
        self.decoders = PerTask({task: nn.Linear(size, len(labels)) for task, labels in config.tasks.items()})
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        speaker_ids: Tensor,
        turn_vectors: Tensor | None = None,
        graphs: Mapping[str, Graph] | None = None,
        labels: Tensor | None = None,
        class_ids: Tensor | None = None,
        class_votes: Tensor | None = None,
        task_key: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        output_hidden_states: bool = False,
    ) -> DialogueOutput:
        """
        Inputs as for `MirerModel`. labels: (dialogues, turns, tasks), -100 where missing.
        class_ids: (dialogues, turns, tasks, allowed), every class that a partial label allows. task_key: (dialogues,).
        class_votes: (dialogues, turns, tasks, classes), all zero unless a label has votes.
        `NAME_step_logits` of the result holds the uncalibrated estimates 0..T on a first axis.
        """
        graphs = bounded_graphs(self.config, speaker_ids) if graphs is None else graphs
        vectors, states = self.model(
            input_ids,
            attention_mask,
            speaker_ids=speaker_ids,
            turn_vectors=turn_vectors,
            graphs=graphs,
            return_dict=True,
        ).hidden_states
        features = with_context(vectors, speaker_ids, self.config.context_turns)
        estimates = self._estimate(features, states, speaker_ids >= 0, graphs.get("tasks"))

        loss = None
        if labels is not None:
            pairs = zip(estimates.values(), self.targets(labels, class_ids, class_votes, task_key), strict=True)
            losses = [task_loss(steps, allowed, self.config.hinge_weight, votes) for steps, (allowed, votes) in pairs]
            loss = per_label(sum(losses[1:], losses[0]), labels, num_items_in_batch)  # Eq. 25
        return self.output(
            loss,
            {task: steps[-1] for task, steps in estimates.items()},
            **{f"{task}_step_logits": steps for task, steps in estimates.items()},
            hidden_states=(vectors, states) if output_hidden_states or self.config.output_hidden_states else None,
        )

    @property
    def linear_decoders(self) -> PerTask:
        """Those that read a turn's own vector: the linear head, the shortcut, or none."""
        return self.decoders if self.reasoning is None else self.reasoning.shortcut_decoders

    @classmethod
    def untraceable_inputs(cls, config: MirerConfig, speaker_ids: Tensor) -> dict[str, dict[str, TypedGraph]]:
        return {"graphs": build_graphs(config, speaker_ids, "fused")}

    def _estimate(self, vectors: Tensor, states: Tensor, turn_mask: Tensor, graph: Graph | None) -> dict[str, Tensor]:
        if self.reasoning is None:
            return {task: decode(vectors).unsqueeze(0) for task, decode in self.decoders.items()}
        return self.reasoning(vectors, states, turn_mask, graph, self.decoders)


def build_graphs(config: MirerConfig, speaker_ids: Tensor, kernel: Kernel | None = None) -> dict[str, TypedGraph]:
    """Those of the speaker graph and the dual-task graph that the config uses."""
    return {name: build(ALL) for name, build in _graph_builders(config, speaker_ids, kernel).items()}


def bounded_graphs(config: MirerConfig, speaker_ids: Tensor) -> Mapping[str, Graph]:
    """`build_graphs`, in a form whose memory does not grow with a dialogue's length."""
    if speaker_ids.shape[1] <= TURNS_A_STRETCH:
        return build_graphs(config, speaker_ids)
    turns, builders = int((speaker_ids >= 0).sum(1).max()), _graph_builders(config, speaker_ids, None)
    return {name: LongGraph(build, turns, TURNS_A_STRETCH, config.window) for name, build in builders.items()}


def _graph_builders(
    config: MirerConfig, speaker_ids: Tensor, kernel: Kernel | None
) -> Mapping[str, Callable[[slice], TypedGraph]]:
    builders, kernel = {}, kernel or config.hgt_kernel
    if config.use_speaker_graph and not config.linear_head:
        builders["speakers"] = partial(speaker_graph, speaker_ids, config.window, kernel)
    if config.use_task_graph and config.reasoning_steps and config.tasks and not config.linear_head:
        builders["tasks"] = partial(task_graph, speaker_ids >= 0, len(config.tasks), config.window, kernel)
    return builders


def task_loss(step_logits: Tensor, class_ids: Tensor, hinge_weight: float, votes: Tensor | None = None) -> Tensor:
    """Eq. 20-24, summed over turns. step_logits: (steps + 1, dialogues, turns, classes)."""
    gold = gold_log_probabilities(step_logits, class_ids, votes)
    hinge = (1 - (gold[:-1] + gold[1:]).exp()) * (class_ids[..., 0] != NO_LABEL)  # Eq. 21; never below 0
    return hinge_weight * hinge.sum() - gold.sum()
