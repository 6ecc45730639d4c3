"""MIRER's settings."""

from typing import Any, Literal

from huggingface_hub.dataclasses import strict

from ...core.errors import InputError
from ..configuration import DialogueConfig


@strict
class MirerConfig(DialogueConfig):
    """
    Args, beside those of `DialogueConfig`:
        reasoning_steps: T, the rounds of dual-task reasoning after the first estimate.
        hlu_slope: `a` in Eq. 4.
        hinge_weight: alpha in Eq. 22.
        use_label_embeddings, use_speaker_graph, use_cnn, use_task_graph: The ablations of Table 4.
        linear_head: Table 5's baseline: nothing but a linear layer on each turn's vector.
        use_shortcut: Not in the paper: add that baseline's logits to every estimate. Without it, all that the encoder
            knows must pass through the LSTMs, which a small corpus is slow to teach.
        context_turns: Not in the paper: the linear head or the shortcut also reads means of this many earlier turns.
        hgt_kernel: How the graph layers aggregate. "auto" chooses by the batch's shape; the result is the same.
    """

    model_type = "mirer"
    head_class = "MirerForJointDialogueClassification"
    pipeline_task = "dialogue-classification"

    num_heads: int = 4
    reasoning_steps: int = 1
    hlu_slope: float | int = 0.1
    hinge_weight: float | int = 0.1
    use_label_embeddings: bool = True
    use_speaker_graph: bool = True
    use_cnn: bool = True
    use_task_graph: bool = True
    linear_head: bool = False
    use_shortcut: bool = False
    context_turns: int = 0
    hgt_kernel: Literal["auto", "fused", "scatter"] = "auto"

    def __post_init__(self, **kwargs: Any) -> None:
        if self.num_heads < 1 or self.hidden_size % self.num_heads:
            raise InputError(f"num_heads ({self.num_heads}) must divide hidden_size ({self.hidden_size})")
        if self.reasoning_steps < 0:
            raise InputError(f"reasoning_steps ({self.reasoning_steps}) must not be negative")
        if not 0 <= self.context_turns <= self.window * (self.linear_head or self.use_shortcut):
            raise InputError(
                f"context_turns ({self.context_turns}) needs linear_head or use_shortcut, and a window as wide"
            )
        super().__post_init__(**kwargs)

    @property
    def linear_size(self) -> int:
        """How many numbers the linear head or the shortcut reads."""
        return self.encoder_config.hidden_size * (3 if self.context_turns else 1)
