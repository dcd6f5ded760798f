"""Two conditions against each other, with one value for each donor."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.cells.labels import codes, members
from genedial.cells.phases import LEVEL
from genedial.cells.populations import VAGUE_SPREAD, Pools
from genedial.data.columns import find_column
from genedial.errors import InputError, listing


def compare(pools: Pools, column: str) -> pd.DataFrame:
    """See ``CellPhases.compare``."""
    try:
        column = find_column(pools.labels, column)
    except InputError:
        raise InputError(
            f"The cells were not grouped by {column!r}. If the sheet has it, name it in `by=` too."
        ) from None
    level = pools.labels[column]
    if len(levels := level.dropna().unique()) != 2:
        raise InputError(f"A comparison needs two values of {column}; it has {listing(levels)}.")
    within = [name for name in pools.kind if name != column]
    rows = []
    for own in members(codes(pools.labels, within)).values():
        first, second = (_donors(pools, own[level.to_numpy()[own] == one]) for one in levels)
        about = {**pools.labels[within].iloc[own[0]], "first": levels[0], "second": levels[1]}
        for measure in ("shift", "spread", "amplitude"):
            a, b = first[measure].dropna(), second[measure].dropna()
            if measure == "shift":
                a, b = _unwrapped(a, b, pools.period)
            rows.append({**about, "measure": measure, **_test(a, b)})
    return pd.DataFrame(rows)


def _donors(pools: Pools, own: np.ndarray) -> pd.DataFrame:
    """Each donor's mean over its pools. Where their hours are known, a phase counts from them."""
    own = own[pools.donor[own] >= 0]
    phase, _, spread, lower, upper, amplitude, *_ = pools.fits[own].T
    time = pools.labels["time"].to_numpy(float)[own] if "time" in pools.labels else 0
    columns = {
        "shift": np.exp(2j * np.pi * (time / pools.period - phase)),
        "spread": np.where(upper - lower <= VAGUE_SPREAD, spread * pools.period, np.nan),
        "amplitude": amplitude,
    }
    return pd.DataFrame(columns).groupby(pools.donor[own]).mean()


def _unwrapped(a: pd.Series, b: pd.Series, period: float) -> list[pd.Series]:
    """Unit vectors as hours, each group about its own mean, and the second within half a day."""
    centres = [np.angle(group.sum()) * period / (2 * np.pi) for group in (a, b)]
    starts = [0, circular.difference(centres[1], centres[0], period)]
    hours = [np.angle(group * np.conj(group.sum())) * period / (2 * np.pi) for group in (a, b)]
    return [pd.Series(s + h, g.index) for s, h, g in zip(starts, hours, (a, b), strict=True)]


def _test(a: pd.Series, b: pd.Series) -> dict[str, float]:
    """Student's test of b − a: paired if the donors are the same, and otherwise Welch's."""
    from scipy import stats

    paired = a.index.intersection(b.index)
    if len(paired) > 1:
        a, b = a[paired], b[paired]
    found = {"donors_first": len(a), "donors_second": len(b), "difference": b.mean() - a.mean()}
    if min(len(a), len(b)) < 2:
        return found | dict.fromkeys(("lower", "upper", "p_value"), np.nan)
    test = stats.ttest_rel(b, a) if len(paired) > 1 else stats.ttest_ind(b, a, equal_var=False)
    lower, upper = test.confidence_interval(LEVEL)
    return found | {"lower": lower, "upper": upper, "p_value": test.pvalue}
