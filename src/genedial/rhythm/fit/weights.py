"""How far each value can be trusted: by the reads behind it, and by its sample's noise."""

from dataclasses import replace

import numpy as np

from genedial import circular
from genedial.rhythm.design import Design
from genedial.rhythm.fit.cosinor import cosinor
from genedial.stats.groups import centred_by, means_by
from genedial.stats.harmonic import least_squares

_POLLED_GENES, _FEWEST_GENES = 3000, 200
_LEAST_DISPERSION = 0.001
_NOISE_RANGE = 0.5, 10
_LOG2_VARIANCE = 1 / np.log(2) ** 2


def weighted(design: Design, period: float) -> Design:
    """The design with weights. Errors between subjects need none, since they hold under any."""
    if design.between_subjects or not design.expressed.any():
        return design
    genes = np.flatnonzero(design.expressed)
    genes = genes[:: 1 + len(genes) // _POLLED_GENES]
    polled = design.with_values(design.values.take(genes, axis=1))
    wave = cosinor(polled, period, moderate=False)
    weights = precision = design.weights
    if design.depth is not None:
        weights = _from_counts(design, period, genes)
        precision = weights.take(genes, axis=1)
    flat = wave.p_value > 0.01
    if flat.sum() >= _FEWEST_GENES:
        weights = weights / _noise(polled, precision, flat)[:, None]
    return replace(design, weights=weights)


def _from_counts(design: Design, period: float, polled: np.ndarray) -> np.ndarray:
    """1 / (1 / reads + dispersion), with the reads that a first fit expects, as in voom."""
    assert design.depth is not None
    terms = centred_by(circular.to_unit(design.time, period), design.series)
    fitted = means_by(design.values, design.series)[design.series]
    fitted += terms @ least_squares(terms, design.values - fitted)
    squares = (design.values[:, polled] - fitted[:, polled]) ** 2 / _LOG2_VARIANCE
    poisson = np.exp2(np.negative(fitted, out=fitted), out=fitted)
    poisson /= design.depth[:, None]
    spare = max(1 - (len(design.names) + 2) / len(terms), 0.1)
    excess = np.nan_to_num(squares / spare - poisson[:, polled]).mean(axis=0)
    poisson += max(np.median(excess), _LEAST_DISPERSION)
    poisson[np.isnan(poisson)] = 1  # where there is no value to weigh
    return np.reciprocal(poisson, out=poisson)


def _noise(design: Design, precision: np.ndarray, flat: np.ndarray) -> np.ndarray:
    """Each sample's variance over the usual one, in the genes that show no rhythm.

    It is measured about their levels. Residuals from their waves would favour the samples that
    happen to fit a wave, and genes that move together would then seem to cycle.
    """
    squares = (centred_by(design.values, design.series) ** 2 * precision)[:, flat]
    size = np.bincount(design.series)[design.series]
    shares = means_by((squares / np.nanmean(squares, axis=0)).T, np.zeros(flat.sum(), int))[0]
    noise = np.where(size > 1, shares * size / np.maximum(size - 1, 1), np.nan)
    return np.nan_to_num(noise / np.nanmedian(noise), nan=1).clip(*_NOISE_RANGE)
