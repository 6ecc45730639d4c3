"""Fit scores to how often they come true."""

import numpy as np
import torch
from scipy.optimize import minimize, minimize_scalar
from torch import Tensor

from ..modeling.negativity import Negativity
from ..modeling.per_task import gold_log_probabilities
from ..tokenization.collator import NO_LABEL

TEMPERATURE_RANGE = (0.5, 10.0)  # A few validation turns, all right, must not make the model certain.


def rarity(counts: Tensor) -> Tensor:
    """The log of how much rarer each class is than the commonest. One that was never seen earns no favour."""
    return (counts.max() / counts).log().nan_to_num(posinf=0)


def fit_temperature(logits: Tensor, class_ids: Tensor) -> float:
    """The divisor under which the gold labels are likeliest. logits: (turns, classes). class_ids: (turns, allowed)."""

    def loss(temperature: float) -> float:
        return -gold_log_probabilities(logits.double() / float(temperature), class_ids).mean().item()

    return float(minimize_scalar(loss, bounds=TEMPERATURE_RANGE).x)


def fit_negativity(negativity: Negativity, logits: Tensor, class_ids: Tensor) -> dict[str, float]:
    """Platt scaling, on the turns whose label settles the matter. A weak prior holds it where those are few."""
    allowed, negative = class_ids != NO_LABEL, negativity.is_negative[class_ids.clamp(min=0)]
    unhappy, content = (allowed & negative).any(-1), (allowed & ~negative).any(-1)
    settled = unhappy != content
    odds, signs = negativity.log_odds(logits)[settled].double().numpy(), torch.where(unhappy, 1, -1)[settled].numpy()

    def loss(fit: np.ndarray) -> float:
        return np.logaddexp(0, -signs * (odds + fit[0]) / np.exp(fit[1])).sum() + (fit**2).sum()

    shift, log_temperature = minimize(loss, np.zeros(2)).x
    return {"shift": float(shift), "temperature": float(np.exp(log_temperature))}
