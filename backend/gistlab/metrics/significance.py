"""Correcting p-values for the number of comparisons."""

import numpy as np


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down correction."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
