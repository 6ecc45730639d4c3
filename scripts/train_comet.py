"""Fine-tune a seq2seq model on ATOMIC. Takes any `Seq2SeqTrainingArguments`; see docs/knowledge.md."""

import sys

from transformers import HfArgumentParser, Seq2SeqTrainingArguments

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.training.comet import CometArguments, train_comet

if __name__ == "__main__":
    groups: list = [CometArguments, Seq2SeqTrainingArguments]
    parser = HfArgumentParser(groups, description=__doc__)
    parser.set_defaults(
        learning_rate=1e-3,
        num_train_epochs=1,
        per_device_train_batch_size=128,
        per_device_eval_batch_size=128,
        save_strategy="no",
        train_sampling_strategy="group_by_length",
        warmup_steps=0.05,
    )
    try:
        print(train_comet(*parser.parse_args_into_dataclasses()))
    except InputError as error:
        sys.exit(str(error))
