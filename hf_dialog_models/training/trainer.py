"""`Trainer`, with a learning rate of its own for the encoder."""

from typing import Any

import torch
from transformers import Trainer


class DialogueTrainer(Trainer):
    def __init__(self, *args: Any, encoder_learning_rate: float | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.encoder_learning_rate = encoder_learning_rate

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is not None or self.encoder_learning_rate is None:
            return super().create_optimizer(model)
        optimizer = super().create_optimizer(model)
        encoder = set(self.accelerator.unwrap_model(self.model).turn_encoder.parameters())
        for group in list(optimizer.param_groups):
            weights = group["params"]
            group["params"] = [weight for weight in weights if weight not in encoder]
            moved = [weight for weight in weights if weight in encoder]
            optimizer.add_param_group(group | {"params": moved, "lr": self.encoder_learning_rate})
        return optimizer

    def _get_eval_sampler(self, eval_dataset: Any) -> None:
        """Keep predictions in the data's order, which grouping by length would not."""

    def floating_point_ops(self, inputs: Any) -> int:
        """The stock estimate walks all parameters at every step, and would count padding that we never compute."""
        return 0
