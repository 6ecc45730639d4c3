"""CEICG with both kinds of knowledge, from training to forecasts on raw text."""

from pathlib import Path

import numpy as np
import pytest
from transformers import pipeline

from hf_dialog_models import InputError, forecast_targets
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.training.evaluation import evaluate
from hf_dialog_models.training.metrics import task_report
from hf_dialog_models.training.sources import Source
from tests.knowledge.tiny import write_sources
from tests.tiny import EMOTIONS, make_dialogues


@pytest.fixture
def sources(tmp_path):
    return write_sources(tmp_path / "sources")


@pytest.fixture
def folder(train, sources):
    return str(train(model="ceicg", knowledge=sources, use_addressee=True, freeze_encoder=True))


def test_forecasts_from_raw_text_have_evaluations_scores(folder, labelled_file, tmp_path, monkeypatch):
    evaluated = evaluate(*load_model(folder), Source(str(labelled_file)))["next_emotion"]
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "empty-cache")
    forecast = pipeline("emotion-inference", model=folder, return_knowledge=True, top_k=None)

    gold, probabilities = [], []
    for dialogue in make_dialogues(20):
        targets = forecast_targets(dialogue, "replies")
        turns = forecast({key: (dialogue | targets)[key] for key in ("utterances", "speakers", "addressees")})
        assert len(turns[0]["knowledge"]) == 4
        for turn, label in zip(turns, targets["next_emotions"], strict=True):
            if label:
                gold.append(EMOTIONS.index(label))
                probabilities.append([turn["next_emotion_scores"][name] for name in EMOTIONS])
    report = task_report(np.array(gold), np.array(probabilities), EMOTIONS, "weighted")
    assert report == evaluated | {"calibration_error": pytest.approx(evaluated["calibration_error"], abs=1e-6)}


def test_a_missing_source_stops_the_pipeline_until_it_is_found(folder, sources, tmp_path):
    expected, moved = pipeline("emotion-inference", model=folder)(["it is lovely"]), {}
    for option, path in (("atomic", sources["query"]["atomic"]), ("comet", sources["generation"]["model"])):
        new_path = Path(path).rename(tmp_path / Path(path).name)
        with pytest.raises(InputError, match=f"--{option}"):
            pipeline("emotion-inference", model=folder, **moved)
        moved[option] = new_path
    assert pipeline("emotion-inference", model=folder, **moved)(["it is lovely"]) == expected


def test_the_model_never_runs_without_its_knowledge(folder):
    model, processor = load_model(folder)
    with pytest.raises(InputError, match="reads 4 knowledge texts a turn"):
        model(**processor({"utterances": ["it is lovely"]}, return_tensors="pt"))
