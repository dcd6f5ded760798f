"""Each gene's lag against the common map."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri, logsumexp

from genedial import parallel
from genedial.align.analyses.curves import Observed, correlations, evidence, shared_noise
from genedial.align.courses.pair import Pair
from genedial.align.options import LEVEL
from genedial.align.pairwise import Alignment
from genedial.align.timing.lags import cubic
from genedial.errors import listing
from genedial.result import Result
from genedial.stats.fdr import q_values

CLASSES = ("in step", "early", "late", "another shape", "flat")
_COLUMNS = ["gene", "lag", "lower", "upper", "q_value", "class"]
_MOST_TIMES = 32
_FEWEST_TIMES = 4
_LEAST_MEASURED = 0.8  # of the times: a line drawn across more of them can pass for a lag
_PER_STEP, _REFINED = 3, 8  # lags tried in each sampling step, and points read between two of them
_SURE = 0.9  # the chance at which a gene is said to have another shape
_CLEAR = 0.01  # a gene with a lower p-value is not taken as an example of noise
_GENES_AT_ONCE = 5000


@dataclass(frozen=True, eq=False, repr=False)
class GeneLags(Result):
    """A row per gene, strongest first: ``gene lag lower upper q_value class``.

    ``lag`` is how much later the gene runs in b than the common map says, with its 95% interval.
    Genes that are ``flat`` or have ``another shape`` have no lag.
    """

    figure = "alignment_analyses:strongest_genes"

    table: pd.DataFrame
    alignment: Alignment
    notes: tuple[str, ...] = ()

    def describe(self) -> list[str]:
        if not len(self.table):
            return ["No gene's lag is given: there is no common map to depart from."]
        counts, kind = self.summary()["classes"], self.table["class"]
        sentence = (
            f"Against the common map, {counts['early']:,} genes run early and {counts['late']:,} "
            f"late in {self.alignment.pair.b.name}, at a false-discovery rate of 5%. Of the rest, "
            f"{counts['in step']:,} are not told from in step, {counts['another shape']:,} have "
            f"another shape, and {counts['flat']:,} show no course."
        )
        half = (self.alignment.pair.options.loop or np.inf) / 2
        opposed = (self.table["lower"] <= -half) | (self.table["upper"] >= half)
        for way in ("early", "late"):
            if len(genes := self.table["gene"][(kind == way) & ~opposed]):
                sentence += f" Most clearly {way}: {listing(genes[:5])}."
        if len(genes := self.table["gene"][kind.isin(["early", "late"]) & opposed]):
            sentence += f" About half a cycle off, so either early or late: {listing(genes, 5)}."
        return [sentence]

    def summary(self) -> dict[str, Any]:
        """How many genes each class has."""
        return {"classes": {name: int((self.table["class"] == name).sum()) for name in CLASSES}}


def gene_lags(alignment: Alignment, *, jobs: int = -1) -> GeneLags:
    """Find the genes that run early or late in b, beyond what the common map says.

    A gene's two courses are fitted as one smooth curve, at each lag, whatever their levels and
    amplitudes. Its own scatter and its replicates give the noise.

    Parameters
    ----------
    alignment
        The result of `align` for two series.
    jobs
        How many threads; -1 is one per core.

    Returns
    -------
    GeneLags

    Examples
    --------
    >>> a, b = (genedial.simulate(shift=h, study=f"s{h}", rng=h).to_dataset() for h in (0, 2))
    >>> found = genedial.align(a, b, by="study", ends="cyclic")
    >>> genedial.align.gene_lags(found).to_frame().loc["Dbp", "class"]
    'in step'
    """
    pair = on_common_time(alignment)
    if pair is None:
        return GeneLags(pd.DataFrame(columns=_COLUMNS), alignment)
    step, lags = _lags(pair)
    blocks = np.array_split(np.arange(len(pair.weights)), 1 + len(pair.weights) // _GENES_AT_ONCE)
    task = partial(_evidence, pair, step, lags, _noise(pair, step, lags))
    parts = parallel.run(task, blocks, jobs=jobs, label="Lags")
    kinds, profiles = (np.concatenate(each) for each in zip(*parts, strict=True))
    chances = _chances(kinds)
    flat, same, other = chances[:, 0], chances[:, 1:3].sum(axis=1), chances[:, 3:].sum(axis=1)
    # Where most genes have a course, one that shows none must not be lent theirs.
    timed = (same > flat) & (other < _SURE) & (kinds[:, 1:].max(axis=1) > 1)
    found = np.full((4, len(timed)), np.nan)
    if timed.any():
        found[:, timed] = _estimates(pair, profiles[timed], lags)
    lag, lower, upper, p = found
    q = q_values(np.minimum(p / _side_weights(lag, p), 1))
    kind = np.select(
        [q <= LEVEL, timed, other >= _SURE],
        [np.where(lag > 0, "late", "early"), "in step", "another shape"],
        "flat",
    )
    columns = pair.a.genes, lag, lower, upper, q, kind
    table = pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))
    order = np.lexsort([-kinds.max(axis=1), flat > 0.5, p])
    notes = []
    if (q <= LEVEL).any() and not (len(pair.a.replicates.row) or len(pair.b.replicates.row)):
        notes.append("With no replicates, a gene's lag may be that of a few odd samples.")
    if lacking := len(alignment.pair.weights) - len(table):
        notes.append(f"{lacking:,} genes lack over a fifth of their times, and get no lag.")
    return GeneLags(table.iloc[order].reset_index(drop=True), alignment, tuple(notes))


def on_common_time(alignment: Alignment) -> Pair | None:
    """The matched parts of the pair, with a's samples at their times in b; None if too short."""
    pair, timing = alignment.pair, alignment.map
    pair = pair.with_genes(np.flatnonzero(pair.measured >= _LEAST_MEASURED)).filled()
    a, b = pair.a, pair.b
    in_b = np.ones(len(b), bool)
    for name, start, end in timing.gaps:
        in_b &= (name != b.name) | (b.time < start) | (b.time > end)
    in_a = ~np.isnan(timing.time_b)
    if in_a.sum() < _FEWEST_TIMES or not len(pair.weights):
        return None
    if not pair.options.loop:
        in_b &= np.abs(b.time - np.clip(b.time, *timing.time_b[in_a][[0, -1]])) <= b.step
    a, b = replace(a, time=timing.time_b).take(in_a), b.take(in_b)
    return replace(pair, a=a, b=b).thinned(_MOST_TIMES) if len(b) >= _FEWEST_TIMES else None


