"""`Trainer`, with a learning rate of its own for the encoder."""

from typing import Any

import torch
from torch.utils.data import DataLoader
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

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader:
        """Every dialogue, in order. The stock loader follows the training's options, which drop and reorder them."""
        rows: Any = self.eval_dataset if eval_dataset is None else eval_dataset
        return self.accelerator.prepare(DataLoader(rows, self.args.eval_batch_size, collate_fn=self.data_collator))

    def floating_point_ops(self, inputs: Any) -> int:
        """The stock estimate walks all parameters at every step, and would count padding that we never compute."""
        return 0
