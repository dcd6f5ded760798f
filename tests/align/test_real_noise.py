"""Quick versions of ``benchmarks/warping.py``, and the real studies' answers."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import warping
from genedial.align import align, gene_lags


@pytest.fixture
def rng(shared):
    return np.random.default_rng(0)


def test_a_true_line_with_real_noise_is_not_called_a_warp(rng):
    found = warping.calibration(warping.true_line(rng) for _ in range(50))
    assert found["timed"] > 0.9 and found["bent"] <= 0.1 and found["held"] >= 0.88


def test_nor_are_replicates(rng):
    found = warping.calibration(warping.alike(rng, k) for k in range(30))
    assert found["timed"] > 0.7 and found["bent"] <= 0.12 and found["held"] >= 0.88


def test_a_real_bend_is(rng):
    assert warping.calibration(warping.true_line(rng, 3.0) for _ in range(10))["bent"] >= 0.6


def test_shared_noise_alone_does_not_pass_the_gene_test(rng):
    runs = [warping.noise_alone(rng) for _ in range(20)]
    assert sum(each.correspondence.p_pairing <= 0.05 for each in runs) >= 8
    assert sum(each.correspondence.p_genes <= 0.05 for each in runs) <= 2


@pytest.mark.parametrize(("noise", "real"), [(1.0, False), (0.3, True), (0.5, True)])
def test_sure_matches_are_right(rng, noise, real):
    sure = np.concatenate([warping.sure_matches(rng, noise, real) for _ in range(20)])
    assert len(sure) >= 5 and sure.mean() >= 0.85


@pytest.mark.parametrize("kind", ["gap", "stall"])
def test_interruptions_are_named(rng, kind):
    assert sum(warping.is_named(warping.interrupted(rng, kind), kind) for _ in range(8)) >= 6


def test_late_genes_are_found_with_their_lag(rng):
    right, false, called = np.sum([warping.late_genes(rng, 0.3) for _ in range(3)], axis=0)
    assert right >= 0.8 * 90 and false <= 0.1 * called


def test_real_genes_moved_by_three_steps_are_found(rng):
    right, false, _ = warping.late_liver_genes(rng)
    assert right >= 0.8 * 30 and false <= 2


def test_replicates_have_no_early_or_late_genes(rng):
    tables = [gene_lags(warping.alike(rng, k, ends="cyclic")[0]).table for k in range(5)]
    q = pd.concat(table["q_value"].dropna() for table in tables if len(table))
    assert len(q) > 2000 and (q <= 0.05).mean() < 0.003


@pytest.mark.parametrize(("kind", "noise"), [(1.0, 0.25), ("smooth", 0.3), ("liver", 0.35)])
def test_the_delay_search_beats_a_lagged_correlation(rng, kind, noise):
    ours, plain = np.sum([warping.delayed_pairs(rng, kind, noise) for _ in range(4)], axis=0)
    assert ours >= 1.2 * plain > 0


def test_whole_transcriptomes_need_no_choice_of_genes(study):
    diet = align(study("mouse-liver-hfd"), series=["liver_NC", "liver_HFD"], ends="cyclic")
    assert -1.5 <= diet.map.shift.value <= -1.2 and "hours earlier" in diet.sentence
    assert align(study("mouse-kidney-bmal1-ko"), ends="cyclic").status == "ok"
