"""Tiny random checkpoints, as each released format wrote them. Add a folder for a new format; never rewrite one."""

import json
from pathlib import Path

import pytest
import torch

from hf_dialog_models.inference.pipelines import load_pipeline


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("format-*/*/")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_released_checkpoint_opens_whole_and_answers_as_it_did(folder):
    expected = json.loads((folder.parent / "answers.json").read_text())[folder.name]
    turns = load_pipeline(str(folder), torch.device("cpu"))(expected)
    assert turns == [pytest.approx(turn, abs=1e-4) for turn in expected]
