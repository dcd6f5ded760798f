from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genedial import circular
from genedial.rhythm import rhythms
from genedial.rhythm.fit import jtk, kendall


def kendall_s(values, reference):
    signs = np.sign(np.subtract.outer(values, values) * np.subtract.outer(reference, reference))
    return signs.sum() / 2


def all_scores(reference):
    """S for every ordering of distinct values."""
    orders = np.array(list(permutations(range(len(reference)))))
    signs = np.sign(np.subtract.outer(reference, reference))
    return (np.sign(orders[:, :, None] - orders[:, None]) * signs).sum(axis=(1, 2)) / 2


def powers_of(*series):
    """The null of series that are each given as the sizes of their tied groups."""
    totals, groups = np.array([[sum(sizes)] for sizes in series]), np.concatenate(series)[:, None]
    longest = totals.max()
    return (kendall.factorial_powers(totals, longest) - kendall.factorial_powers(groups, longest))[
        0
    ]


def tail(scores, powers):
    return kendall.upper_tail(scores, powers[None], np.zeros(len(scores), int))


def test_agrees_with_metacycle(study, shared):
    expected = pd.read_csv(shared / "expected/jtk-zhang-muscle.tsv", sep="\t", index_col=0)
    table = rhythms(study("mouse-muscle-zhang"), method="jtk").table.set_index("gene")
    table, clear = table.loc[expected.index], expected.adjusted_p < 0.01
    np.testing.assert_allclose(table.p_value, expected.adjusted_p, rtol=1e-5)
    assert circular.distance(table.peak[clear], expected.lag[clear] + 18).max() <= 1


@given(st.lists(st.lists(st.integers(1, 2), min_size=2, max_size=3), min_size=1, max_size=2))
def test_the_null_is_that_of_all_orderings(series):
    null = np.zeros(1)
    for sizes in series:
        null = np.add.outer(null, all_scores(np.repeat(np.arange(len(sizes)), sizes))).ravel()
    scores = np.unique(null[null >= 0])
    expected = [(null >= score).mean() for score in scores]
    np.testing.assert_allclose(tail(scores, powers_of(*series)), expected)


@pytest.mark.parametrize("series", [[[1] * 63], [[11] * 6], [[1] * 6] * 130, [[40, 2, 3, 30]]])
def test_the_saddlepoint_takes_over_smoothly(monkeypatch, series):
    powers = powers_of(*series)
    scores = np.arange(kendall.pairs(powers) - 2, 0, -2)
    exact = tail(scores, powers)
    monkeypatch.setattr(kendall, "MOST_EXACT_PAIRS", 0)
    close = exact > 1e-30
    np.testing.assert_allclose(tail(scores, powers)[close], exact[close], rtol=0.03)


@pytest.mark.parametrize("few_comparisons", [0, 1e9], ids=["by sorting", "by pairs"])
def test_matches_enumeration_with_replicates_uneven_times_and_gaps(
    timed, rng, wave, monkeypatch, few_comparisons
):
    monkeypatch.setattr(jtk, "_FEW_COMPARISONS", few_comparisons)
    time = np.array([0, 0, 3.7, 9.1, 9.1, 14.2, 19.9])
    values = wave(time, [2, 8, 15], 3) + rng.normal(0, 0.3, (7, 3))
    values[1, 1] = values[5, 2] = np.nan
    table = rhythms(timed(values, time=time), method="jtk").table
    for gene, found in enumerate(table.p_value):
        seen, tails = ~np.isnan(values[:, gene]), []
        for reference in wave(time[seen], (np.arange(5) + 0.5) * 2.4).T:
            score = kendall_s(values[seen, gene], reference)
            tails.append(np.mean(abs(all_scores(reference)) >= abs(score)))
        assert found == pytest.approx(min(tails) * 5) and found < 1


def test_a_genes_gaps_do_not_touch_the_others(timed, rng, wave):
    time = rng.uniform(0, 24, 150)
    values = wave(time, 3, 0.6) + rng.normal(size=(150, 5))
    values[rng.random(values.shape) < [0.4, 0, 0.7, 0.1, 0.2]] = np.nan
    options = {"method": "jtk", "keep_suspects": True}  # alone, a gap is a failed sample
    together = rhythms(timed(values, time=time), **options).table.p_value
    alone = [rhythms(timed(gene, time=time), **options).table.p_value[0] for gene in values.T]
    np.testing.assert_allclose(together, alone, rtol=0.005)


def test_sorting_and_pairs_agree_on_ties_and_series(timed, rng, monkeypatch):
    values = np.where(rng.random((30, 50)) < 0.1, np.nan, rng.poisson(2, (30, 50)))
    data = timed(values, time=np.arange(30) % 7 * 4, subject=list("abc" * 10))
    by_pairs = rhythms(data, method="jtk").table
    monkeypatch.setattr(jtk, "_FEW_COMPARISONS", 0)
    pd.testing.assert_frame_equal(rhythms(data, method="jtk").table, by_pairs)


def test_only_the_order_within_each_series_counts(timed, rng, wave):
    time, subject = np.tile(np.arange(0, 24, 4), 3), np.repeat([0, 1, 2], 6)
    values = wave(time, 5) + rng.normal(size=(18, 20))
    bent = np.exp(values) + 100 * subject[:, None]
    a, b = (
        rhythms(timed(v, time=time, subject=subject.astype(str)), method="jtk").table
        for v in (values, bent)
    )
    pd.testing.assert_frame_equal(a[["p_value", "peak", "tau"]], b[["p_value", "peak", "tau"]])


@pytest.mark.parametrize("time", [np.arange(18, 66, 2), np.linspace(0, 70, 300) + 480_000])
def test_peaks_are_times_of_the_cycle(timed, wave, time):
    peaks = np.arange(0.3, 24, 1.7)
    table = rhythms(timed(wave(time, peaks), time=time), method="jtk", period=24).table
    assert circular.distance(table.peak, peaks).max() < 0.55
    assert (table.p_value < 1e-9).all()
