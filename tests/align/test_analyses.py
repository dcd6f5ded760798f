"""Each test's calibration and power, the hidden Markov model, and collections of series."""

import itertools

import numpy as np
import pytest

from genedial.align import (
    align,
    align_many,
    match_probabilities,
    rank,
    significance,
    superpositions,
)
from genedial.align.analyses.hmm import _MOVE, _visits

T = np.arange(0, 48, 4.0)
FINE = np.arange(0, 48, 2.0)


def assert_calibrated(p):
    """About 5% under 0.05, and centred: both within three standard errors."""
    assert np.mean(np.less_equal(p, 0.05)) == pytest.approx(0.05, abs=0.66 / np.sqrt(len(p)))
    assert np.mean(p) == pytest.approx(0.5, abs=0.02 + 0.87 / np.sqrt(len(p)))


def test_permutation_tests_are_calibrated(dataset):
    rng, found = np.random.default_rng(0), []
    levels, spreads = rng.uniform(0, 12, 30), rng.uniform(0.1, 2, 30)
    for seed in range(60):
        a, b = rng.normal(levels, spreads, (2, len(T), 30))
        alignment = align(dataset(a=(T, a), b=(T, b)), resamples=20, rng=seed, jobs=1)
        shuffled = significance(alignment, resamples=39, rng=seed, jobs=1).p_shuffle
        tests = alignment.correspondence
        found.append([tests.p_pairing, tests.p_noise, tests.p_order, shuffled])
    for p in np.transpose(found):
        assert_calibrated(p)


def test_a_damped_or_raised_course_is_no_warp(dataset, process):
    p = []
    for seed in range(20):
        genes = process(seed, 500)
        b = genes.rng.normal(0, 1, 500) + 0.5 * genes((FINE - 3) / 1.2)
        timing = align(dataset(a=(FINE, genes(FINE)), b=(FINE, b)), resamples=20).map
        assert timing.stretch.value == pytest.approx(1.2, abs=0.06)
        p.append(timing.p_warp)
    assert np.sum(np.less_equal(p, 0.05)) <= 3


@pytest.mark.parametrize(("t", "level"), [(T, 0.05), (FINE, 0.001)])
def test_a_bent_warp_beats_the_line(dataset, process, t, level):
    """Samples are the unit, so twelve times leave too few degrees of freedom for 0.001."""
    for genes in map(process, range(4)):
        found = align(dataset(a=(t, genes(t)), b=(t, genes(t + 2 * np.sin(t / 7)))), resamples=20)
        assert significance(found, resamples=20).p_warp < level


def test_superpositions_are_calibrated_for_co_expressed_groups(dataset, process):
    p = []
    for seed in range(10):
        genes = process(seed, 300)
        genes.phase, genes.speed = np.repeat(genes.phase[:20], 15), np.repeat(genes.speed[:20], 15)
        found = align(
            dataset(a=(FINE, genes(FINE, 0.3)), b=(FINE, genes(FINE - 2, 0.3))), resamples=20
        )
        groups = {str(k): found.pair.a.genes[15 * k : 15 * k + 15] for k in range(20)}
        p += list(superpositions(found, groups, resamples=99, jobs=1).table["p_value"])
    assert_calibrated(p)


@pytest.mark.parametrize("lag", [3, 12])
def test_a_late_group_is_found(dataset, process, lag):
    clock, t = process(0, 300, (24, 24)), FINE[:12]
    late = np.arange(300) < 30
    data = dataset(a=(t, clock(t)), b=(t, clock(t[:, None] - lag * late)))
    groups = {"late": data.genes[:30], "other": data.genes[30:60], "tiny": data.genes[:2]}
    found = superpositions(align(data, ends="cyclic", resamples=20), groups)
    table = found.to_frame().set_index("group")
    assert found.superposed == ("late",) and abs(table["lag"]["late"]) == pytest.approx(
        lag, abs=0.75
    )
    assert table["q_value"]["other"] > 0.05 and table["status"]["tiny"] != "ok"


