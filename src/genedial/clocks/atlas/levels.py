"""What a sample's genes would read with no rhythm, as a blend of the atlas's level profiles.

The blend takes up tissue and platform together. The clock genes come first, and have no say in it.
"""

from dataclasses import dataclass

import numpy as np

from genedial.clocks.atlas.priors import AtlasPriors

_ROUNDS, _PRIOR_PROFILES = 2, 4
_PRIOR_GENES = 5  # with fewer genes than this, the scale stays near 1


@dataclass(frozen=True)
class LevelFit:
    """A row per sample.

    Attributes
    ----------
    residuals
        Each gene's value less its fitted level.
    scale
        The residuals' root mean square, in units of each gene's ``offset``.
    detected
        Which genes are above the sample's floor.
    shares
        Each profile's share in the best blend that subtracts none of them.
    contrast
        The SD between genes, which a platform stretches as it does their rhythms.
    """

    residuals: np.ndarray
    scale: np.ndarray
    detected: np.ndarray
    shares: np.ndarray
    contrast: np.ndarray


class LevelRegression:
    """Robust ridge regression of complete samples on some profiles (profiles × genes).

    Parameters
    ----------
    offset
        The relative SD with which each gene's level departs from the blend.
    prior
        The blend that the ridge shrinks toward.
    clock
        How many of the genes are clock genes.
    foreign
        For each profile, 0 if it is of the samples' species, or else a number for its own.
    """

    def __init__(
        self,
        priors: AtlasPriors,
        profiles: np.ndarray,
        offset: np.ndarray,
        prior: np.ndarray,
        clock: int,
        foreign: np.ndarray | None = None,
    ) -> None:
        prior, free = _within_species(prior, foreign)
        self.offset, self.prior, self.clock = offset, prior.astype(np.float32), clock
        self.priors, self.weights = priors, offset**-2
        self.weights[:clock] = 0
        self.profiles = self._centred(profiles)
        weighed = self.profiles * self.weights
        self.ridge = priors.ridge + priors.ridge_per_gene * self.weights.sum()
        self.gram = (weighed @ self.profiles.T).astype(float) + self.ridge * np.eye(len(profiles))
        sizes, axes = np.linalg.eigh(free @ self.gram @ free)
        self.sizes = np.maximum(sizes - self.ridge, 0).astype(np.float32)
        self.axes = (free @ axes).astype(np.float32)
        self.projection = (self.axes.T @ weighed).T

    def fit(self, values: np.ndarray) -> LevelFit:
        """For samples × genes, in float32."""
        values = self._centred(values)
        floor = int(self.priors.undetected * values.shape[1]) if values.shape[1] > 100 else 0
        detected = values > np.partition(values, floor)[:, [floor]] - (not floor)
        base = self.prior @ self.profiles
        excess = values - base
        blend = self._solved(excess, np.ones(len(values), np.float32))
        for _ in range(_ROUNDS):
            fitted = blend @ self.profiles
            residuals = excess - fitted
            scale = self._scale(residuals, detected)
            blend = self._solved(fitted + self._winsorised(residuals, detected, scale), scale)
        level = base + blend @ self.profiles
        residuals = self._unbent(values - level, level, detected, scale)
        scale = self._scale(residuals, detected)
        shares = _non_negative(self.gram, (blend + self.prior) @ self.gram)
        return LevelFit(residuals, scale, detected, shares, self.contrast(values))

    def contrast(self, centred: np.ndarray) -> np.ndarray:
        return np.sqrt(centred * centred @ self.weights / self.weights.sum())

    def _solved(self, excess: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """The worse a sample is fitted, the less its blend may stray from the prior."""
        ridge = self.ridge * (scale[:, None] / self.priors.usual_scale) ** 4
        return excess @ self.projection / (self.sizes + ridge) @ self.axes.T

    def _centred(self, rows: np.ndarray) -> np.ndarray:
        return rows - (rows @ self.weights / self.weights.sum())[:, None]

    def _scale(self, residuals: np.ndarray, detected: np.ndarray) -> np.ndarray:
        squares = (residuals * residuals * detected) @ self.weights
        count = np.count_nonzero(detected[:, self.clock :], axis=1).astype(np.float32)
        return np.sqrt((squares + _PRIOR_GENES) / (count + _PRIOR_GENES))

    def _winsorised(
        self, residuals: np.ndarray, detected: np.ndarray, scale: np.ndarray
    ) -> np.ndarray:
        limit = self.priors.huber * scale[:, None] * self.offset
        return np.minimum(np.maximum(residuals, -limit), limit) * detected

    def _unbent(
        self, residuals: np.ndarray, level: np.ndarray, detected: np.ndarray, scale: np.ndarray
    ) -> np.ndarray:
        """Less a smooth function of the level, since platforms compress the two ends."""
        z = level / (level.std(axis=1, keepdims=True) + 1e-6)
        terms = np.stack([np.ones_like(z), z, z * z, np.tanh(z)], axis=1)
        weighed = terms * (self.weights * detected)[:, None]
        gram = weighed @ terms.transpose(0, 2, 1) + np.diag(self.priors.bend_ridge)
        clipped = self._winsorised(residuals, detected, scale)
        bend = np.linalg.solve(gram, weighed @ clipped[..., None])
        return residuals - (bend.astype(np.float32).transpose(0, 2, 1) @ terms)[:, 0]


def _within_species(prior: np.ndarray, foreign: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The prior blend, and the projection onto the ways in which a blend may leave it.

    Each gene has a level of its own in each species. That cancels when the species' weights sum to
    0, so that it lends only the differences between its tissues and platforms.
    """
    free = np.eye(len(prior))
    if foreign is None or foreign.all():
        return prior, free
    same, own = (foreign[:, None] == foreign) & (foreign > 0), prior * (foreign == 0)
    return own / own.sum(), free - same / np.maximum(same.sum(axis=0), 1)


def _non_negative(gram: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Least squares for each row, dropping terms until none is negative; scaled to sum to 1."""
    shares = np.zeros(products.shape)
    for row, product in zip(shares, products, strict=True):
        kept = np.arange(len(gram))
        while (solved := np.linalg.solve(gram[kept][:, kept], product[kept])).min(initial=1) <= 0:
            kept = kept[solved > 0]
        row[kept] = solved
    shares += 1e-9
    return shares / shares.sum(axis=1, keepdims=True)


def completed(levels: np.ndarray) -> np.ndarray:
    """Profiles centred on 0, with the gaps of each filled by regression on the fuller ones."""
    seen = (~np.isnan(levels)).astype(np.float32)
    known, base, counts = np.nan_to_num(levels), np.zeros(levels.shape[1]), seen.sum(axis=1)
    for _ in range(3):
        shift = (known.sum(axis=1) - seen @ base) / counts
        base = (known.sum(axis=0) - shift @ seen) / np.maximum(seen.sum(axis=0), 1)
    base = base.astype(np.float32)
    own = ((known - shift[:, None] - base) * seen).astype(np.float32)
    order, shared = np.argsort(-counts, kind="stable"), seen @ seen.T
    for place, row in enumerate(order):
        if gaps := len(base) - int(counts[row]):
            has, fuller = seen[row], order[:place]
            fuller = fuller[(counts - shared[row])[fuller].astype(int) / gaps > 0.3]
            terms = np.vstack([base, own[fuller]])
            terms -= (terms @ has / counts[row])[:, None]
            given = terms * has
            gram = given @ given.T + (10 + 0.05 * counts[row]) * np.eye(len(terms))
            blend = np.linalg.solve(gram, given @ own[row]).astype(np.float32)
            own[row] += blend @ terms * (1 - has)
    full = base + own
    return full - full.mean(axis=1, keepdims=True)


def held_out_offsets(
    priors: AtlasPriors, levels: np.ndarray, unit: np.ndarray, prior: np.ndarray, clock: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's SD at scale 1, and the residuals when each ``unit`` is fitted from the others."""
    seen, full = ~np.isnan(levels), completed(levels)
    # Gaps are filled again without the unit, or its own values would leak into the fit.
    folds = [(unit == one, completed(levels[unit != one])) for one in np.unique(unit)]
    weights = np.bincount(unit)[unit] ** -0.5
    sd, scale = np.ones(levels.shape[1], np.float32), np.ones((len(levels), 1))
    residuals = np.full(levels.shape, np.nan)
    for _ in range(2):
        for held, rest in folds:
            genes = seen[held].any(axis=0)
            blend = prior[~held] / prior[~held].sum()
            regression = LevelRegression(
                priors, rest[:, genes], sd[genes], blend, genes[:clock].sum()
            )
            fit = regression.fit(full[np.ix_(held, genes)])
            fit.detected[:, : regression.clock] = True
            residuals[np.ix_(held, genes)] = np.where(fit.detected, fit.residuals, np.nan)
            scale[held, 0] = fit.scale
        residuals[~seen] = np.nan
        squares = weights @ np.minimum(np.nan_to_num(residuals / scale) ** 2, 9)
        count = weights @ ~np.isnan(residuals)
        sd = np.sqrt((squares + _PRIOR_PROFILES) / (count + _PRIOR_PROFILES)).astype(np.float32)
    return sd, residuals
