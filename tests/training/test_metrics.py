from statistics import harmonic_mean

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models import InputError
from hf_dialog_models.training.evaluate_metric import DialogueF1
from hf_dialog_models.training.evaluation import score
from hf_dialog_models.training.metrics import calibration_error, f1_score, task_report
from hf_dialog_models.training.sources import Split
from hf_dialog_models.training.validation import Validation, fit_temperature

LABELS = ["negative", "neutral", "positive"]
# By class: precision 1/2, 1/2, 1; recall 1, 1/2, 2/3; F1 2/3, 1/2, 4/5.
GOLD, PREDICTED = np.array([0, 1, 1, 2, 2, 2]), np.array([0, 0, 1, 1, 2, 2])
EXPECTED = {
    "macro": (2 / 3 + 1 / 2 + 4 / 5) / 3,
    "weighted": (2 / 3 + 2 * 1 / 2 + 3 * 4 / 5) / 6,
    "harmonic": harmonic_mean([(1 / 2 + 2 * 1 / 2 + 3) / 6, 4 / 6]),
    "polar": (2 / 3 + 4 / 5) / 2,
}


@pytest.mark.parametrize("average", EXPECTED)
def test_worked_example_as_a_function_and_as_an_evaluate_metric(average):
    assert f1_score(GOLD, PREDICTED, average, LABELS) == pytest.approx(EXPECTED[average])
    metric, names = DialogueF1(average), np.array(LABELS)
    for part in (slice(2), slice(2, None)):
        metric.add_batch(predictions=names[PREDICTED[part]].tolist(), references=names[GOLD[part]].tolist())
    assert metric.compute() == {"f1": pytest.approx(EXPECTED[average])}


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_weighted_f1_is_never_above_the_harmonic_score(pairs):
    gold, predicted = zip(*pairs, strict=True)
    assert f1_score(gold, predicted, "weighted") <= f1_score(gold, predicted, "harmonic") + 1e-9


def test_an_unknown_average_is_refused():
    with pytest.raises(InputError, match="unknown average 'micro'"):
        f1_score(GOLD, PREDICTED, "micro")


def test_polar_f1_matches_labels_in_any_case():
    assert f1_score(GOLD, PREDICTED, "polar", [name.title() for name in LABELS]) == pytest.approx(EXPECTED["polar"])


def test_a_report_has_the_majority_score_each_class_and_the_confusions():
    report = task_report(GOLD, np.eye(3)[PREDICTED], LABELS, "macro")
    assert report["majority_f1"] == pytest.approx(2 / 3 / 3)
    assert report["classes"]["positive"] == pytest.approx({"precision": 1, "recall": 2 / 3, "f1": 0.8, "samples": 3})
    assert report["confusion"]["rows"] == [[1, 0, 0], [1, 1, 0], [0, 1, 2]]


def test_calibration_error_weighs_each_bins_gap():
    probabilities = np.array([[0.9, 0.1], [0.9, 0.1], [0.45, 0.55], [1.0, 0.0]])
    assert calibration_error(np.array([0, 1, 1, 0]), probabilities) == pytest.approx((2 * 0.4 + 0.45 + 0) / 4)


def test_scores_skip_unlabelled_turns_and_single_out_dialogues_not_in_train():
    split = Split("chats", "test", [{"utterances": ["Tea , Bo ?", "Yes"]}, {"utterances": ["No"]}])
    rows = [{"labels": [[0, -100], [-100, -100]]}, {"labels": [[1, -100]]}]
    logits = {"act": torch.tensor([[1.0, 0]] * 3), "emotion": torch.zeros(3, 2)}
    reports = score(logits, rows, dict.fromkeys(logits, LABELS[:2]), split, [{"utterances": ["tea, bo?", "yes!"]}])
    assert list(reports) == ["act"]
    assert [reports["act"][key] for key in ("samples", "f1", "unseen_samples", "unseen_f1")] == [2, 1 / 3, 1, 0]


def test_the_temperature_makes_confidence_equal_accuracy():
    logits, gold = torch.tensor([[4.0, 0]] * 4), torch.tensor([0, 0, 0, 1])
    assert fit_temperature(logits, gold) == pytest.approx(4 / np.log(3), rel=0.01)


def test_the_prior_shift_favours_a_rare_class_just_enough():
    def rows(gold):
        return [{"labels": [[label, -100] for label in gold]}]

    data = [(Split("chats", "validation", []), rows([0, 0, 1]))], {"act": ["common", "rare"]}
    logits = torch.tensor([[3.0, 0], [3, 0], [1, 0]])
    shift = Validation(*data, rows([0] * 20 + [1])).fit_calibration({"act": logits})["act"]["shift"]
    assert shift == pytest.approx([0, 0.4 * np.log(20)])
    assert Validation(*data).fit_calibration({"act": logits})["act"]["shift"] == [0, 0]
