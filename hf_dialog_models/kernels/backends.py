"""Where torch's default implementation is not the fastest for this work."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from threading import Lock
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import linear, pad, scaled_dot_product_attention
from torch.overrides import TorchFunctionMode

# oneDNN compiles a kernel for each shape and keeps a thousand of them. Rounded shapes recur, so memory stays flat.
ROW_MULTIPLE = 32


class _CudnnAttentionOff:
    """The switch is the whole process's, so the first thread to come turns it off and the last to go restores it."""

    def __init__(self) -> None:
        self.lock, self.users, self.was_on = Lock(), 0, False

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.was_on = torch.backends.cuda.cudnn_sdp_enabled()
                torch.backends.cuda.enable_cudnn_sdp(False)
            self.users += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                torch.backends.cuda.enable_cudnn_sdp(self.was_on)


_CUDNN_ATTENTION_OFF = _CudnnAttentionOff()


def without_cudnn_attention(device: torch.device) -> AbstractContextManager:
    """cuDNN, the default on recent GPUs, plans anew for each shape, which takes longer than the attention."""
    if device.type != "cuda":
        return nullcontext()
    if torch.compiler.is_compiling():  # The compiler cannot trace a lock.
        return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])
    return _CUDNN_ATTENTION_OFF


def attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """`scaled_dot_product_attention`. A CPU's is several times slower in bf16 on blocks as small as ours."""
    if queries.is_cpu and torch.is_autocast_enabled("cpu"):
        with torch.autocast("cpu", enabled=False):
            return attention(queries.float(), keys.float(), values.float(), mask).to(values.dtype)
    with without_cudnn_attention(queries.device):
        return scaled_dot_product_attention(queries, keys, values, attn_mask=mask)


def autocasts_lstm(device: torch.device) -> bool:
    """Whether an LSTM should follow autocast now. Without bf16 instructions, a CPU's fails or is slower."""
    bf16 = (
        device.type == "cpu" and torch.is_autocast_enabled("cpu") and torch.get_autocast_dtype("cpu") == torch.bfloat16
    )
    return bf16 and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def onednn_linear_layers(device: torch.device) -> AbstractContextManager:
    """For inference. MKL, the default, leaves AMD's AVX-512 units unused; oneDNN uses anyone's."""
    avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()
    return OneDnnLinear() if avx512 and device.type == "cpu" and not torch.is_autocast_enabled("cpu") else nullcontext()


class OneDnnLinear(TorchFunctionMode):
    """`linear` goes to oneDNN when its input has that library's layout."""

    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is not linear or len(args) != 3 or args[0].dtype != torch.float32:
            return func(*args, **(kwargs or {}))
        inputs, weight, bias = args
        rows = inputs.reshape(-1, inputs.shape[-1])
        outputs = linear(pad(rows, (0, 0, 0, -len(rows) % ROW_MULTIPLE)).to_mkldnn(), weight, bias).to_dense()
        return outputs[: len(rows)].view(*inputs.shape[:-1], -1)
