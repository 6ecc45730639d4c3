import pytest
import torch

from tests.kernels.cases import CROWDED, KERNELS, Case, relative_errors

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    pytest.mark.parametrize("kernel", KERNELS),
    pytest.mark.parametrize("tasks", [None, 2], ids=["speakers", "tasks"]),
]


def on_gpu(tasks, window=64):
    return Case(CROWDED, tasks, window, dtype=torch.float32, device="cuda", size=64)


def assert_near_the_cpu(case, outputs, tolerance):
    on_cpu = Case(case.speakers, case.tasks, case.window, dtype=torch.float32, size=case.size)
    errors = relative_errors(case.with_gradients(outputs), on_cpu.with_gradients(on_cpu.run_reference()))
    assert all(error < tolerance for error in errors.values()), errors


@pytest.mark.parametrize("window", [2, 64])
def test_equal_to_the_cpu(tasks, kernel, window):
    case = on_gpu(tasks, window)
    assert_near_the_cpu(case, case.run(kernel), 1e-4)


def test_bf16_autocast(tasks, kernel):
    case = on_gpu(tasks)
    with torch.autocast("cuda", torch.bfloat16):
        outputs = case.run(kernel)
    assert_near_the_cpu(case, outputs, 0.1)


def test_compiled(tasks, kernel):
    torch.compiler.reset()
    case = on_gpu(tasks)
    assert_near_the_cpu(case, case.run(kernel, torch.compile(case.layer, fullgraph=True)), 1e-4)


def test_the_layer_never_waits_for_the_host(tasks, kernel):
    case = on_gpu(tasks)
    graph = case.graph(kernel)
    torch.cuda.set_sync_debug_mode("error")
    try:
        case.layer(case.states, graph).sum().backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert case.states.grad.isfinite().all()
