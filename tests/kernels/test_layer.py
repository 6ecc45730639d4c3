import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from benchmarks.pyg_hgt import PygHgt, pyg_speaker_graph, pyg_task_graph, speaker_edge_types, task_edge_types
from hf_dialog_models.kernels.fused import Tiles
from tests.kernels.cases import CROWDED, KERNELS, RAGGED, Case, relative_errors

EXACT = {"rtol": 1e-9, "atol": 1e-10}
GRAPHS = pytest.mark.parametrize("tasks", [None, 1, 2], ids=["speakers", "one task", "two tasks"])


def assert_kernels_match_the_reference(case):
    expected = case.with_gradients(case.run_reference())
    for kernel in KERNELS:
        assert_close(case.with_gradients(case.run(kernel)), expected, **EXACT)


@GRAPHS
@pytest.mark.parametrize(
    ("speakers", "window"),
    [([[0]], 64), ([[2, 2, 2]], 64), (RAGGED, 64), (RAGGED, 3), (CROWDED, 1), ([CROWDED[0] + [1] * 4, [0] * 3], 4)],
    ids=["one turn", "monologue", "ragged", "windowed", "a tile a turn", "tiled"],
)
def test_outputs_and_gradients_match_the_reference(speakers, window, tasks):
    assert_kernels_match_the_reference(Case(speakers, tasks, window))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    speakers=st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=14), min_size=1, max_size=5),
    tasks=st.sampled_from([None, None, 1, 2]),
    window=st.integers(1, 5),
)
def test_any_batch_matches_the_reference(speakers, tasks, window):
    assert_kernels_match_the_reference(Case(speakers, tasks, window))


@pytest.mark.parametrize("kernel", KERNELS)
@GRAPHS
@pytest.mark.parametrize("gated", [True, False])
def test_outputs_and_input_gradients_match_pyg(gated, tasks, kernel):
    case = Case(RAGGED, tasks, like_pyg=True)
    if not gated:
        case.layer.gate = None
    peer = PygHgt(case.layer, task_edge_types(tasks) if tasks else speaker_edge_types())
    graph = pyg_task_graph(case.real, tasks) if tasks else pyg_speaker_graph(case.speaker_ids)
    ours, theirs = case.with_gradients(case.run(kernel)), case.with_gradients(peer(case.states, graph)[case.real])
    for name in ("outputs", "states"):
        assert_close(ours[name], theirs[name], **EXACT)


@pytest.mark.parametrize("kernel", KERNELS)
@GRAPHS
def test_bf16_autocast_stays_close_to_full_precision(tasks, kernel):
    case = Case(CROWDED, tasks, dtype=torch.float32, size=32)
    with torch.autocast("cpu", torch.bfloat16):
        outputs = case.run(kernel)
    errors = relative_errors(case.with_gradients(outputs), case.with_gradients(case.run(kernel)))
    assert all(0 < error < 0.1 for error in errors.values()), errors


@pytest.mark.parametrize(("tasks", "kernel"), [(2, "fused"), (None, "scatter")])
def test_the_layer_compiles_as_one_graph(tasks, kernel):
    case = Case(RAGGED, tasks, dtype=torch.float32)
    compiled = torch.compile(case.layer, fullgraph=True, backend="eager")
    assert_close(case.with_gradients(case.run(kernel, compiled)), case.with_gradients(case.run(kernel)))


@pytest.mark.parametrize("tasks", [None, 2])
def test_a_long_dialogue_costs_in_proportion_to_its_length(tasks):
    short, long = (Case([[0, 1] * pairs], tasks, window=8).graph("fused").neighbours.mask for pairs in (50, 500))
    assert long.numel() <= 10 * short.numel()


@pytest.mark.parametrize("tasks", [None, 2])
@pytest.mark.parametrize("window", [1, 64])
def test_short_dialogues_share_tiles_with_long_ones_and_never_read_them(window, tasks):
    case = Case([[0, 1, 1, 0, 1, 0][:turns] for turns in (1, 5, 6, 2, 4)], tasks, window)
    paired, even = (
        each.graph("fused").neighbours.mask for each in (case, Case([[0, 1, 1, 0, 1, 0]] * 3, tasks, window))
    )
    assert len(paired) == len(even)
    assert_kernels_match_the_reference(case)


@pytest.mark.parametrize("tasks", [None, 2])
def test_the_kernel_is_chosen_by_how_much_is_padding(tasks):
    even, lopsided = Case([[0, 1] * 10] * 4, tasks), Case([[0, 1] * 30] + [[0]] * 100, tasks)
    assert isinstance(even.graph("auto").neighbours, Tiles)
    assert not isinstance(lopsided.graph("auto").neighbours, Tiles)
