"""Samples that belong to another group than their label says."""

from dataclasses import replace

import numpy as np

from genedial.quality.expressed import Passed, thinned
from genedial.quality.labels import Labels
from genedial.quality.mislabels import FEWEST_GENES, mislabelled
from genedial.quality.result import Findings
from genedial.stats.groups import sums_by

_SMALLEST = 3  # samples in a group
_FEW_GROUPS = 8
_MOST_PAIRS = 20
_MOST_MIXED = 0.5  # with more samples nearer another group than their own, none stands out
_GENES = 1500


def wrong_groups(passed: Passed, labels: Labels, *, alike: bool = False) -> Findings:
    """The samples that lie among another group, where the rest of both groups lie apart.

    Groups that are ``alike``, as subjects are, get a quicker look, at fewer genes and pairs.
    """
    sizes = np.bincount(labels.codes[passed.rows], minlength=labels.codes.max() + 1)
    usable = (labels.complete & (sizes[labels.codes] >= _SMALLEST))[passed.rows]
    codes, group = np.unique(labels.codes[passed.rows[usable]], return_inverse=True)
    if len(codes) < 2 or passed.values.shape[1] < FEWEST_GENES:
        return {}
    passed, found = passed.take(usable), Findings()
    if alike:
        passed = replace(passed, values=thinned(passed.values, _GENES))
    for pair in _pairs(passed.values, group, alike or len(codes) > _FEW_GROUPS):
        both = passed.take(np.isin(group, pair))
        side = (group[np.isin(group, pair)] == pair[1]).astype(int)
        for row in np.flatnonzero(_crossed(both, side)):
            own, other = labels.contrast(both.rows[row], both.rows[side != side[row]][0])
            finding = "wrong group", f"is labelled {own} but looks like {other}"
            found.setdefault(both.rows[row], finding)
    return found


def _crossed(both: Passed, side: np.ndarray) -> np.ndarray:
    """Which samples of two groups lie with the other."""
    other = 1.0 - side[:, None]

    def best_label(place: np.ndarray) -> np.ndarray:
        return np.where(np.abs(place - other) < 0.4, other, np.nan)

    wrong = mislabelled(both, 1 - other, best_label, block=np.zeros_like(side), kind=side)[1]
    if len(np.unique(side[wrong])) == 1:
        # A treated series may start as its controls do. With no replicate to confirm that, only
        # a sample that crossed the other way shows a slip.
        time = both.sheet["time"].to_numpy(float)
        start = (time == np.fmin.reduce(time)) & (side == side[wrong][0])
        wrong &= ~start | (start.sum() > 1)
    return wrong


def _pairs(values: np.ndarray, own: np.ndarray, only_near: bool) -> list[tuple[int, int]]:
    """The pairs of groups between which a sample may have strayed, the likeliest first."""
    sizes = np.bincount(own)
    if len(sizes) == 2:
        return [(0, 1)]
    values = thinned(values, _GENES)
    means = (sums_by(values, own) / sizes[:, None]).astype(np.float32)
    spread = np.abs(values - means[own]).mean(axis=0)
    spread += np.median(spread) / 2 + 1e-6
    values, means = values / spread, means / spread

    distance = (values**2).sum(axis=1)[:, None] - 2 * values @ means.T + (means**2).sum(axis=1)
    to_own = distance[np.arange(len(own)), own] * (sizes / (sizes - 1))[own] ** 2  # left out of it
    distance[np.arange(len(own)), own] = np.inf
    rival, closeness = distance.argmin(axis=1), distance.min(axis=1) / (to_own + 1e-9)
    if only_near and (closeness < 1).mean() > _MOST_MIXED:
        return []
    # Groups that differ in a few genes only are worth a look whenever there is time for it.
    asked = np.argsort(closeness)[: (closeness < 1).sum() if only_near else None]
    pairs = np.sort(np.column_stack([own, rival])[asked], axis=1)
    return list(dict.fromkeys(map(tuple, pairs.tolist())))[:_MOST_PAIRS]
