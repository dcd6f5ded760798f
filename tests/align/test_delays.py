import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import multivariate_normal, norm, zscore

from genedial.align import find_delays
from genedial.align.delays.evidence import hypotheses
from genedial.errors import InputError

T = np.arange(0, 48, 2.0)


def courses(seed, genes, memory, times=24):
    noise = np.random.default_rng(seed).normal(size=(times + 20, genes))
    return lfilter([1], [1, -memory], noise, axis=0)[20:]


def test_the_evidence_is_a_ratio_of_gaussian_densities():
    z = zscore(courses(0, 50, 0.8, 12))
    for each in hypotheses(z, 3):
        ours = each.factor(z[:, :1], leads=True).T @ each.factor(z[:, 1:2], leads=False)
        shapes = [
            each.shapes @ zscore(z[rows, k]) for k, rows in enumerate((each.early, each.late))
        ]
        linked = np.eye(2 * len(shapes[0])) + np.kron([[0, 1], [1, 0]], np.diag(each.correlations))
        both = np.concatenate(shapes)
        ratio = multivariate_normal(cov=linked).logpdf(both) - norm.logpdf(both).sum()
        assert ours.item() == pytest.approx(ratio + each.log_odds, abs=1e-3)


def test_the_best_pairs_do_not_depend_on_how_many_are_listed(dataset):
    data = dataset(a=(T[:8], courses(0, 600, 0.8, 8)))
    few, all_ = (find_delays(data, leaders=["g0", "g7"], top=top) for top in (5, 10**4))
    assert few.table.equals(all_.table[:5]) and len(all_.table) == all_.pairs == 2 * 599
    assert set(all_.table["leader"]) == {"g0", "g7"}


def test_a_delay_may_drift(dataset):
    x = courses(0, 300, 0.5, 30)
    x[6:, 10:20] = x[np.arange(6, 30) - np.repeat([2, 3, 4], 8), :10] + 0.2 * x[6:, 10:20]
    best = find_delays(dataset(a=(T, x[6:])), top=10).table
    assert (best["follower"].str[1:].astype(int) - best["leader"].str[1:].astype(int) == 10).all()


@pytest.mark.parametrize("memory", [0, 0.7, 1])
def test_p_values_are_calibrated_and_nothing_is_discovered(dataset, memory):
    found = [find_delays(dataset(a=(T, courses(s, 150, memory))), top=10**4) for s in range(3)]
    share = np.mean([(each.table["p_value"] <= 0.05).sum() / each.pairs for each in found])
    assert share == pytest.approx(0.05, abs=0.01)
    assert sum(each.discoveries > 0 for each in found) <= 1


def test_at_most_one_null_search_in_twenty_discovers_anything(dataset):
    """With no true pair, that share is the false-discovery rate."""
    sets = (dataset(a=(T[:16], courses(s, 60, (0, 0.7, 1)[s % 3], 16))) for s in range(60))
    assert sum(find_delays(data, top=1, jobs=1).discoveries > 0 for data in sets) <= 3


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


def test_two_contaminated_samples_are_no_delay(dataset):
    x = courses(0, 200, 0.5)
    x[8, :3] += 20
    x[11, 3:6] += 20
    found = find_delays(dataset(a=(T, x)))
    assert not found.discoveries and "Spikes" in " ".join(found.notes)


def test_bad_input(dataset):
    x = courses(0, 10, 0.5)
    with pytest.raises(InputError, match="needs 8 times"):
        find_delays(dataset(a=(T[:5], x[:5])))
    with pytest.raises(InputError, match="longest delay"):
        find_delays(dataset(a=(T, x)), max_delay=0.5)
    with pytest.raises(InputError, match="one series"):
        find_delays(dataset(a=(T, x), b=(T, x)))
