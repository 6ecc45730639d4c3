"""An ONNX file as a function of torch tensors."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ...core.errors import InputError
from ...core.extras import import_extra


def import_runtime(module: str = "onnxruntime") -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # The runtime would report its use over the network.
    return import_extra(module)


class Session:
    """Runs on the CPU, with as many threads as torch has at the time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._start()

    def __reduce__(self) -> Any:
        """The runtime cannot be pickled, which `datasets.map` needs."""
        return type(self), (self.path,)

    def __call__(self, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """Inputs that the graph does not read are ignored."""
        if self._threads != torch.get_num_threads():
            self._start()
        if missing := [name for name in self._inputs if name not in inputs]:
            raise InputError(f"{self.path}: needs the input {missing[0]!r}; use its pipeline, or export it again")
        results = self._runtime.run(self._outputs, {name: inputs[name].numpy(force=True) for name in self._inputs})
        return dict(zip(self._outputs, map(torch.from_numpy, results), strict=True))

    def _start(self) -> None:
        runtime = import_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = self._threads = torch.get_num_threads()
        # Spinning threads would take the cores from torch and from the model's other graph.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # It keeps a plan for each shape, and ours rarely recur.
        options.log_severity_level = 4  # Errors are raised; they need not be printed too.
        try:
            self._runtime = runtime.InferenceSession(self.path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # The runtime's errors share no narrower base.
            raise InputError.at(f"{self.path}: ONNX Runtime cannot load it", error) from error
        self._inputs = [value.name for value in self._runtime.get_inputs()]
        self._outputs = [value.name for value in self._runtime.get_outputs()]
