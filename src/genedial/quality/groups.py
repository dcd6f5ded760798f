"""Samples that belong to another group than their label says."""

import numpy as np

from genedial.quality.expressed import median, thinned
from genedial.quality.labels import Labels, sizes
from genedial.quality.libraries import Findings
from genedial.quality.mislabels import Witnesses, mislabelled
from genedial.stats.groups import sums_by

_SMALLEST = 3  # samples in a group
_FEW_GROUPS = 8
_MOST_PAIRS = 20
_MOST_MIXED = 0.5  # with more samples nearer another group than their own, none stands out
_GENES = 500
_MOST_RIVALS = 256  # groups compared with each other, so that the work grows only as a study does


def wrong_groups(
    witnesses: Witnesses, rows: np.ndarray, labels: Labels, *, alike: bool = False
) -> Findings:
    """The samples that lie among another group, where the rest of both groups lie apart.

    Groups that are ``alike``, as subjects are, get a quicker look, at fewer pairs.
    """
    rows = rows[(labels.words[rows] != "").all(axis=1) & (sizes(labels.codes[rows]) >= _SMALLEST)]
    codes, group = np.unique(labels.codes[rows], return_inverse=True)
    found = Findings()
    if len(codes) < 2:
        return found
    for first, second in _pairs(witnesses.values[rows], group, alike or len(codes) > _FEW_GROUPS):
        both = rows[((group == first) | (group == second)) & ~np.isin(rows, list(found))]
        side = (labels.codes[both] == codes[second]).astype(int)
        wrong = mislabelled(witnesses, both, 1.0 * side[:, None], 0 * side)[1]
        if len(np.unique(side[wrong])) == 1:
            # A treated series may start as its controls do. With no replicate to confirm that,
            # only a sample that crossed the other way shows a slip.
            time = labels.data.time[both]
            start = (time == np.fmin.reduce(time)) & (side == side[wrong][0])
            wrong &= ~start | (start.sum() > 1)
        for row in np.flatnonzero(wrong):
            own, other = labels.contrast(both[row], both[side != side[row]][0])
            found[both[row]] = "wrong group", f"is labelled {own} but looks like {other}"
    return found


def _pairs(values: np.ndarray, own: np.ndarray, only_near: bool) -> list[tuple[int, int]]:
    """The pairs of groups between which a sample may have strayed, the likeliest first."""
    sizes = np.bincount(own)
    if len(sizes) == 2:
        return [(0, 1)]
    values = thinned(values, _GENES)
    means = (sums_by(values, own) / sizes[:, None]).astype(np.float32)
    spread = np.abs(values - means[own]).mean(axis=0)
    spread += median(spread) / 2 + 1e-6
    values, means = values / spread, means / spread

    rival, closeness = np.empty(len(own), int), np.empty(len(own))
    for first in range(0, len(sizes), _MOST_RIVALS):
        rows = np.flatnonzero((own >= first) & (own < first + _MOST_RIVALS))
        some, others = values[rows], means[first : first + _MOST_RIVALS]
        at_own = np.arange(len(rows)), own[rows] - first
        distance = (some**2).sum(axis=1)[:, None] - 2 * some @ others.T + (others**2).sum(axis=1)
        to_own = distance[at_own] * (sizes / (sizes - 1))[own[rows]] ** 2  # left out of it
        distance[at_own] = np.inf
        rival[rows] = first + distance.argmin(axis=1)
        closeness[rows] = distance.min(axis=1) / (to_own + 1e-9)
    if only_near and (closeness < 1).mean() > _MOST_MIXED:
        return []
    # Groups that differ in a few genes only are worth a look whenever there is time for it.
    asked = np.argsort(closeness)[: (closeness < 1).sum() if only_near else None]
    pairs = np.sort(np.column_stack([own, rival])[asked], axis=1)
    return list(dict.fromkeys(map(tuple, pairs.tolist())))[:_MOST_PAIRS]
