"""Rank tests of error between studies, conditions and methods.

Each subject gives one number to each group, its mean error, since its draws are not independent.
"""

from itertools import combinations

import numpy as np
import pandas as pd

COLUMNS = ["method", "between", "groups", "test", "p_value"]
_MOST_PAIRED_GROUPS = 8


def compare(rows: pd.DataFrame) -> pd.DataFrame:
    """Tests from a table of ``method subject loss``, with ``study`` and perhaps ``condition``."""
    found = [("all", "method", *test) for test in _tests(rows, "method")]
    for method, part in rows.groupby("method", sort=False):
        for column in part.columns.intersection(["study", "condition"]):
            found += [(method, column, *test) for test in _tests(part, column)]
    return pd.DataFrame(found, columns=COLUMNS)


def _tests(rows: pd.DataFrame, column: str) -> list[tuple[str, str, float]]:
    wide = rows.groupby(["subject", column], sort=False)["loss"].mean().unstack()
    wide = wide.loc[:, wide.count() >= 3]
    if wide.shape[1] < 2 or np.nanmax(wide) == np.nanmin(wide):
        return []

    from scipy import stats

    tests = []
    if wide.shape[1] > 2 and column != "method":
        p_value = stats.kruskal(*(wide[group].dropna() for group in wide)).pvalue
        tests.append(("all", "Kruskal–Wallis", p_value))
    for a, b in combinations(wide.columns, 2) if wide.shape[1] <= _MOST_PAIRED_GROUPS else ():
        change = (wide[a] - wide[b]).dropna()
        if 2 * len(change) > min(wide[a].count(), wide[b].count()):  # mostly the same subjects
            name = "Wilcoxon signed-rank"
            p_value = stats.wilcoxon(change).pvalue if change.any() else 1.0
        else:
            name = "Wilcoxon rank-sum"
            p_value = stats.mannwhitneyu(wide[a].dropna(), wide[b].dropna()).pvalue
        tests.append((f"{a} against {b}", name, p_value))
    return tests
