"""Peaks that lie between the points of a grid."""

import numpy as np


def vertex(before: np.ndarray, top: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How many steps past ``top`` the parabola through three even points peaks, within ±½."""
    bend = np.maximum(2 * top - before - after, 1e-12)
    return np.clip((after - before) / (2 * bend), -0.5, 0.5)
