"""The figures of Aach and Church (2001), on Spellman's yeast."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import ttest_ind

from genedial.align import (
    align,
    compare_with_ward,
    match_probabilities,
    significance,
    stability,
    warp,
)

path_of = partial(align, series=["alpha", "cdc15"], resamples=0)


@pytest.fixture(scope="module")
def pgt33(study):
    pair = path_of(study("yeast-spellman"), complete=True, variance_filter=0.33).pair
    return pair.a.genes[np.argsort(-np.vstack([pair.a.values, pair.b.values]).var(axis=0))]


def test_gene_sets(study, pgt50, pgt33):
    found = path_of(study("yeast-spellman"), complete=True, variance_filter=0.5)
    assert set(found.pair.a.genes) == set(pgt50) and len(pgt50) == 990
    assert len(pgt33) == 1549


def test_simple(yeast):
    found = path_of(yeast)
    assert (found.score, len(found.path)) == (pytest.approx(3850.62, abs=0.01), 33)
    assert path_of(yeast, midpoints=True).score == pytest.approx(3400.3, abs=0.05)


def test_interpolative(yeast):
    free = path_of(yeast, method="interpolative", order_errors=True)
    assert (len(free.path), free.path.time[0]) == (41, pytest.approx(8.303, abs=0.001))
    assert free.score == pytest.approx(3511.47, rel=0.001)
    assert path_of(yeast, method="interpolative").score == pytest.approx(3512.49, rel=0.003)


@pytest.mark.parametrize("method", ["simple", "interpolative"])
def test_more_and_stronger_genes_give_a_steadier_path(study, pgt50, pgt33, method):
    sets = [pgt50, pgt33[-990:], pgt50[::2], pgt50[1::2]]
    found = [path_of(study("yeast-spellman").select(genes), method=method) for genes in sets]
    best, *others = areas = [stability(each, jobs=1).areas for each in found]
    assert all(ttest_ind(best, other, alternative="less").pvalue < 0.0005 for other in others)
    if method == "simple":
        assert np.mean(areas, axis=1) == pytest.approx([7.22, 9.42, 9.83, 12.71], abs=0.6)
        assert best.std() == pytest.approx(3.21, abs=0.4)


def test_nulls(yeast):
    tests = significance(path_of(yeast), jobs=1)
    assert 100 * tests.p_shuffle == pytest.approx(25.5, abs=5)
    assert tests.summary()["permuted_mean"] == pytest.approx(4240, abs=3)
    assert tests.summary()["permuted_sd"] == pytest.approx(14, abs=2)
    assert tests.p_genes < 0.005


def test_the_simulated_arrest_is_found(yeast):
    pair, rng = path_of(yeast).pair, np.random.default_rng(0)
    a = pair.a.values
    nearest = np.take_along_axis(a, np.abs(a - a[7]).argsort(axis=0)[:5], axis=0)
    for _ in range(100):
        copies = rng.normal(a[7], nearest.std(axis=0, ddof=1), (4, a.shape[1]))
        arrested, t = np.insert(a, 8, copies, axis=0), 7.0 * np.arange(22)
        found = warp(arrested, pair.b.values, t, pair.b.time, method="interpolative")
        assert np.ptp(found.time_b[(found.time_a >= 49) & (found.time_a <= 77)]) < 2  # minutes


@pytest.mark.parametrize(("name", "period"), [("alpha", 67.5), ("cdc15", 119)])
def test_the_halves_of_two_cycles_match(yeast, name, period):
    timing = align(yeast, series=name, halves=True).map
    assert timing.stretch.lower < 1 < timing.stretch.upper
    assert timing.stretch.value == pytest.approx(1, abs=0.25)
    assert np.nanmean(timing.time_b - timing.time_a) == pytest.approx(period, rel=0.15)


def test_the_halves_of_one_cycle_do_not(yeast):
    assert align(yeast, series="elu", halves=True).sentence.startswith("No timing")


def test_the_stretch_is_the_ratio_of_the_periods(yeast):
    stretch = align(yeast, series=["alpha", "cdc15"]).map.stretch
    assert 1.4 < stretch.lower < 119 / 67.5 < stretch.upper < 2.2


def test_probable_matches_stay_in_the_cycle_of_the_path(yeast):
    found = path_of(yeast)
    chances, path = match_probabilities(found), found.to_frame().groupby("time_a")["time_b"].mean()
    expected = chances.probability @ chances.time_b / chances.probability.sum(axis=1)
    assert expected == pytest.approx(path.to_numpy(), abs=119 / 4)  # of a cycle


def test_ward_clustering_blurs_the_matches(yeast):
    from scipy.cluster.hierarchy import linkage

    found = path_of(yeast)
    ward = compare_with_ward(found, cycle=119)
    both = np.vstack([found.pair.a.values, found.pair.b.values])
    assert ward.linkage == pytest.approx(linkage(both, "ward"))
    counts = ward.summary()["ward"]
    assert 0 < counts["same"] < 10 and counts["a cycle away"] > 0 and sum(counts.values()) == 18
