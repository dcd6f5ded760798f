"""The evidence for each lag of each gene, and what follows from it: kinds, lags and p-values."""

from functools import partial

import numpy as np
from scipy.special import chdtri, logsumexp

from genedial import parallel
from genedial.align.analyses.curves import Observed, correlations, evidence, shared_noise
from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL
from genedial.align.timing.lags import cubic

CLEAR = 0.01  # a gene with a lower p-value is not taken as an example of noise
_PER_STEP, _REFINED = 3, 8  # lags tried in each sampling step, and points read between two of them
_GENES_AT_ONCE = 5000


def profile(pair: Pair, jobs: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lags that are tried, with 0 in the middle, and all genes' `_evidence` at them."""
    span = pair.options.loop or np.ptp(pair.b.time)
    steps = min(len(pair.a), len(pair.b)) - (not pair.options.loop)
    step, lags = span / steps, np.linspace(-span / 2, span / 2, 2 * (_PER_STEP * steps // 2) + 1)
    blocks = np.array_split(np.arange(len(pair.weights)), 1 + len(pair.weights) // _GENES_AT_ONCE)
    task = partial(_evidence, pair, step, lags, _noise(pair, step, lags))
    parts = parallel.run(task, blocks, jobs=jobs, label="Lags")
    kinds, profiles = map(np.concatenate, zip(*parts, strict=True))
    return lags, kinds, profiles


def _noise(pair: Pair, step: float, lags: np.ndarray) -> np.ndarray:
    """The samples' covariance, on the genes that a first, coarse search finds in step or flat."""
    genes = np.arange(0, len(pair.weights), 1 + len(pair.weights) // _GENES_AT_ONCE)
    kinds, _ = _evidence(pair, step, lags[len(lags) // 2 % _PER_STEP :: _PER_STEP], None, genes)
    pair = pair.with_genes(genes[chances_of(kinds)[:, :2].sum(axis=1) > 0.5])
    a, b, loop = pair.a, pair.b, pair.options.loop
    # One gain for all: standardising each gene would take out part of the noise that is measured.
    gain = (a.values.std(axis=0).sum() + 1e-100) / (b.values.std(axis=0).sum() + 1e-100)
    kernel = correlations(np.append(a.time, b.time), step, loop)
    return shared_noise(Observed.of(a, b.scaled(gain)), kernel, min(len(a), len(b)) // 2)


def _evidence(
    pair: Pair, step: float, lags: np.ndarray, noise: np.ndarray | None, genes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Log Bayes factors: genes × kinds against no course, and genes × models × lags against two
    unrelated courses.

    The kinds are: flat; one curve, with no lag or with one; two curves; a curve in a or b alone.
    In the first model each series has its own level and amplitude. In the second they share them,
    which tells more of a gene that only rises or falls.
    """
    pair, loop = pair.with_genes(genes), pair.options.loop
    t, u, span = pair.a.time, pair.b.time, np.ptp(lags)
    widths = np.geomspace(step, max(span / 3, 1.5 * step), 4 if span > 8 * step else 2)
    series = np.repeat([0, 1], [len(t), len(u)])
    kernels = [[correlations(np.append(t, u - lag), w, loop) for w in widths] for lag in lags]
    apart = [kernel * (series == series[:, None]) for kernel in kernels[0]]
    a, b = pair.a.standardised(), pair.b.standardised()
    models = [Observed.of(a, b)] + ([] if loop else [Observed.of(pair.a, pair.b, one_level=True)])
    profiles = np.array(
        [[evidence(m, k, noise) for k in kernels] - evidence(m, apart, noise) for m in models]
    ).transpose(2, 0, 1)
    in_a, in_b = (
        evidence(Observed.of(s), [correlations(s.time, w, loop) for w in widths]) for s in (a, b)
    )
    # Standardised, noise alone is as large as a course, and would pass for a faint copy of it.
    spread_a, spread_b = pair.a.values.std(axis=0), pair.b.values.std(axis=0)
    lost = ((in_b < 0) & (spread_a > 2 * spread_b)) | ((in_a < 0) & (spread_b > 2 * spread_a))
    one_curve = np.where(lost, -np.inf, in_a + in_b) + _none_or_any(profiles[:, 0])
    return np.column_stack([np.zeros(len(genes)), *one_curve, in_a + in_b, in_a, in_b]), profiles


def _none_or_any(profiles: np.ndarray) -> np.ndarray:
    """The log evidence with no lag, and with a lag that may be any."""
    count = profiles.shape[-1]
    return np.array([profiles[..., count // 2], logsumexp(profiles, axis=-1) - np.log(count)])


def estimates(pair: Pair, profiles: np.ndarray, lags: np.ndarray) -> list[np.ndarray]:
    """Each gene's likeliest lag, its 95% interval, and the p-value of no lag."""
    shares = chances_of(np.logaddexp(*_none_or_any(profiles))).mean(axis=0)
    profile = logsumexp(profiles + np.log(shares + 1e-12)[:, None], axis=1)
    # As a sum of squares the profile is smooth enough to be read between the lags that were tried.
    both = Observed.of(*(s.with_genes(np.arange(1)) for s in (pair.a, pair.b)))
    fine = np.linspace(lags[0], lags[-1], _REFINED * (len(lags) - 1) + 1)
    squares = np.exp((profile.max(axis=1, keepdims=True) - profile) / both.power)
    density = np.maximum(squares @ cubic(lags, fine, None).T, 0.2) ** -both.power
    density /= density.sum(axis=1, keepdims=True)
    # Genes out of step pull the map a little their way. No lag is where most genes agree.
    near = len(fine) // 2 + np.arange(-_REFINED, _REFINED + 1)
    none = near[np.log(density[:, near] + 0.2 / len(fine)).sum(axis=0).argmax()]
    fine, p = fine - fine[none], _p_values(density, none)
    if not both.freedom and (p > CLEAR).any():
        # With no replicates, only the other genes can show noise that looks like a lag.
        excess = chdtri(1, np.median(p[p > CLEAR])) / chdtri(1, (1 + CLEAR) / 2)
        density **= 1 / max(excess, 1)
        p = _p_values(density, none)

    lag, ranked = fine[density.argmax(axis=1)], np.sort(density, axis=1)
    left_out = (ranked.cumsum(axis=1) < LEVEL * ranked.sum(axis=1, keepdims=True)).sum(axis=1)
    lag, apart = pair.options.since(lag, 0), pair.options.since(fine, lag[:, None])
    inside = np.where(density >= ranked[np.arange(len(ranked)), left_out, None], apart, 0)
    slack = (fine[1] - fine[0]) / 2
    return [lag, lag + inside.min(axis=1) - slack, lag + inside.max(axis=1) + slack, p]


def _p_values(density: np.ndarray, none: int) -> np.ndarray:
    """The posterior chance of the lags that fit no better than none."""
    return (density * (density <= density[:, [none]])).sum(axis=1) / density.sum(axis=1)


def chances_of(logs: np.ndarray) -> np.ndarray:
    """Genes × kinds: the chance of each kind, with the kinds' shares learned from all genes."""
    odds, shares = np.exp(logs - logs.max(axis=1, keepdims=True)), np.ones(logs.shape[1])
    for _ in range(50):
        shares = shares * (odds.T @ (1 / (odds @ shares))) + 1
    return odds * shares / (odds @ shares)[:, None]
