import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

from hf_dialog_models.tokenization.collator import NO_LABEL
from hf_dialog_models.training import probe
from hf_dialog_models.training.verdict import interval


def test_each_fold_s_baseline_is_scikit_learn_s_balanced_logistic_regression(monkeypatch):
    monkeypatch.setattr(probe, "TURNS_AT_ONCE", 50)
    torch.manual_seed(0)
    gold, folds = torch.multinomial(torch.tensor([6.0, 3, 1]), 120, True), torch.arange(120) % 5
    features = torch.randn(120, 27) + torch.randn(3, 27)[gold]
    gold[::7] = NO_LABEL
    examples = probe.Examples(features, gold[:, None], torch.zeros(120, 1), folds, torch.randn(3, 9))
    fitted = probe.fit(examples, probe.BASELINE)

    own = np.c_[features[:, :9] / 3, np.ones(120)]
    for fold in range(6):
        kept, held = (gold >= 0) & (folds != fold), folds == fold
        peer = LogisticRegression(class_weight="balanced", fit_intercept=False).fit(own[kept], gold[kept])
        found = (features @ fitted.weights[fold].T + fitted.biases[fold]).softmax(1)
        np.testing.assert_allclose(found, peer.predict_proba(own), atol=0.02)
        torch.testing.assert_close(fitted.held_out[held].softmax(1), found[held])


def test_the_interval_covers_the_true_score_when_errors_come_by_conversation():
    random, groups, covered = np.random.default_rng(0), np.arange(200) // 10, 0
    for _ in range(30):
        gold = random.integers(2, size=200)
        right = random.random(200) < random.choice([0.5, 1], size=20)[groups]
        low, high = interval(torch.tensor(gold)[:, None], torch.eye(2)[np.where(right, gold, 1 - gold)], groups)
        covered += low < 0.75 < high
        assert high - low < 0.35
    assert covered >= 26


def test_twenty_right_answers_are_as_uncertain_as_clopper_and_pearson_say():
    gold = torch.arange(20) % 2
    low, high = interval(gold[:, None], torch.eye(2)[gold], np.arange(20))
    assert (low, high) == (pytest.approx(0.025 ** (1 / 20), abs=0.04), 1)
