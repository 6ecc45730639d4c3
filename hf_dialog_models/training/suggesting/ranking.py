"""Orders in which to label stretches of conversation. `stretches` has each turn's, whose turns are adjacent."""

from collections.abc import Iterator

import numpy as np

LONGEST_STRETCH = 30
COVERED_TURNS = 4096


def stretch_numbers(lengths: np.ndarray) -> np.ndarray:
    """Each turn's stretch, given the conversations' lengths. A long conversation is cut into equal parts."""
    parts = -(-lengths // LONGEST_STRETCH)
    owner = np.repeat(np.arange(len(lengths)), lengths)
    turn = np.arange(len(owner)) - (lengths.cumsum() - lengths)[owner]
    return (parts.cumsum() - parts)[owner] + turn * parts[owner] // lengths[owner]


def starts_of(stretches: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(stretches, prepend=-1))


def by_coverage(vectors: np.ndarray, stretches: np.ndarray, labelled: np.ndarray) -> Iterator[int]:
    """Next is the stretch that, for each turn that it costs, does most to give every turn a similar labelled one.

    `vectors` (turns, size) and `labelled` (other turns, size) have length 1. The turns are in random order.
    """
    starts, targets = starts_of(stretches), vectors[:COVERED_TURNS].T
    parts = np.split(vectors, starts[1:])
    nearness = np.stack([(part @ targets).max(0) for part in parts])
    covered = (labelled @ targets).max(0, initial=0)
    costs, left = np.array([len(part) for part in parts]), np.ones(len(parts), bool)
    while left.any():
        best = np.argmax(np.where(left, (nearness - covered).clip(0).sum(1) / costs, -1))
        left[best], covered = False, np.maximum(covered, nearness[best])
        yield int(stretches[starts[best]])


def by_mean(worth: np.ndarray, stretches: np.ndarray) -> Iterator[int]:
    """The stretches by their turns' mean worth, the highest first."""
    starts = starts_of(stretches)
    means = np.add.reduceat(worth, starts) / np.diff(starts, append=len(worth))
    return iter(stretches[starts[np.argsort(-means, kind="stable")]].tolist())


def rarity(probabilities: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """By what share each turn's label is expected to add to its class: (turns, classes), (classes,) -> (turns,).

    The guesses count for one more label a class, so that they alone tell what is rare when nothing is labelled.
    """
    return probabilities @ (1 / (counts + len(counts) * probabilities.mean(0) + 1e-9))
