"""Which of torch's attention implementations suit batches whose shape changes at every call."""

from contextlib import AbstractContextManager

from torch.nn.attention import SDPBackend, sdpa_kernel


def without_cudnn_attention() -> AbstractContextManager:
    """cuDNN, the default on recent GPUs, plans anew for each shape, which takes longer than the attention."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])
