"""Where torch's default implementation is not the fastest for this work."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from torch.overrides import TorchFunctionMode

# oneDNN keeps a kernel for each of the last 1,024 shapes. Ours seldom recur, so those only make memory grow.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "8")


def without_cudnn_attention() -> AbstractContextManager:
    """cuDNN, the default on recent GPUs, plans anew for each shape, which takes longer than the attention."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """`scaled_dot_product_attention`. A CPU's is several times slower in bf16 on blocks as small as ours."""
    if queries.is_cpu and torch.is_autocast_enabled("cpu"):
        with torch.autocast("cpu", enabled=False):
            return attention(queries.float(), keys.float(), values.float(), mask).to(values.dtype)
    with without_cudnn_attention():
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
    return (
        _OneDnnLinear() if avx512 and device.type == "cpu" and not torch.is_autocast_enabled("cpu") else nullcontext()
    )


class _OneDnnLinear(TorchFunctionMode):
    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.linear and len(args) == 3 and args[0].dtype == torch.float32:
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **(kwargs or {}))