@pytest.mark.parametrize("ends", ["closed", "open", "local"])
def test_forward_backward_sums_over_every_path(ends):
    rng, price, rate = np.random.default_rng(0), 0.4, 3.0
    d, t, u = rng.random((3, 4)), rng.random(3).cumsum(), rng.random(4).cumsum()

    def free(on_corner, on_border):
        return on_corner or ends == "local" or (ends == "open" and on_border)

    def paths(points):
        i, j = points[-1]
        if free((i, j) == (2, 3), i == 2 or j == 3):
            yield points
        for after in ((i + 1, j), (i, j + 1), (i + 1, j + 1)):
            if after[0] < 3 and after[1] < 4:
                yield from paths([*points, after])

    expected, total = np.zeros_like(d), 0
    for start in itertools.product(range(3), range(4)):
        for points in paths([start]) if free(start == (0, 0), 0 in start) else ():
            i, j = np.transpose(points)
            time = (t[i] + u[j]) / 2
            score = np.trapezoid(d[i, j], time) + price * (
                (np.ptp(t) + np.ptp(u)) / 2 - np.ptp(time)
            )
            weight = np.exp(_MOVE * np.ptp(i + j) - rate * score)
            waits = np.zeros(len(i), bool)  # at its first sample, or on at its last
            for along, last in ((i, 2), (j, 3)):
                waits[:-1] |= along[1:] == 0
                waits[1:] |= along[:-1] == last
            expected[i[~waits], j[~waits]] += weight
            total += weight
    assert _visits(d, t, u, ends, price, np.array([rate]))[0] == pytest.approx(
        expected / total, abs=1e-9
    )


@pytest.mark.parametrize("ends", ["closed", "open", "cyclic"])
def test_match_probabilities_follow_the_noise(dataset, process, ends):
    def chance_of_truth(noise):
        genes = process(0, periods=(48, 48) if ends == "cyclic" else (20, 80))
        data = dataset(a=(FINE, genes(FINE + 4, noise)), b=(FINE, genes(FINE, noise)))
        probability = match_probabilities(
            align(data, ends=ends, period=48, resamples=20)
        ).probability
        assert probability.sum(axis=1)[1:20] == pytest.approx(1, abs=0.05)
        assert ends == "cyclic" or probability[-1].sum() < 0.6  # b never reaches that state
        return np.diagonal(probability, 2)[1:20].mean()

    assert chance_of_truth(0.05) > 0.99 and 0.15 < chance_of_truth(1.0) < 0.8


def test_the_consensus_is_truer_than_any_series(dataset, process):
    genes, paces = process(0), {"a": 1, "b": 0.5, "c": 1.5, "d": 1}
    data = dataset(**{name: (FINE * pace, genes(FINE, 0.3)) for name, pace in paces.items()})
    found = align_many(data, resamples=20)
    assert (found.consensus.values - genes(FINE, 0)).std() < 0.2
    assert found.consensus.time == pytest.approx(FINE, abs=1)
    assert found.against_first.to_frame()["stretch"].tolist() == pytest.approx(
        [0.5, 1.5, 1], rel=0.05
    )
    assert set(found.to_frame()["series"]) == set(paces)


def test_ranking_ignores_length_and_gene_count(dataset, process):
    genes = process(0, 200)
    half = np.where(np.arange(200) < 100, genes(FINE), np.nan)
    data = dataset(
        query=(FINE, genes(FINE)),
        unrelated=(FINE, process(1, 200)(FINE)),
        noisy=(FINE, genes(FINE, 0.5)),
        long=(10 * FINE, genes(FINE)),
        half=(FINE, half),
    )
    table = rank(data, query="query", resamples=20).to_frame().set_index("series")
    assert list(table.index[2:]) == ["noisy", "unrelated"]
    assert table["normalised_score"][:2].tolist() == pytest.approx([0.2 * 2**0.5] * 2, rel=0.05)


def test_a_ranking_says_which_series_a_note_is_about(yeast):
    notes = align(yeast, query="alpha").notes
    assert "For elu: If one series is shifted far" in " ".join(notes)


def test_a_low_score_from_like_levels_is_not_given_as_agreement(dataset, process):
    a, b = (np.linspace(0, 12, 100) + process(seed)(T) for seed in (0, 1))
    tests = significance(align(dataset(a=(T, a), b=(T, b))), resamples=20)
    assert tests.score < tests.permuted.min() and "do not clearly agree" in tests.describe()[0]
