import itertools

import numpy as np
import pytest
from scipy.signal import lfilter

from genedial.align import find_delays
from genedial.errors import InputError

T = np.arange(0, 48, 2.0)


def courses(seed, genes, memory, times=24):
    noise = np.random.default_rng(seed).normal(size=(times + 20, genes))
    return lfilter([1], [1, -memory], noise, axis=0)[20:]


def test_distances_agree_with_brute_force(dataset):
    x = courses(0, 300, 0.8, 8)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    table = find_delays(dataset(a=(T[:8], x)), max_delay=6, leaders=["g0", "g7"], top=30).table
    assert len(table) == 30 and set(table["leader"]) <= {"g0", "g7"}
    for row in table.itertuples():
        lead, follow = z[:, int(row.leader[1:])], z[:, int(row.follower[1:])]
        best = min(
            ((lead[:5] - follow[np.arange(5) + lags]) ** 2).sum() + 0.5 * abs(np.diff(lags)).sum()
            for lags in itertools.product([1, 2, 3], repeat=5)
            if abs(np.diff(lags)).max() <= 1
        )
        assert row.distance**2 == pytest.approx(best / 5, abs=2e-4)


@pytest.mark.parametrize("memory", [0, 0.7, 1])
def test_p_values_are_calibrated_and_nothing_is_discovered(dataset, memory):
    found = [find_delays(dataset(a=(T, courses(s, 150, memory))), top=10**4) for s in range(3)]
    share = np.mean([(each.table["p_value"] <= 0.05).sum() / each.pairs for each in found])
    assert share == pytest.approx(0.05, abs=0.01)
    assert sum(each.discoveries for each in found) <= 1


def test_planted_delays_are_found_and_co_expression_is_not(dataset):
    x = courses(0, 300, 0.5, 27)
    x[3:, 10:20] = x[:-3, :10] + 0.15 * x[3:, 10:20]
    x[:, 30:40] = x[:, 20:30] + 0.15 * x[:, 30:40]
    x[10, 0] = np.nan
    found = find_delays(dataset(a=(T, x[3:])))
    hits = found.table.query("q_value <= 0.05")
    true = hits[
        [int(f[1:]) - int(g[1:]) == 10 for g, f in zip(hits.leader, hits.follower, strict=True)]
    ]
    assert len(true) >= 8 and len(hits) - len(true) <= 1 and (true["delay"] == 6).all()
    assert found.discoveries == len(hits)


def test_bad_input(dataset):
    x = courses(0, 10, 0.5)
    with pytest.raises(InputError, match="needs 8 times"):
        find_delays(dataset(a=(T[:5], x[:5])))
    with pytest.raises(InputError, match="longest delay"):
        find_delays(dataset(a=(T, x)), max_delay=0.5)
    with pytest.raises(InputError, match="one series"):
        find_delays(dataset(a=(T, x), b=(T, x)))
