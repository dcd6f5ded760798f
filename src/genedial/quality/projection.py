"""How well the genes foretell a labelling of the samples, from one Gram matrix.

A label is a point: (cos, sin) for a time, 0 or 1 for one of two groups. Labels are regressed on the
genes by ridge regression, seen as a Gaussian process. No gene is chosen by the labels, so every
labelling is judged on the same terms, and genes that move together count once.
"""

from collections.abc import Callable, Sequence

import numpy as np

from genedial.quality.expressed import median

_RIDGE = 0.3
_CLOCK_WEIGHT = 0.25  # of each clock gene, against all other genes together
_LEAST_GAIN = 0.4


class Projection:
    """The regression on the samples' expressed genes and, with more weight, their clock genes.

    Each ``block`` of samples has its own level of every gene.
    """

    def __init__(self, values: np.ndarray, clock: np.ndarray, block: np.ndarray) -> None:
        identity, same = np.eye(len(block)), block[:, None] == block
        self.centring = identity - same / same.sum(axis=1)
        self.freedom = np.trace(self.centring)
        broad, clocks = (gram(self.centring.astype(np.float32) @ part) for part in (values, clock))
        # Squaring favours what many genes share over the noise of each.
        self.kernel = (broad @ broad + min(_CLOCK_WEIGHT * clock.shape[1], 5) * clocks) / _RIDGE
        self.precision = np.linalg.inv(identity + self.kernel) @ self.centring
        self._log_volume = np.linalg.slogdet(identity + self.kernel)[1]

    def place(self, labels: np.ndarray, aside: Sequence[int] = ()) -> np.ndarray:
        """Where each sample falls among the labels, as taught by all others not set ``aside``."""
        precision, taught = self.precision, np.ones(len(labels), bool)
        if aside := list(aside):
            pull = np.linalg.pinv(precision[np.ix_(aside, aside)]) @ precision[aside]
            precision, taught[aside] = precision - precision[:, aside] @ pull, False
        weights, centred = precision @ labels, self.centring @ labels
        own = taught * np.vecdot(self.kernel, precision) / precision.diagonal().clip(1e-9)
        foretold = self.kernel @ weights - own[:, None] * weights
        # A regression draws every sample towards the mean.
        gain = np.vdot(foretold[taught], centred[taught]) / ((centred[taught] ** 2).sum() + 1e-9)
        return labels - centred + foretold / max(gain, _LEAST_GAIN)

    def evidence(self, labels: np.ndarray, change: Callable[..., np.ndarray]) -> np.ndarray:
        """The log likelihood ratio of each changed labelling, against labels that mean nothing.

        Where they do mean nothing the ratio averages 1, however the genes are correlated.
        """
        unexplained, total = (
            np.maximum(float(np.vdot(labels, form @ labels)) + change(form, labels), 1e-9)
            for form in (self.precision, self.centring)
        )
        scatter = labels.T @ self.centring @ labels
        dimensions = np.trace(scatter) ** 2 / (scatter**2).sum()  # two times of day make but one
        return dimensions / 2 * (self.freedom * np.log(total / unexplained) - self._log_volume)


def exchanged(form: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """What a quadratic form of the labels gains if two change places, for every pair at once."""
    form, labels = form.astype(np.float32), labels.astype(np.float32)
    own = form.diagonal()
    gain = (own[:, None] + own - 2 * form) * apart(labels, labels)
    return gain - apart(2 * form @ labels, labels)


def moved(form: np.ndarray, labels: np.ndarray, to: np.ndarray) -> np.ndarray:
    """What it gains if one label moves, for each sample in turn."""
    step = to - labels
    return (step * (2 * form @ labels + np.diag(form)[:, None] * step)).sum(axis=1)


def apart(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(aᵢ − aⱼ) · (bᵢ − bⱼ) for all pairs of rows, in one product: if a is b, distance²."""
    own = np.vecdot(a, b)[:, None]
    one = np.ones_like(own)
    return np.hstack([a, b, own, one]) @ np.hstack([-b, -a, one, own]).T


def gram(centred: np.ndarray) -> np.ndarray:
    """The samples' inner products, 1 on average with themselves. Quiet genes count for less."""
    variance = np.einsum("ij,ij->j", centred, centred)
    scaled = centred / np.sqrt(variance + (median(variance) if variance.size else 0) + 1e-6)
    products = scaled @ scaled.T
    return products * len(products) / max(np.trace(products), 1e-3)
