"""How highly each gene is usually expressed; ``benchmarks/direction.py`` makes the table."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FILE = Path(__file__).with_name("levels.npz")


class Levels(NamedTuple):
    """For sorted ``approved`` names: the relative log2 level, and its SD over tissues."""

    name: np.ndarray
    level: np.ndarray
    spread: np.ndarray


@cache
def shipped() -> Levels:
    """Mouse and human genes together, and those of Arabidopsis."""
    with np.load(FILE) as arrays:
        return Levels(arrays["name"], arrays["level"] / 10, arrays["spread"] / 10)
