"""The first estimate and recurrent dual-task reasoning (MIRER, 3.3 and 3.4)."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ..hgt import Graph, HgtLayer
from ..per_task import PerTask
from ..recurrent import BiLstm
from .configuration import MirerConfig
from .graphs import TASK_LINKS


class Reasoning(nn.Module):
    def __init__(self, config: MirerConfig) -> None:
        super().__init__()
        size, tasks, self.steps = config.hidden_size, config.tasks, config.reasoning_steps
        self.dropout = nn.Dropout(config.dropout)
        self.first_lstms = PerTask({task: BiLstm(size, size) for task in tasks})
        self.step_lstms = PerTask({task: BiLstm(size, size) for task in tasks if self.steps})
        inputs, embedded = config.linear_size, self.steps and config.use_label_embeddings
        self.shortcut_decoders = PerTask(
            {task: nn.Linear(inputs, len(tasks[task]), bias=False) for task in tasks if config.use_shortcut}
        )
        self.label_embeddings = PerTask({task: nn.Embedding(len(tasks[task]), size) for task in tasks if embedded})
        self.hgt = None
        if self.steps and config.use_task_graph:
            relations = TASK_LINKS * len(tasks) ** 2
            self.hgt = HgtLayer(size, config.num_heads, len(tasks), relations, activation=True, gated=False)

    def forward(
        self, vectors: Tensor, states: Tensor, turn_mask: Tensor, graph: Graph | None, decoders: PerTask
    ) -> dict[str, Tensor]:
        """Each task's logits at every step: (steps + 1, dialogues, turns, classes).

        vectors: (dialogues, turns, `linear_size`). states: (dialogues, turns, size).
        """
        shortcuts = {task: decode(vectors) for task, decode in self.shortcut_decoders.items()}
        logits: dict[str, list[Tensor]] = {task: [] for task in decoders}

        def estimate(lstms: PerTask, inputs: Iterable[Tensor]) -> Tensor:
            hidden = []
            for task, task_states in zip(decoders, inputs, strict=True):
                hidden.append(lstms[task](self.dropout(task_states), turn_mask))  # Eq. 19
                logits[task].append(decoders[task](self.dropout(hidden[-1])) + shortcuts.get(task, 0))  # Eq. 13-14
            return torch.stack(hidden, dim=2)

        nodes = estimate(self.first_lstms, [states] * len(logits))
        for _ in range(self.steps):
            for task, embeddings in self.label_embeddings.items():  # Eq. 15-17
                nodes = nodes + (logits[task][-1].softmax(-1) @ embeddings.get_parameter("weight")).unsqueeze(2)
            if self.hgt is not None:
                nodes = self.hgt(nodes, graph)
            nodes = estimate(self.step_lstms, nodes.unbind(2))
        return {task: torch.stack(steps) for task, steps in logits.items()}
