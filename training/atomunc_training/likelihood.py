"""The Gaussian likelihood of labels that may be missing, or only bounds."""

import math

import torch
from torch import Tensor


def negative_log_likelihood(residuals: Tensor, variance: Tensor, bounds: Tensor) -> Tensor:
    """For each label - mean. A bound of -1 or +1 puts the truth below or above its label."""
    standard = residuals * variance.rsqrt()
    exact = (standard**2 + variance.log() + math.log(2 * math.pi)) / 2
    if not bounds.any():
        return exact
    # In single precision the gradient far out in the tail is NaN.
    beyond = -torch.special.log_ndtr((-bounds * standard).double()).to(exact.dtype)
    return torch.where(bounds == 0, exact, beyond)
