"""The shipped models. They download MiniLM, and none of these texts is in their training data."""

import json
import os
import re
from pathlib import Path

import pytest
from transformers import AutoModel, AutoProcessor, pipeline

from hf_dialog_models import InputError, MirerForJointDialogueClassification, starter
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.hub.starters import SHIPPED, starter_names
from hf_dialog_models.training.evaluation import evaluate
from hf_dialog_models.training.sources import Source


@pytest.fixture(scope="module")
def tag():
    return pipeline("dialogue-classification", model=starter("mirer"))


def test_a_starter_is_an_ordinary_checkpoint_built_once():
    folder = starter("mirer")
    built = Path(folder, "model.safetensors").stat().st_mtime_ns
    assert isinstance(AutoModel.from_pretrained(folder), MirerForJointDialogueClassification)
    assert AutoProcessor.from_pretrained(folder).emotion_labels[0] == "anger"
    assert Path(starter("mirer"), "model.safetensors").stat().st_mtime_ns == built


def test_all_starters_fit_in_twenty_megabytes():
    assert starter_names() == ["ceicg", "mirer", "mirer-fast"]
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/*")) < 20_000_000


def test_an_unknown_starter_names_the_others():
    with pytest.raises(InputError, match="ceicg, mirer"):
        starter("miror")


@pytest.mark.parametrize("name", starter_names())
def test_a_card_gives_licence_scores_and_weaknesses(name):
    card = Path(starter(name), "README.md").read_text()
    assert all(part in card for part in ("license: cc-by-nc-sa-4.0", "non-commercial", "neutral", "Known weaknesses"))


def test_a_card_s_code_runs_and_its_unseen_score_is_the_config_s():
    card, names = Path(starter("mirer"), "README.md").read_text(), {}
    exec(re.search(r"```python\n(.*?)```", card, re.DOTALL)[1], names)
    scores = names["read"].model.config.provenance["scores"]["dailydialog test"]["act"]
    assert f"| {100 * scores['f1']:.1f} | {100 * scores['unseen_f1']:.1f} |" in card


def test_an_angry_customer_is_angry(tag):
    turns = tag(["You sold me a broken phone and now you ignore my emails?!", "Which model is it?"])
    assert (turns[0]["emotion"], turns[1]["emotion"], turns[1]["act"]) == ("anger", "neutral", "question")


@pytest.mark.parametrize(
    ("face", "emotion"), [("", "neutral"), ("😡", "anger"), ("😊", "happiness"), ("😢", "sadness")]
)
def test_emoji_carry_emotion(tag, face, emotion):
    assert tag([f"see you monday {face}"])[0]["emotion"] == emotion


def test_pre_tokenised_text_gets_the_same_scores(tag):
    spaced, typed = (tag([text])[0] | {"text": ""} for text in ("I ’ m fine .", "I'm fine."))
    assert spaced == typed


def test_good_news_is_forecast_to_please():
    forecast = pipeline("emotion-inference", model=starter("ceicg"))
    assert forecast(["I passed my driving test!", "Congratulations, well done!"])[-1]["next_emotion"] == "happiness"


def test_the_readme_s_python_runs(capsys):
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    code, printed = re.search(r"```python\n(.*?)```\s+```\n(.*?)```", readme, re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed


@pytest.mark.skipif("HF_DIALOG_DATA" not in os.environ, reason="needs HF_DIALOG_DATA")
@pytest.mark.parametrize("name", starter_names())
def test_the_card_s_scores_are_reproduced(name):
    recorded = json.loads((SHIPPED / name / "config.json").read_text())["provenance"]["scores"]["meld test"]
    for task, report in evaluate(*load_model(name), Source("meld")).items():
        assert report["f1"] == pytest.approx(recorded[task]["f1"], abs=0.002)
