import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard
from transformers import AutoConfig, AutoModel, AutoProcessor, AutoTokenizer

from hf_dialog_models import DialogueProcessor, InputError, MirerForJointDialogueClassification
from hf_dialog_models.corpora import CORPORA
from hf_dialog_models.modeling.card import model_card
from hf_dialog_models.modeling.configuration import FORMAT
from hf_dialog_models.training.metrics import task_report
from tests.loopback import serve
from tests.modeling import hub_journey
from tests.modeling.hub_journey import logits
from tests.modeling.loopback_hub import hub_handler
from tests.tiny import ACTS, tiny_model

KINDS = ["mirer", "ceicg"]
FILES = {
    "README.md",
    "config.json",
    "dialogue_models.py",
    "model.safetensors",
    "processor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
}


def load(folder):
    return AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)


@pytest.fixture(scope="module")
def journey(checkpoints, tmp_path_factory):
    """What `hub_journey` found, and what it left on a loopback hub."""
    folder, repositories = tmp_path_factory.mktemp("journey"), {}
    with serve(hub_handler(repositories)) as url:
        hub = {"HF_ENDPOINT": url, "HF_TOKEN": "made-up", "HF_HUB_CACHE": str(folder / "cache")}
        switches = {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        command = [sys.executable, hub_journey.__file__, *checkpoints.values()]
        environment = os.environ | hub | switches
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(logits=json.loads(done.stdout), repositories=repositories, folder=folder)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("settings", [{}, {"lora_rank": 2}, {"freeze_encoder": True}], ids=str)
def test_outputs_are_equal_after_two_saves(kind, settings, tmp_path):
    model, processor = tiny_model(kind, **settings)
    model.config.calibration = {task: {"shift": [0, 1, 2], "temperature": 2} for task in model.config.predicted}
    for weight in model.parameters():  # So that a weight which is initialised again, not loaded, shows.
        weight.data += 0.1 * torch.randn_like(weight)
    expected = logits(model, processor)
    trainable = {name: weight.requires_grad for name, weight in model.named_parameters()}
    for folder in (tmp_path / "first", tmp_path / "second"):
        model.save_pretrained(folder)
        processor.save_pretrained(folder)
        model, processor = load(folder)
        torch.testing.assert_close(logits(model, processor), expected, atol=1e-6, rtol=0)
        assert {name: weight.requires_grad for name, weight in model.named_parameters()} == trainable


@pytest.mark.parametrize("kind", KINDS)
def test_outputs_are_equal_where_the_package_was_never_imported(kind, journey, checkpoints):
    expected = dict.fromkeys(["save_again", "push", "pull"], logits(*load(checkpoints[kind])))
    torch.testing.assert_close(journey.logits[kind], expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize("kind", KINDS)
def test_a_push_holds_the_processor_and_a_card_but_no_copy_of_our_source(kind, journey):
    pushed = journey.repositories[f"ana/{kind}"]
    assert pushed.keys() == FILES
    assert f'model="ana/{kind}"' in pushed["README.md"].decode()
    assert {path.name for path in (journey.folder / f"copy-of-{kind}").iterdir()} == FILES - {"README.md"}


def test_a_push_needs_a_processor():
    with pytest.raises(InputError, match="pass processor="):
        tiny_model("mirer")[0].push_to_hub("ana/mirer")


def test_a_checkpoint_names_no_folder_of_this_machine(encoder_folder, tmp_path):
    model = MirerForJointDialogueClassification.from_encoder(str(encoder_folder), act_labels=ACTS)
    model.save_checkpoint(tmp_path / "first", DialogueProcessor(AutoTokenizer.from_pretrained(encoder_folder)))
    model, processor = load(tmp_path / "first")
    model.save_checkpoint(tmp_path / "second", processor)
    for folder in tmp_path.iterdir():
        assert {path.name for path in folder.iterdir()} == FILES
        assert [path.name for path in folder.iterdir() if bytes(tmp_path.parent) in path.read_bytes()] == []


def test_a_later_format_asks_for_an_upgrade(checkpoints, tmp_path):
    config = json.loads((checkpoints["mirer"] / "config.json").read_bytes())
    assert config["format_version"] == 4
    (tmp_path / "config.json").write_text(json.dumps(config | {"format_version": FORMAT + 1}))
    with pytest.raises(InputError, match="upgrade hf-dialog-models"):
        AutoConfig.from_pretrained(tmp_path)


def test_truncated_weights_are_named(checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints["mirer"], tmp_path / "cut")
    os.truncate(folder / "model.safetensors", 20_000)
    with pytest.raises(InputError, match="cut: the weights are truncated"):
        AutoModel.from_pretrained(folder)


def test_the_card_has_labels_data_the_strictest_licence_and_scores():
    config = tiny_model("mirer", encoder_name="bo/encoder")[0].config
    report = task_report(np.array([0, 0, 1]), np.eye(3)[[0, 0, 1]], ["a|b", "<c>", "unseen"], "macro")
    config.provenance = {
        "data": [{"credit": corpus.credit, "licence": corpus.licence} for corpus in reversed(CORPORA.values())],
        "scores": {"chats test": {"act": report}},
        "weaknesses": "Sarcasm.",
    }
    card = model_card(config, "ana/tagger")
    assert (card.data.license, card.data.base_model) == ("cc-by-nc-sa-4.0", "bo/encoder")
    for expected in (
        "- **act**: inform, question, request",
        "- DailyDialog (Li et al. 2017): cc-by-nc-sa-4.0 (non-commercial",
        "| chats test | act | 3 | macro | 100.0 |  | 40.0 |",
        "| chats test | act | a&#124;b 100.0 (2), &lt;c&gt; 100.0 (1) |",
        "Sarcasm.",
    ):
        assert expected in card.text


@pytest.mark.parametrize("kind", KINDS)
def test_the_cards_example_runs(kind, checkpoints, monkeypatch):
    card = ModelCard.load(checkpoints[kind] / "README.md")
    *setup, call = re.search("```python\n(.*?)\n```", card.text, re.DOTALL)[1].splitlines()
    monkeypatch.chdir(checkpoints[kind].parent)
    exec("\n".join(setup), names := {})
    assert [turn["speaker"] for turn in eval(call, names)] == ["Ana", "Bo"]
    assert card.data.license is None
