import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.duration.hazard_regression import PHReg

from genedial.survival.cox import fit_cox
from genedial.survival.curves import Z_95


def cohort(seed, patients, beta):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(patients, len(beta)))
    death, dropout = rng.exponential(np.exp(-x @ beta)), rng.exponential(1.5, patients)
    return np.minimum(death, dropout), death < dropout, x


@pytest.mark.parametrize("seed", range(4))
def test_heavy_ties_agree_with_statsmodels(seed):
    time, event, x = cohort(seed, 80, [0.7, -0.3])
    time, x = np.ceil(time * 3), x * [1e-3, 50] + [0, 2000]
    expected = PHReg(time, x - x.mean(axis=0), event, ties="efron").fit()
    fit = fit_cox(time, event, x)
    assert_allclose([fit.beta, fit.error], [expected.params, expected.bse], rtol=1e-5)


def test_a_known_hazard_ratio_is_covered_at_the_nominal_rate():
    fits = [fit_cox(*cohort(seed, 200, [np.log(2), 0.3])) for seed in range(1000)]
    covered = np.mean([abs(fit.beta[0] - np.log(2)) < Z_95 * fit.error[0] for fit in fits])
    assert 0.93 < covered < 0.97
    assert 0.03 < np.mean([fit.ph_global_p_value < 0.05 for fit in fits]) < 0.07


def test_crossing_hazards_fail_the_check():
    group = np.arange(300) % 2
    time = np.random.default_rng(0).weibull(np.where(group, 0.6, 2))
    assert fit_cox(time, np.ones(300, bool), group[:, None]).ph_p_value[0] < 1e-6


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans(), st.integers(0, 5)), max_size=25))
def test_concordance_counts_pairs_and_separation_is_exact(rows):
    assume(any(row[1] for row in rows))
    time, event, x = map(np.array, zip(*rows, strict=True))
    fit = fit_cox(time, event, x[:, None])
    gaps = (x[:, None] - x)[event[:, None] & (time[:, None] <= time)]
    assert fit.redundant[0] == (not gaps.any())
    assert fit.infinite[0] == (gaps.any() and (gaps.min() >= 0 or gaps.max() <= 0))
    outlived = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    if abs(fit.beta[0]) > 1e-5 and outlived.any():
        signs = np.sign((x[:, None] - x)[outlived] * fit.beta[0])
        assert_allclose(fit.concordance, (signs.mean() + 1) / 2)


@pytest.mark.parametrize("patients", [12, 2000])
def test_a_score_that_orders_every_death_is_separation(patients):
    time = np.sort(np.random.default_rng(0).exponential(size=patients))
    assert fit_cox(time, np.ones(patients, bool), -time[:, None]).infinite[0]


def test_other_terms_survive_a_level_without_events():
    time, event, x = cohort(0, 150, [0.5])
    spared = np.arange(150) < 20
    fit = fit_cox(time, event & ~spared, np.column_stack([x, spared, 2 * x + 1]))
    assert (fit.infinite.tolist(), fit.redundant.tolist()) == ([0, 1, 0], [0, 0, 1])
    without = fit_cox(time[~spared], event[~spared], x[~spared])
    assert_allclose([fit.beta[0], fit.error[0]], [without.beta[0], without.error[0]], rtol=1e-6)
