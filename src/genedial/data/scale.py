"""Recognise the scale of expression values and convert them to log2."""

from typing import Literal

import numpy as np

from genedial.errors import InputError

Scale = Literal["auto", "log2", "linear", "counts", "ct", "none"]


def detect(values: np.ndarray) -> Scale:
    """The scale that the values are on, or an error where they could be on several."""
    low, high = np.nanmin(values), np.nanmax(values)
    if low >= 0 and high <= 1:
        raise InputError("All values are between 0 and 1. Say what they are with --scale.")
    if high <= 45:
        if np.nanmedian(values) > 18:
            raise InputError("The values could be Ct or log2. Say which with --scale.")
        return "log2"
    return "linear" if (values % 1 > 0).any() else "counts"


def to_log2(values: np.ndarray, scale: Scale) -> np.ndarray:
    """Convert each sample on its own, so that its values never depend on other samples."""
    if scale == "counts":
        return np.log2(values * (1e6 / np.nansum(values, axis=1, keepdims=True)) + 1)
    if scale == "linear":
        return np.log2(values + 1)
    return 40 - values if scale == "ct" else values
