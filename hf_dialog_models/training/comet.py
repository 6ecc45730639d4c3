"""Fine-tune a seq2seq model into a COMET: given an event and a relation, it writes a reaction."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from datasets import Dataset
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)
from transformers.trainer import TRAINING_ARGS_NAME

from ..core.errors import InputError
from ..knowledge.atomic import read_atomic
from ..knowledge.files import find_atomic
from ..knowledge.settings import check_template


@dataclass
class CometArguments:
    atomic: str = field(metadata={"help": "An ATOMIC v4 CSV or an ATOMIC-2020 TSV."})
    base_model: str = field(default="google/flan-t5-small", metadata={"help": "A seq2seq folder or Hub id."})
    template: str = field(default="{relation}: {head}", metadata={"help": "The prompt; saved with the model."})
    validation_heads: int = field(default=500, metadata={"help": "How many events to hold out."})


def train_comet(comet: CometArguments, training: Seq2SeqTrainingArguments) -> dict[str, float]:
    """Train, save to `training.output_dir`, and return the metrics on the held-out events."""
    train, validation = split_examples(comet, training.seed)
    tokenizer = AutoTokenizer.from_pretrained(comet.base_model)
    model = AutoModelForSeq2SeqLM.from_pretrained(comet.base_model, dtype="float32", use_safetensors=True)
    model.config.prompt_template = comet.template

    def tokenize(examples: Dataset) -> Dataset:
        return examples.map(
            lambda batch: tokenizer(batch["prompt"], text_target=batch["tail"]),
            batched=True,
            remove_columns=examples.column_names,
        )

    trainer = Seq2SeqTrainer(
        model,
        training,
        data_collator=DataCollatorForSeq2Seq(tokenizer, model),
        train_dataset=tokenize(train),
        eval_dataset=tokenize(validation),
        processing_class=tokenizer,
    )
    trainer.train(training.resume_from_checkpoint)
    trainer.save_model()
    Path(str(training.output_dir), TRAINING_ARGS_NAME).unlink(missing_ok=True)  # A pickle.
    metrics = trainer.evaluate()
    trainer.save_metrics("eval", metrics, combined=False)
    return metrics


def split_examples(comet: CometArguments, seed: int) -> tuple[Dataset, Dataset]:
    """Training and validation rows of `prompt` and `tail`. No event is in both."""
    check_template(comet.template, "--template")
    events = read_atomic(find_atomic(comet.atomic).path)
    if not 0 < comet.validation_heads < len(events):
        raise InputError(f"--validation_heads must be from 1 to {len(events) - 1:,} for {comet.atomic}")
    heads = random.Random(seed).sample(list(events), len(events))

    def examples(heads: list[str]) -> Dataset:
        return Dataset.from_list(
            [
                {"prompt": comet.template.format(head=head, relation=relation), "tail": tail}
                for head in heads
                for relation, tails in events[head].items()
                for tail in tails
            ]
        )

    return examples(heads[comet.validation_heads :]), examples(heads[: comet.validation_heads])
