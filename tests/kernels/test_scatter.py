import pytest
import torch
from torch.testing import assert_close

from hf_dialog_models.kernels import scatter
from tests.kernels.cases import CROWDED, Case


@pytest.fixture(params=["torch", "torch_scatter"], autouse=True)
def segment_operations(request, monkeypatch):
    library = pytest.importorskip("torch_scatter") if request.param == "torch_scatter" else None
    monkeypatch.setattr(scatter, "torch_scatter", library)


@pytest.mark.parametrize("tasks", [None, 2])
def test_the_layer_matches_the_reference(tasks):
    case = Case(CROWDED, tasks, window=2)
    assert_close(case.with_gradients(case.run("scatter")), case.with_gradients(case.run_reference()))


def test_softmax_survives_huge_scores_in_unsorted_segments():
    scores, segments = torch.tensor([[1e4], [-1e4], [1e4 + 1], [-1e4 - 2]]), torch.tensor([2, 0, 2, 0])
    weights = scatter.segment_softmax(scores, segments, 4)
    for segment in (0, 2):
        assert_close(weights[segments == segment], scores[segments == segment].softmax(0))


def test_an_empty_segment_sums_to_zero():
    sums = scatter.segment_sum(torch.tensor([[1.0], [2.0], [4.0]]), torch.tensor([2, 0, 2]), 4)
    assert sums.flatten().tolist() == [2, 0, 5, 0]
