from statistics import harmonic_mean

import evaluate
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from hf_dialog_models import InputError, MirerConfig
from hf_dialog_models.core.records import from_records
from hf_dialog_models.modeling.negativity import Negativity
from hf_dialog_models.training import evaluate_metric
from hf_dialog_models.training.calibration import fit_negativity, fit_temperature
from hf_dialog_models.training.evaluate_metric import DialogueF1
from hf_dialog_models.training.evaluation import score
from hf_dialog_models.training.metrics import calibration_error, f1_score, task_report
from hf_dialog_models.training.sources import Split
from hf_dialog_models.training.validation import Validation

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


@pytest.mark.parametrize("average", ["polar", None])
def test_evaluate_loads_the_metric_which_ignores_case(average):
    names = np.array(LABELS)
    metric = evaluate.load(evaluate_metric.__file__, average)
    scores = metric.compute(predictions=np.char.upper(names)[PREDICTED], references=np.char.title(names)[GOLD])
    assert scores == {"f1": pytest.approx(EXPECTED[average or "macro"])}


def test_a_report_has_the_majority_score_each_class_and_the_confusions():
    report = task_report(GOLD, np.eye(3)[PREDICTED], LABELS, "macro")
    assert report["majority_f1"] == pytest.approx(2 / 3 / 3)
    assert report["classes"]["positive"] == pytest.approx({"precision": 1, "recall": 2 / 3, "f1": 0.8, "samples": 3})
    assert report["confusion"]["rows"] == [[1, 0, 0], [1, 1, 0], [0, 1, 2]]


def test_calibration_error_weighs_each_bins_gap():
    probabilities = np.array([[0.9, 0.1], [0.9, 0.1], [0.45, 0.55], [1.0, 0.0]])
    assert calibration_error(np.array([0, 1, 1, 0]), probabilities) == pytest.approx((2 * 0.4 + 0.45 + 0) / 4)


def rows_of(*dialogues):
    """Each dialogue lists, for each turn, the classes that its one task's label allows."""
    return [
        {
            "labels": [turn[:1] for turn in turns],
            "class_ids": [[turn] for turn in turns],
            "class_votes": [[[0]]] * len(turns),
        }
        for turns in dialogues
    ]


def table_of(*dialogues):
    return from_records({"utterances": texts} for texts in dialogues)


def test_scores_skip_unlabelled_turns_and_single_out_dialogues_not_in_train():
    split, rows = Split("chats", "test", table_of(["Tea , Bo ?", "Yes"], ["No"])), rows_of([[0], [-100]], [[1]])
    logits, seen = {"act": torch.tensor([[1.0, 0]] * 3)}, table_of(["tea, bo?", "yes!"])
    report = score(logits, rows, {"act": LABELS[:2]}, split, seen)["act"]
    assert [report[key] for key in ("samples", "f1", "unseen_samples", "unseen_f1")] == [2, 1 / 3, 1, 0]
    assert score(logits, rows_of([[-100]] * 2, [[-100]]), {"act": LABELS[:2]}, split) == {}


def test_any_class_of_a_partial_label_is_right_and_a_miss_counts_against_the_nearest():
    split, logits = Split("chats", "test", table_of(["a", "b"])), torch.tensor([[0.0, 1, 2], [0, 1, 2]])
    report = score({"act": logits}, rows_of([[0, 2], [0, 1]]), {"act": LABELS}, split)["act"]
    assert report["confusion"]["rows"] == [[0, 0, 0], [0, 0, 1], [0, 0, 1]]


def test_the_temperature_makes_confidence_equal_accuracy():
    logits, gold = torch.tensor([[4.0, 0]] * 4), torch.tensor([[0], [0], [0], [1]])
    assert fit_temperature(logits, gold) == pytest.approx(4 / np.log(3), rel=0.01)


def test_negativitys_fit_is_logistic_regression_on_the_turns_that_settle_it():
    torch.manual_seed(0)
    logits, found = 3 * torch.randn(5000, 3), Negativity("negativity", "mood", torch.tensor([True, False, False]))
    odds = logits.softmax(-1)[:, :1].logit()
    unhappy = torch.rand(5000) < ((odds[:, 0] - 1) / 2).sigmoid()
    gold = torch.where(unhappy[:, None], torch.tensor([0, -100]), torch.tensor([1, 2]))
    gold[:500], gold[500:1000] = torch.tensor([0, 1]), -100
    peer = LogisticRegression(C=1e6).fit(odds[1000:], unhappy[1000:])
    expected = {"shift": peer.intercept_[0] / peer.coef_[0, 0], "temperature": 1 / peer.coef_[0, 0]}
    none = torch.zeros(5000, 1)
    assert fit_negativity(found, logits, gold, none) == pytest.approx(expected, rel=0.03)
    assert fit_negativity(found, logits[:1000], gold[:1000], none[:1000]) == pytest.approx(
        {"shift": 0, "temperature": 1}
    )


def test_scores_are_calibrated_to_the_share_of_votes():
    logits, gold = torch.tensor([[4.0, 0], [0, 4]] * 500), torch.tensor([[0], [1]] * 500)
    votes, found = torch.tensor([[3, 1], [1, 3]] * 500), Negativity("negativity", "mood", torch.tensor([True, False]))
    temperature = pytest.approx(4 / np.log(3), rel=0.02)
    assert fit_temperature(logits, gold, votes) == temperature
    assert fit_negativity(found, logits, gold, votes) == {
        "shift": pytest.approx(0, abs=1e-3),
        "temperature": temperature,
    }


def test_the_prior_shift_favours_a_rare_class_just_enough():
    split = Split("chats", "validation", table_of(["a"] * 3))
    data = [(split, rows_of([[0], [0], [1]]))], MirerConfig(act_labels=["common", "rare"])
    logits = torch.tensor([[3.0, 0], [3, 0], [1, 0]])
    shift = Validation(*data, rows_of([[0]] * 20 + [[1]])).fit_calibration({"act": logits})["act"]["shift"]
    assert shift == pytest.approx([0, 0.4 * np.log(20)])
    assert Validation(*data).fit_calibration({"act": logits})["act"]["shift"] == [0, 0]