def _lags(pair: Pair) -> tuple[float, np.ndarray]:
    """The coarser series' step, and the lags to try, with 0 in the middle."""
    span = pair.options.loop or np.ptp(pair.b.time)
    steps = min(len(pair.a), len(pair.b)) - (not pair.options.loop)
    return span / steps, np.linspace(-span / 2, span / 2, 2 * (_PER_STEP * steps // 2) + 1)


def _noise(pair: Pair, step: float, lags: np.ndarray) -> np.ndarray:
    """The samples' covariance, on the genes that a first, coarse search finds in step or flat."""
    genes = np.arange(0, len(pair.weights), 1 + len(pair.weights) // _GENES_AT_ONCE)
    kinds, _ = _evidence(pair, step, lags[len(lags) // 2 % _PER_STEP :: _PER_STEP], None, genes)
    pair = pair.with_genes(genes[_chances(kinds)[:, :2].sum(axis=1) > 0.5])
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


def _estimates(pair: Pair, profiles: np.ndarray, lags: np.ndarray) -> list[np.ndarray]:
    """Each gene's likeliest lag, its 95% interval, and the p-value of no lag."""
    shares = _chances(np.logaddexp(*_none_or_any(profiles))).mean(axis=0)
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
    if not both.freedom and (p > _CLEAR).any():
        # With no replicates, only the other genes can show noise that looks like a lag.
        excess = chdtri(1, np.median(p[p > _CLEAR])) / chdtri(1, (1 + _CLEAR) / 2)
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


def _side_weights(lag: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Weights with a mean of 1 over early and late, by how the other clear genes divide."""
    late, clear = (lag > 0).astype(int), p <= _CLEAR
    counts = np.bincount(late[clear], minlength=2)
    return 2 * (counts[late] - clear + 2) / (counts.sum() - clear + 4)


def _chances(logs: np.ndarray) -> np.ndarray:
    """Genes × kinds: the chance of each kind, with the kinds' shares learned from all genes."""
    odds, shares = np.exp(logs - logs.max(axis=1, keepdims=True)), np.ones(logs.shape[1])
    for _ in range(50):
        shares = shares * (odds.T @ (1 / (odds @ shares))) + 1
    return odds * shares / (odds @ shares)[:, None]
