"""One step of plain gradient descent with a stock `Trainer`. As a module, it takes that step under DDP."""

import sys
from pathlib import Path

from safetensors.torch import save_file
from transformers import Trainer, TrainingArguments

from hf_dialog_models.core.processes import close_group_at_exit
from tests.tiny import make_dialogues, tiny_model

MODELS = {"mirer": {}, "ceicg": {"use_addressee": True, "own_emotion_weight": 0.5}}


def model_and_rows(kind):
    """Eight dialogues whose batches, and whose two tasks, have unequal numbers of labels."""
    model, processor = tiny_model(kind, **MODELS[kind])
    dialogues = make_dialogues(8)
    for dialogue, missing in zip(dialogues, (["acts"], ["emotions"], ["acts", "emotions"]), strict=False):
        dialogue |= dict.fromkeys(missing)
    return model, processor.process(dialogues), processor.collator


def gradients_of_a_step(kind, folder, **arguments):
    model, rows, collator = model_and_rows(kind)
    before = {name: weight.detach().clone() for name, weight in model.named_parameters()}
    plain = {"optim": "sgd", "learning_rate": 1.0, "max_grad_norm": 0, "max_steps": 1, "save_strategy": "no"}
    trainer = Trainer(model, TrainingArguments(folder, use_cpu=True, **plain, **arguments), collator, rows)
    trainer.train()
    return {name: before[name] - weight.detach() for name, weight in model.named_parameters()}, trainer.args


if __name__ == "__main__":
    for kind in MODELS:
        gradients, args = gradients_of_a_step(
            kind, sys.argv[1], per_device_train_batch_size=2, gradient_accumulation_steps=2
        )
        save_file(gradients, Path(sys.argv[1], f"{kind}-{args.process_index}-of-{args.world_size}.safetensors"))
    close_group_at_exit()
