import numpy as np
import pytest
import torch
from datasets import Dataset
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, Trainer, TrainingArguments, pipeline

from hf_dialog_models.training.metrics import task_report
from tests.tiny import ACTS, make_dialogues, tiny_model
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
    for task, logits in zip(model.config.predicted, predictions if kind == "mirer" else [predictions], strict=True):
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


def stock_trainer(model, processor, folder, compute_loss_func=None, **arguments):
    arguments = TrainingArguments(folder, use_cpu=True, max_steps=1, save_strategy="no", **arguments)
    rows = Dataset.from_list(make_dialogues(3)).map(processor)
    return Trainer(model, arguments, processor.collator, rows, rows, compute_loss_func=compute_loss_func)


@pytest.mark.parametrize("own_loss", [None, lambda outputs, labels, **_: outputs.act_logits.sum()], ids=["ours", "own"])
def test_tuning_drops_the_old_calibration_and_scores_but_keeps_the_datas_terms(own_loss, tmp_path):
    report = task_report(np.array([0]), np.eye(3)[:1], ACTS, "macro")
    provenance = {"data": [{"credit": "Some corpus", "licence": "gpl-3.0"}], "scores": {"old test": {"act": report}}}
    calibration = {"act": {"shift": [0, 1, 2], "temperature": 2}}
    model, processor = tiny_model("mirer", provenance=provenance, calibration=calibration)
    model.save_checkpoint(tmp_path, processor)
    trainer = stock_trainer(AutoModel.from_pretrained(tmp_path), processor, tmp_path, own_loss)

    def saved():
        trainer.save_model()
        config, card = AutoConfig.from_pretrained(tmp_path), (tmp_path / "README.md").read_text()
        return config.calibration, config.provenance, "old test" in card, "Some corpus" in card

    trainer.evaluate()
    assert saved() == (calibration, provenance, True, True)
    trainer.train()
    assert saved() == (None, {"data": provenance["data"]}, False, True)


def test_label_smoothing_is_refused_by_name(tmp_path):
    with pytest.raises(KeyError, match="label_smoothing_factor cannot be used"):
        stock_trainer(*tiny_model("mirer"), tmp_path, label_smoothing_factor=0.1).train()
