"""Tiny random checkpoints, as each released format wrote them. Add a folder for a new format; never rewrite one."""

import json
from pathlib import Path

import pytest
import torch

from hf_dialog_models.inference.loading import load_pipeline
from hf_dialog_models.modeling.configuration import FORMAT

FOLDERS = sorted(Path(__file__).parent.glob("format-*/*/"))


def test_today_s_format_has_its_folder():
    assert f"format-{FORMAT}" in {folder.parent.name for folder in FOLDERS}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_checkpoint_answers_as_it_did_and_again_once_saved(folder, tmp_path):
    expected = json.loads((folder.parent / "answers.json").read_text())[folder.name]
    said = [{"speaker": turn["speaker"], "text": turn["text"]} for turn in expected]
    released = load_pipeline(str(folder), torch.device("cpu"))
    turns = released(said)
    found = [{key: turn[key] for key in old} for turn, old in zip(turns, expected, strict=True)]
    assert found == [pytest.approx(turn, abs=1e-4) for turn in expected]

    released.save_pretrained(tmp_path)
    assert json.loads((tmp_path / "config.json").read_bytes())["format_version"] == FORMAT
    assert load_pipeline(str(tmp_path), torch.device("cpu"))(said) == turns
