"""Superpositions: groups of genes that run on a different warp from the rest."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.courses.pair import Pair
from genedial.align.courses.selection import Groups, positions
from genedial.align.options import LEVEL, THREADED_FROM, enough
from genedial.align.pairwise import Alignment
from genedial.align.timing.paths import Paths
from genedial.errors import InputError, listing
from genedial.parallel import Rng
from genedial.result import Result
from genedial.stats.fdr import q_values
from genedial.stats.resampling import p_value, resample

_FEWEST_GENES = 5
_MOST_TIMES = 24
_LEAST_LAG = 0.25  # of a sampling step
_COLUMNS = ["group", "size", "lag", "statistic", "p_value", "q_value", "status", "genes"]


@dataclass(frozen=True, eq=False, repr=False)
class Superpositions(Result):
    """Each group's test, and its own map from time in a to time in b (times × groups).

    ``lag`` is how much later a group runs in b than the other genes.
    The ``superposed`` groups have q ≤ 0.05 and a lag of a quarter of a sampling step or more.
    """

    figure = "alignment_analyses:group_maps"

    table: pd.DataFrame
    maps: pd.DataFrame
    superposed: tuple[str, ...]
    sentence: str
    alignment: Alignment
    notes: tuple[str, ...] = ()

    def describe(self) -> list[str]:
        return [self.sentence]

    def summary(self) -> dict[str, Any]:
        """The groups on a warp of their own."""
        return {"superposed": list(self.superposed)}


def superpositions(
    alignment: Alignment,
    groups: Groups | None = None,
    *,
    clusters: int = 8,
    resamples: int = 1000,
    rng: Rng = 0,
    jobs: int = -1,
) -> Superpositions:
    """Test whether groups of genes keep another time from the rest, against random groups.

    Parameters
    ----------
    groups
        Genes by group. By default, ``clusters`` groups of genes with like courses.
    alignment
        The result of `align` for two series.
    clusters, resamples
        How many default groups are made, and how many random ones each is set against.
    rng, jobs
        The seed, and how many threads; -1 is one per core.

    Returns
    -------
    Superpositions

    References
    ----------
    Proposed by Aach and Church (2001), Bioinformatics 17:495.

    Examples
    --------
    >>> a, b = (genedial.simulate(study=name).to_dataset() for name in "ab")
    >>> found = genedial.align(a, b, by="study", ends="cyclic")
    >>> genedial.align.superpositions(found).superposed
    ()
    """
    if (~np.isnan(alignment.map.time_b)).sum() < 3:
        why = "Superpositions were not sought: there is no common warp to depart from."
        return Superpositions(pd.DataFrame(columns=_COLUMNS), pd.DataFrame(), (), why, alignment)
    pair, timing = alignment.pair.filled().thinned(_MOST_TIMES), alignment.map.to_frame().dropna()
    t = pair.a.time[pd.Series(pair.a.time).between(*timing["time_a"].iloc[[0, -1]])]
    if pair.options.ends != "cyclic" and len(t) > 5:
        t = t[1:-1]  # the map is least true at its ends, and its errors differ between groups
    common = pd.Series(np.interp(t, timing["time_a"], timing["time_b"]), t)
    a, b = pair.a.at(t), pair.b_at(common.to_numpy())
    named = {str(name): positions(genes, pair.a.genes) for name, genes in (groups or {}).items()}
    members = _clustered(a, b, clusters, rng) if groups is None else named
    if not any(map(len, members.values())):
        raise InputError("No gene of the groups is among those aligned.")
    tested = {name: m for name, m in members.items() if _FEWEST_GENES <= len(m) <= a.shape[1] / 2}
    maps = pd.DataFrame({name: _own_map(pair, m, common) for name, m in tested.items()}, t)

    def against(rest: np.ndarray, timing: pd.Series) -> pd.DataFrame:
        table = _tests(_evidence(a, b, rest), tested, resamples, rng, jobs).reindex(list(members))
        lag = maps.sub(timing, axis=0).median().reindex(table.index)
        # Genes that are regulated together share their noise, so a small p-value is not enough.
        apart = (table["q_value"] <= LEVEL) & (lag.abs() >= _LEAST_LAG * pair.b.step)
        return table.assign(lag=lag, apart=apart)

    rest = np.ones(a.shape[1], bool)
    table = against(rest, common)
    if table["apart"].any():  # the clearest group pulls the common warp its way: measure without it
        rest[tested[table["statistic"][table["apart"]].idxmax()]] = False
        table = against(rest, pd.Series(_own_map(pair, np.flatnonzero(rest), common), t))
    table["size"] = [len(genes) for genes in members.values()]
    untested = f"needs from {_FEWEST_GENES} genes to half of all"
    table["status"] = np.where(table["p_value"].isna(), untested, "ok")
    table["genes"] = [",".join(pair.a.genes[genes]) for genes in members.values()]
    unit, lags = f" {pair.options.time_unit}".rstrip(), table["lag"][table["apart"]]
    note = f"A warp of its own was found for {len(lags)} of {len(tested)} groups tested"
    found = listing(f"{name} (lag {lag:+.3g}{unit})" for name, lag in lags.items())
    table = table.sort_values("p_value", kind="stable").reset_index(names="group")[_COLUMNS]
    sentence = f"{note}: {found}." if found else f"{note}."
    return Superpositions(table, maps, tuple(lags.index), sentence, alignment)


def _tests(evidence: np.ndarray, groups: dict, resamples: int, rng: Rng, jobs: int) -> pd.DataFrame:
    if not (sizes := [len(genes) for genes in groups.values()]):
        return pd.DataFrame(columns=["statistic", "p_value", "q_value"], dtype=float)

    both, last = np.hstack([evidence, evidence**2]), np.array(sizes) - 1

    def random_groups(generator: np.random.Generator, count: int) -> np.ndarray:
        drawn = (generator.choice(len(both), max(sizes), False) for _ in range(count))
        return _statistics(np.array([both.take(genes, 0).cumsum(axis=0)[last] for genes in drawn]))

    observed = _statistics(np.array([both[genes].sum(axis=0) for genes in groups.values()]))
    jobs = jobs if len(evidence) >= THREADED_FROM else 1
    p = p_value(observed, resample(random_groups, enough(resamples), rng=rng, jobs=jobs))
    return pd.DataFrame({"statistic": observed, "p_value": p, "q_value": q_values(p)}, list(groups))


def _clustered(a: np.ndarray, b: np.ndarray, count: int, rng: Rng) -> dict[str, np.ndarray]:
    """Clusters of the two series' sum, which tells nothing of their difference."""
    from scipy.cluster.vq import kmeans, vq

    if count < 2:
        raise InputError(f"The genes must be split into two clusters or more, not {count}.")
    count = max(min(count, a.shape[1] // _FEWEST_GENES), 1)
    shapes = (a + b - (a + b).mean(axis=0)).T
    shapes *= np.sqrt(len(a)) / (np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-12)
    centres, _ = kmeans(shapes, count, iter=1, thresh=1e-4, seed=np.random.default_rng(rng))
    labels, _ = vq(shapes, centres)
    return {f"cluster {k + 1}": np.flatnonzero(labels == k) for k in np.unique(labels)}


def _evidence(a: np.ndarray, b: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Per gene: its lag behind the ``rest``, that lag's trend, and how far it runs backwards."""
    # If b lags by a small share of a step, `lag` is about that share of `information`. Both
    # multiply one series by the other, so neither's noise biases them, as it would a distance.
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    lag, information = a[:-1] * b[1:] - a[1:] * b[:-1], np.diff(a, axis=0) * np.diff(b, axis=0)
    weight = rest.astype(float)
    for _ in range(4):  # outlying genes lose their weight, so a large group cannot drag the rest
        common = (lag @ weight) / np.maximum(information @ weight, 1e-300)
        own = lag - np.clip(common, -2, 2)[:, None] * information
        size = (own**2).sum(axis=0)
        weight = rest / (1 + (size / max(2 * np.median(size), 1e-300)) ** 2)
    own[np.abs(own) <= 1e-9 * np.abs(information).max()] = 0  # rounding is no evidence
    trend = np.linspace(-1, 1, len(own)) @ own
    return np.column_stack([own.sum(axis=0), trend, -information.sum(axis=0)])


def _statistics(totals: np.ndarray) -> np.ndarray:
    """How well a group's evidence agrees, from its sums and then its sums of squares.

    Sums are scaled by their own spread, so that strong or co-expressed groups, whose paths
    wander more than those of random groups, are not favoured.
    """
    sums, squares = np.split(totals, 2, axis=-1)
    sums[..., -1] = np.maximum(sums[..., -1], 0)  # in antiphase there is no lag, only reversal
    return (sums**2 / np.maximum(squares, 1e-300)).sum(axis=-1)


def _own_map(pair: Pair, genes: np.ndarray, common: pd.Series) -> np.ndarray:
    path = pair.with_genes(genes).for_timing().warp()
    own = Paths.of([path], pair.options.loop).at(common.index.to_numpy())[0]
    if pair.options.ends == "cyclic":  # on the lap nearest to the common map
        own -= pair.options.period * np.round(np.median(own - common) / pair.options.period)
    return own
