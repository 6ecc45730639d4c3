import numpy as np
import pytest
import torch
from datasets import Dataset
from safetensors.torch import load_file
from transformers import Trainer, TrainingArguments, pipeline

from tests.tiny import make_dialogues, tiny_model
from tests.training.one_step import MODELS, gradients_of_a_step, model_and_rows
from tests.training.runs import launch_two_processes

pytestmark = pytest.mark.filterwarnings("ignore:'pin_memory'")


def assert_full_batch_gradients(kind, gradients):
    model, rows, collator = model_and_rows(kind)
    model(**collator(rows)).loss.backward()
    expected = {name: weight.grad for name, weight in model.named_parameters()}
    torch.testing.assert_close(gradients, expected, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("kind", MODELS)
def test_default_arguments_train_evaluate_predict_and_save(kind, tmp_path):
    model, processor = tiny_model(kind)
    dialogues = Dataset.from_list(make_dialogues(11))
    rows = dialogues.map(processor)
    arguments = TrainingArguments(tmp_path, use_cpu=True)
    trainer = Trainer(model, arguments, processor.collator, rows, rows, processing_class=processor)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < before

    predictions = trainer.predict(rows).predictions
    trainer.save_model()
    answers = list(pipeline(model.config.pipeline_task, model=str(tmp_path), device="cpu")(dialogues))
    for task, logits in zip(model.config.tasks, predictions if kind == "mirer" else [predictions], strict=True):
        assert logits.shape == (11, 6, 3)
        for padded, turns in zip(torch.from_numpy(logits).softmax(-1).amax(-1), answers, strict=True):
            np.testing.assert_allclose(padded[: len(turns)], [turn[f"{task}_score"] for turn in turns], atol=1e-5)


@pytest.mark.parametrize("kind", MODELS)
def test_accumulation_gives_one_full_batchs_gradients(kind, tmp_path):
    gradients, _ = gradients_of_a_step(kind, tmp_path, per_device_train_batch_size=1, gradient_accumulation_steps=8)
    assert_full_batch_gradients(kind, gradients)


def test_two_processes_give_one_full_batchs_gradients(tmp_path):
    launch_two_processes("-m", "tests.training.one_step", tmp_path)
    for kind in MODELS:
        for process in ("0-of-2", "1-of-2"):
            assert_full_batch_gradients(kind, load_file(tmp_path / f"{kind}-{process}.safetensors"))
