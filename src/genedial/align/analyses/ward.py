"""The paper's rival to warping: match the times by clustering them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.align.pairwise import Alignment
from genedial.align.path.distances import squared_distances
from genedial.errors import InputError
from genedial.result import Result

_AGREEMENTS = ("same", "adjacent", "a cycle away", "different")


@dataclass(frozen=True, eq=False, repr=False)
class WardComparison(Result):
    """Each time of a, with its nearest time of b in Ward's tree and on the path.

    ``linkage`` is SciPy's, over the times of a and then those of b, which ``leaves`` names.
    """

    figure = "alignment_analyses:tree"

    table: pd.DataFrame
    linkage: np.ndarray
    leaves: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def describe(self) -> list[str]:
        near = f"{self.table['agreement'].isin(_AGREEMENTS[:2]).sum()} of {len(self.table)}"
        return [f"Ward clustering matches {near} times to the warp's match or its neighbour."]

    def summary(self) -> dict[str, Any]:
        """How many times agree in each way."""
        found = self.table["agreement"]
        return {"ward": {kind: int((found == kind).sum()) for kind in _AGREEMENTS}}


def compare_with_ward(alignment: Alignment, *, cycle: float | None = None) -> WardComparison:
    """Cluster the times of both series with Ward's method, and set its matches beside the warp's.

    Parameters
    ----------
    cycle
        The period of b, if it cycles, so that matches a cycle away can be told from wrong ones.
    alignment
        The result of `align` for two series.

    Returns
    -------
    WardComparison

    References
    ----------
    Aach and Church (2001), Bioinformatics 17:495, Figure 3.

    Examples
    --------
    >>> a, b = (genedial.simulate(study=name).to_dataset() for name in "ab")
    >>> found = genedial.align(a, b, by="study", ends="cyclic")
    >>> genedial.align.compare_with_ward(found).summary()["ward"]["same"]
    6
    """
    from scipy.cluster.hierarchy import cophenet, linkage
    from scipy.spatial.distance import squareform

    if cycle is not None and not cycle > 0:
        raise InputError(f"The cycle must be above 0, not {cycle:g}.")
    rules = replace(alignment.pair.options, method="simple", midpoints=False)
    pair = replace(alignment.pair.thinned(), options=rules)
    a, b, path = pair.a, pair.b, pair.warp()
    both = np.vstack([a.values, b.values])
    distances = np.sqrt(squared_distances(both, both, pair.weights))
    tree = linkage(squareform(distances, checks=False), "ward")
    heights = squareform(cophenet(tree))[: len(a), len(a) :]
    on_path = path.time_b % rules.loop if rules.loop else path.time_b
    columns, rows = np.abs(on_path[:, None] - b.time).argmin(axis=1), []
    for time, row in zip(a.time, heights, strict=True):
        clustered, warped = np.flatnonzero(row == row.min()), columns[path.time_a == time]
        rows.append((time, *_compare(b.time, clustered, warped, cycle)))
    table = pd.DataFrame(rows, columns=["time_a", "cluster_match", "warp_match", "agreement"])
    leaves = tuple(f"{series.name} {time:.4g}" for series in (a, b) for time in series.time)
    return WardComparison(table, tree, leaves)


def _compare(
    u: np.ndarray, clustered: np.ndarray, warped: np.ndarray, cycle: float | None
) -> tuple:
    """The closest of the tree's matches to any of the path's, and how close that is."""
    if not len(warped):
        return u[clustered[0]], np.nan, "different"
    steps = np.abs(clustered[:, None] - warped)
    i, j = np.unravel_index(steps.argmin(), steps.shape)
    agreement = _AGREEMENTS[steps[i, j]] if steps[i, j] < 2 else "different"
    if agreement == "different" and cycle:
        off = np.abs(np.abs(u[clustered][:, None] - u[warped]) - cycle)
        if off.min() <= 1.5 * np.median(np.diff(u)):
            (i, j), agreement = np.unravel_index(off.argmin(), off.shape), "a cycle away"
    return u[clustered[i]], u[warped[j]], agreement
