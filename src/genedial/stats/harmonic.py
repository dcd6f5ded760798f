"""Least squares for every gene at once, and the cosine that it fits."""

from dataclasses import dataclass

import numpy as np

from genedial import circular


def normal_equations(
    terms: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """XᵀWX (genes × terms × terms, or one for all genes) and XᵀWy (genes × terms).

    ``terms`` is samples × terms and ``values`` samples × genes, with NaN for missing. There is a
    weight for each sample, or for each value.
    """
    weights = np.ones(len(terms)) if weights is None else weights
    weights = weights.reshape(len(terms), -1)
    if (missing := np.isnan(values)).any():
        values, weights = np.where(missing, 0, values), np.where(missing, 0, weights)
    pairs = (terms[:, :, None] * terms[:, None, :]).reshape(len(terms), -1)
    gram = (weights.T @ pairs).reshape(-1, terms.shape[1], terms.shape[1])
    return gram, values.T @ (terms * weights) if len(gram) == 1 else (values * weights).T @ terms


def whitening(gram: np.ndarray, negligible: float) -> np.ndarray:
    """For each XᵀWX, the upper triangular T that makes the terms XT orthonormal.

    A term that adds under ``negligible`` to those before it gets a column of zeros.
    """
    gram = np.moveaxis(gram, 0, -1)  # NumPy is quick only along a long last axis
    root = np.zeros(gram.shape)
    for term in range(len(gram)):
        earlier = root[:term, :term]
        overlap = np.einsum("ijg,ig->jg", earlier, gram[:term, term])
        left = gram[term, term] - np.einsum("jg,jg->g", overlap, overlap)
        root[term, term] = (left > negligible) / np.sqrt(np.maximum(left, negligible))
        root[:term, term] = -np.einsum("ijg,jg->ig", earlier, overlap) * root[term, term]
    return np.moveaxis(root, -1, 0)


def least_squares(
    terms: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None, *, ridge: float = 1e-9
) -> np.ndarray:
    """Each gene's coefficients (terms × genes), from the samples that have it.

    The ridge sets to 0 any term that the samples cannot show.
    """
    gram, products = normal_equations(terms, values, weights)
    gram += ridge * np.eye(terms.shape[1])
    if len(gram) == 1:
        return np.linalg.inv(gram[0]) @ products.T
    return np.linalg.solve(gram, products[..., None])[..., 0].T


@dataclass(frozen=True)
class Waves:
    """Each gene's mean and SD, and the peak, amplitude, R² and p-value of a cosine fitted to it."""

    level: np.ndarray
    spread: np.ndarray
    peak: np.ndarray
    amplitude: np.ndarray
    explained: np.ndarray
    p_value: np.ndarray

    def take(self, genes: np.ndarray) -> "Waves":
        return Waves(*(row[genes] for row in vars(self).values()))


def fit_waves(
    values: np.ndarray, phase: np.ndarray, period: float = circular.DAY, *, means: int = 1
) -> Waves:
    """Fit a cosine to each complete column. ``means`` is the degrees of freedom of centring."""
    unit = circular.to_unit(phase, period)
    unit -= unit.mean(axis=0)
    level, squares = values.mean(axis=0), np.einsum("ij,ij->j", values, values)
    total = squares - len(values) * level**2
    total[total <= 1e-12 * squares + 1e-18] = 0  # all that is left of a constant is rounding
    slopes = least_squares(unit, values)
    explained = (slopes * (unit.T @ unit @ slopes)).sum(axis=0) / np.where(total > 0, total, np.inf)
    # The tail of F with 2 degrees of freedom in the numerator has a closed form.
    p_value = np.clip(1 - explained, 0, 1) ** (max(len(values) - means - 2, 0) / 2)
    peak, spread = circular.from_unit(slopes.T, period), np.sqrt(total / len(values))
    return Waves(level, spread, peak, np.hypot(*slopes), explained, p_value)
