"""Which genes and samples a method can learn from."""

from dataclasses import dataclass, replace

import numpy as np

from genedial import circular
from genedial.clocks.draws import Draws
from genedial.clocks.estimator import Training
from genedial.clocks.prediction import MOST_BUNCHED
from genedial.errors import InputError

_MOST_MISSING = 0.05
_LEAST_GENES = 3
_LEAST_SAMPLES = 8
_FALSE_DISCOVERY = 0.05


def well_measured(training: Training) -> tuple[Training, tuple[str, ...]]:
    """Training data with no gaps and no constant gene, and sentences on what that took.

    A gene may be missing in one sample or 5% of them, and there it gets its mean. A sample must
    have most of those genes.
    """
    missing = np.isnan(training.data.values)
    genes = missing.sum(axis=0) <= max(1, _MOST_MISSING * len(missing))
    rows = missing.sum(axis=1, where=genes) * 2 < genes.sum()
    if genes.sum() < _LEAST_GENES or rows.sum() < _LEAST_SAMPLES:
        raise InputError(
            f"Training needs {_LEAST_GENES} or more genes that have a value in 95% of the samples, "
            f"and {_LEAST_SAMPLES} or more samples that have most of those genes."
        )
    training = training if genes.all() else training.keep(np.flatnonzero(genes))
    training = training if rows.all() else training.take(rows)
    gaps = np.isnan(training.data.values)
    if gaps.any():
        filled = np.where(gaps, np.nanmean(training.data.values, axis=0), training.data.values)
        training = replace(training, data=replace(training.data, values=filled))
    counts = {
        "Genes left out for being missing in over 5% of the training samples": (~genes).sum(),
        "Training samples left out for lacking most genes": (~rows).sum(),
        "Missing training values replaced by the gene's mean": gaps.sum(),
    }
    return training.complete(), tuple(f"{what}: {n:,}." for what, n in counts.items() if n)


def round_the_day(training: Training, period: float) -> tuple[Training, Draws, tuple[str, ...]]:
    """The samples of the series that are spread round the cycle, and a sentence on any others."""
    draws = Draws.pooled(training.data.values, training.phase, training.data.series_codes())
    spread = draws.bunching(period) <= MOST_BUNCHED + 1e-9
    if spread.all():
        return training, draws, ()
    if spread.sum() < _LEAST_SAMPLES:
        raise InputError(
            f"This method compares the draws of one series, so it needs {_LEAST_SAMPLES} or more "
            f"samples in series that are spread round the cycle, and there are {spread.sum()}. "
            "The sheet's subject or series column says which samples belong together."
        )
    training = training.take(spread)
    note = f"Training samples left out, their series being short or bunched: {(~spread).sum():,}."
    return training, round_the_day(training, period)[1], (note,)


@dataclass(frozen=True)
class Waves:
    """Each gene's mean and SD, and the peak, R² and p-value of a cosine fitted to it."""

    level: np.ndarray
    spread: np.ndarray
    peak: np.ndarray
    explained: np.ndarray
    p_value: np.ndarray

    def take(self, genes: np.ndarray) -> "Waves":
        return Waves(*(row[genes] for row in vars(self).values()))

    def require_rhythm(self) -> None:
        """Refuse data in which no gene follows the phase more than chance allows (Simes 1986)."""
        ranked = np.sort(self.p_value[self.spread > 0])
        if not (ranked * len(ranked) <= _FALSE_DISCOVERY * np.arange(1, len(ranked) + 1)).any():
            raise InputError(
                "No gene follows the training times more than chance allows, so there is nothing "
                "to learn. Check the times and their unit, and that the samples match the sheet."
            )


def fit_waves(values: np.ndarray, phase: np.ndarray, period: float, *, means: int = 1) -> Waves:
    """Fit a cosine to each column. ``means`` is how many degrees of freedom centring took."""
    unit = circular.to_unit(phase, period)
    unit -= unit.mean(axis=0)
    level, products = values.mean(axis=0), unit.T @ values
    squares = np.einsum("ij,ij->j", values, values)
    total = squares - len(values) * level**2
    total[total <= 1e-12 * squares + 1e-18] = 0  # all that is left of a constant is rounding
    slopes = np.linalg.pinv(unit.T @ unit) @ products
    explained = (slopes * products).sum(axis=0) / np.where(total > 0, total, np.inf)
    # The tail of F with 2 degrees of freedom in the numerator has a closed form.
    p_value = np.clip(1 - explained, 0, 1) ** (max(len(values) - means - 2, 0) / 2)
    peak = circular.from_unit(slopes.T, period)
    return Waves(level, np.sqrt(total / len(values)), peak, explained, p_value)
