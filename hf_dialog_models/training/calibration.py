"""Fit scores to how often they come true."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from torch import Tensor

from ..modeling.negativity import Negativity
from ..modeling.per_task import gold_log_probabilities, vote_shares
from ..tokenization.collator import NO_LABEL

TEMPERATURE_RANGE = (0.5, 10.0)  # A few validation turns, all right, must not make the model certain.


def rarity(counts: Tensor) -> Tensor:
    """The log of how much rarer each class is than the commonest. One that was never seen earns no favour."""
    return (counts.max() / counts).log().nan_to_num(posinf=0)


def fit_temperature(logits: Tensor, class_ids: Tensor, votes: Tensor | None = None) -> float:
    """The divisor under which the gold labels are likeliest. logits: (turns, classes). class_ids: (turns, allowed)."""

    def loss(temperature: float) -> float:
        return -gold_log_probabilities(logits.double() / float(temperature), class_ids, votes).mean().item()

    return float(minimize_scalar(loss, bounds=TEMPERATURE_RANGE).x)


def fit_negativity(negativity: Negativity, logits: Tensor, class_ids: Tensor, votes: Tensor) -> dict[str, float]:
    """Platt scaling, on the turns whose label settles the matter or has votes. A weak prior steadies it."""
    allowed, negative = class_ids != NO_LABEL, negativity.is_negative[class_ids.clamp(min=0)]
    unhappy, content = (allowed & negative).any(-1), (allowed & ~negative).any(-1)
    voted, shares = votes.any(-1), vote_shares(votes, logits.shape[-1])[:, negativity.is_negative].sum(-1)
    settled = voted | (unhappy != content)
    odds, truth = negativity.log_odds(logits)[settled].double().numpy(), shares.where(voted, unhappy)[settled].numpy()

    def loss(fit: np.ndarray) -> float:
        fitted = (odds + fit[0]) / np.exp(fit[1])
        return (np.logaddexp(0, fitted) - truth * fitted).sum() + (fit**2).sum()

    shift, log_temperature = minimize(loss, np.zeros(2)).x
    return {"shift": float(shift), "temperature": float(np.exp(log_temperature))}
