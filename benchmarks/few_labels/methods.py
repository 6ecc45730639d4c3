"""The methods. Each learns from turns and a seed, may write in a folder, and returns what labels other turns."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from datasets import Dataset
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_class_weight
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, set_seed

from hf_dialog_cli.main import app
from hf_dialog_models import annotate

from .packing import pack_batches
from .settings import BATCH, ENCODER, FINE_TUNING_RATE, FINE_TUNING_STEPS, INVERSE_PENALTY, SETFIT_RATE, SETFIT_STEPS

Predict = Callable[[pd.DataFrame], np.ndarray]
_vectors: dict[str, np.ndarray] = {}


def ours(turns: pd.DataFrame, seed: int, folder: Path) -> Predict:
    """The command with no flags, so its seed is its own."""
    file, model = folder / "labels.csv", folder / "model"
    turns.to_csv(file, index=False)
    app(["train", str(file), "--label", "tag", "--output_dir", str(model)], standalone_mode=False)
    return lambda scored: annotate(scored.drop(columns="tag"), model).tag.reindex(scored.index).to_numpy(str)


def logistic_regression(turns: pd.DataFrame, seed: int, folder: Path) -> Predict:
    turns = turns.dropna(subset="tag")
    head = linear_head().fit(_frozen_vectors(turns.text), turns.tag)
    return lambda scored: head.predict(_frozen_vectors(scored.text))


def setfit(turns: pd.DataFrame, seed: int, folder: Path) -> Predict:
    import setfit

    examples = Dataset.from_pandas(turns.dropna(subset="tag")[["text", "tag"]], preserve_index=False)
    model = setfit.SetFitModel(_sentence_encoder(), linear_head(), normalize_embeddings=True)
    _economize(model.model_body[0].auto_model)
    arguments = setfit.TrainingArguments(
        str(folder),
        batch_size=BATCH,
        max_steps=SETFIT_STEPS[len(examples)],
        body_learning_rate=SETFIT_RATE,
        seed=seed,
        save_strategy="no",
        report_to="none",
        show_progress_bar=False,
    )
    setfit.Trainer(model, arguments, examples, column_mapping={"text": "text", "tag": "label"}).train()
    return lambda scored: np.asarray(model.predict(list(scored.text), use_labels=False))


def fine_tuning(turns: pd.DataFrame, seed: int, folder: Path) -> Predict:
    set_seed(seed)
    turns = turns.dropna(subset="tag")
    classes, labels = np.unique(turns.tag, return_inverse=True)
    weights = torch.tensor(compute_class_weight("balanced", classes=np.unique(labels), y=labels), dtype=torch.float)
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModelForSequenceClassification.from_pretrained(ENCODER, num_labels=len(classes))
    _economize(model.base_model)

    def tokens(texts: pd.Series) -> Dataset:
        return Dataset.from_dict(dict(tokenizer(list(texts), truncation=True, max_length=128)))

    def loss(outputs: Any, labels: torch.Tensor, **_: Any) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(outputs.logits, labels, weights, reduction="none").mean()

    arguments = TrainingArguments(
        str(folder),
        per_device_train_batch_size=BATCH,
        per_device_eval_batch_size=BATCH,
        max_steps=FINE_TUNING_STEPS[len(turns)],
        learning_rate=FINE_TUNING_RATE,
        warmup_steps=0.1,
        weight_decay=0.01,
        seed=seed,
        save_strategy="no",
        disable_tqdm=True,
        dataloader_pin_memory=False,
    )
    examples = tokens(turns.text).add_column("labels", labels)
    trainer = Trainer(model, arguments, train_dataset=examples, processing_class=tokenizer, compute_loss_func=loss)
    trainer.train()
    return lambda scored: classes[np.argmax(trainer.predict(tokens(scored.text)).predictions, axis=1)]


METHODS = {method.__name__.replace("_", "-"): method for method in (ours, logistic_regression, setfit, fine_tuning)}


def linear_head() -> LogisticRegression:
    return LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)


def _economize(encoder: Any) -> None:
    encoder.get_input_embeddings().requires_grad_(False)
    pack_batches(encoder)


def _sentence_encoder() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(ENCODER)


_frozen_encoder = cache(_sentence_encoder)


def _frozen_vectors(texts: pd.Series) -> np.ndarray:
    """Each text is encoded once a process, so this method's recorded time means little."""
    if new := sorted(set(texts) - _vectors.keys()):
        _vectors.update(zip(new, _frozen_encoder().encode(new, normalize_embeddings=True), strict=True))
    return np.stack([_vectors[text] for text in texts])
