"""Remember the latest texts' vectors, so that a conversation that comes again costs only its new turns."""

from collections import OrderedDict
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from ..labeller import Encode

REMEMBERED_TEXTS = 50_000


def remembering(encode: Encode, size: int = REMEMBERED_TEXTS) -> Encode:
    """Texts are known by their hashes; none is kept. Call the result from one thread."""
    known: OrderedDict[bytes, tuple[np.ndarray, bool]] = OrderedDict()

    def encode_new(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        keys = [blake2b(text.encode(), digest_size=16).digest() for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            for key, vector, truncated in zip(new, *encode(list(new.values())), strict=True):
                known[key] = vector.copy(), truncated  # A view would keep its whole batch alive.
        vectors, flags = zip(*(known[key] for key in keys), strict=True)
        for key in keys:
            known.move_to_end(key)
        while len(known) > size:
            known.popitem(last=False)
        return np.stack(vectors), np.array(flags)

    return encode_new
