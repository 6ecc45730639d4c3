"""Training MIRER (BiLSTM) on DailyDialog, against the same model from stock parts.

The sides take turns on the same shuffled batches. A step includes building the graphs and the optimiser's update.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from tqdm.auto import tqdm

from hf_dialog_models import DialogueProcessor, MirerConfig, MirerForJointDialogueClassification, load_corpus
from hf_dialog_models.core.records import from_records
from hf_dialog_models.corpora import TASKS
from hf_dialog_models.modeling.bilstm import BiLstmEncoderConfig
from hf_dialog_models.tokenization.words import word_tokenizer
from hf_dialog_models.training.building import find_labels

from .stock_mirer import StockMirer
from .timing import Stopwatch

SIZE, HEADS, DROPOUT = 256, 8, 0.3


def compare(stopwatch: Stopwatch, batches: int | None, batch_size: int) -> dict[str, Any]:
    """Seconds for the first `batches` of an epoch, or for all of it."""
    dialogues = load_corpus("dailydialog")["train"].shuffle(seed=0).to_list()
    table = from_records(dialogues, TASKS)
    tasks = {task: find_labels([table], task, {}) for task in TASKS}
    processor = DialogueProcessor(word_tokenizer(table["text"].to_pylist()), tasks)
    rows = processor.process(dialogues[: batches and batches * batch_size])

    def batch_at(start: int) -> dict[str, Tensor]:
        batch = processor.collator(rows[start : start + batch_size])
        return {key: value.to(stopwatch.device) for key, value in batch.items()}

    model = paper_model(processor)
    models = [side.to(stopwatch.device) for side in (model, StockMirer(model))]
    check_agreement(models, batch_at(0))
    steps = [training_step(side) for side in models]
    for step in steps:  # A warm-up.
        step(batch_at(0))
    seconds = [
        [stopwatch.seconds(partial(step, batch)) for step in steps]
        for batch in map(batch_at, tqdm(range(0, len(rows), batch_size), "Batches", leave=False, disable=None))
    ]
    ours, peer = map(sum, zip(*seconds, strict=True))
    return {"name": f"{len(seconds)} batches of {batch_size}", "speedup": peer / ours, "ours_s": ours, "peer_s": peer}


def paper_model(processor: DialogueProcessor) -> MirerForJointDialogueClassification:
    """The paper's DailyDialog sizes, on frozen random word vectors."""
    torch.manual_seed(0)
    config = MirerConfig(
        encoder_config=BiLstmEncoderConfig(vocab_size=len(processor.tokenizer), hidden_size=SIZE, dropout=DROPOUT),
        tasks=processor.tasks,
        freeze_word_vectors=True,
        hidden_size=SIZE,
        num_heads=HEADS,
        dropout=DROPOUT,
    )
    model = MirerForJointDialogueClassification(config)
    speaker_layer: Any = model.get_submodule("model.understanding.hgt")
    speaker_layer.activation = True  # HGTConv cannot leave it out.
    return model


@torch.no_grad()
def check_agreement(models: list[Any], batch: dict[str, Tensor]) -> None:
    real = batch["speaker_ids"] >= 0
    outputs = [model.eval()(**batch) for model in models]
    ours, peer = ([side["loss"], *(side[f"{task}_logits"][real] for task in TASKS)] for side in outputs)
    tolerance = 1e-5 if real.is_cpu else 1e-3  # cuDNN uses TF32.
    torch.testing.assert_close(ours, peer, rtol=tolerance, atol=tolerance)


def training_step(model: nn.Module) -> Callable[[dict[str, Tensor]], None]:
    optimizer = torch.optim.AdamW([weight for weight in model.train().parameters() if weight.requires_grad], fused=True)

    def step(batch: dict[str, Tensor]) -> None:
        model(**batch)["loss"].backward()
        optimizer.step()
        optimizer.zero_grad()

    return step
