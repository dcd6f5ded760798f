import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from genedial import circular
from genedial.stats.fdr import q_values
from genedial.stats.groups import combined, mean_present, means_by
from genedial.stats.harmonic import fit_waves, least_squares
from genedial.stats.mixture import expected_members
from genedial.stats.resampling import p_value, resample


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_q_values_are_scipys_and_skip_blanks(p):
    q = q_values(np.array([np.nan, *p]))
    assert np.isnan(q[0])
    np.testing.assert_allclose(q[1:], false_discovery_control(p), atol=1e-300)


@pytest.mark.parametrize("groups", [3, 200])
def test_group_means_are_pandas(groups):
    rng = np.random.default_rng(0)
    rows, group = rng.normal(size=(300, 4)), rng.integers(groups, size=300)
    rows[rng.random(rows.shape) < 0.2] = np.nan
    wanted = pd.DataFrame(rows).groupby(group).mean().reindex(range(group.max() + 1))
    np.testing.assert_allclose(means_by(rows, group), wanted)


@pytest.mark.parametrize("shape", [(20,), (20, 3)])
def test_least_squares_is_statsmodels_with_weights_and_gaps(shape):
    rng = np.random.default_rng(0)
    terms, values, weights = rng.normal(size=(20, 4)), rng.normal(size=(20, 3)), rng.random(shape)
    values[:3, 2] = np.nan
    wanted = sm.WLS(values[3:, 2], terms[3:], weights.reshape(20, -1)[3:, -1]).fit().params
    np.testing.assert_allclose(least_squares(terms, values, weights)[:, 2], wanted, atol=1e-7)


def test_waves_have_the_f_test_of_a_cosine():
    rng = np.random.default_rng(0)
    time = rng.uniform(0, 24, 15)
    values = np.cos((time - 7) * np.pi / 12) + rng.normal(size=15)
    wanted = sm.OLS(values, sm.add_constant(circular.to_unit(time))).fit()
    waves = fit_waves(values[:, None], time)
    assert waves.p_value[0] == pytest.approx(wanted.f_pvalue)
    assert waves.amplitude[0] == pytest.approx(np.hypot(*wanted.params[1:]))


def test_resamples_do_not_depend_on_jobs():
    runs = [resample(lambda g, n: g.random(n), 605, rng=1, jobs=jobs) for jobs in (1, 2)]
    assert len(set(runs[0])) == 605
    np.testing.assert_array_equal(*runs)


def test_a_p_value_counts_ties_and_the_observation():
    np.testing.assert_array_equal(
        p_value([0.1 + 0.2, 9, np.nan], [0, 0.3, 1]), [0.75, 0.25, np.nan]
    )
    np.testing.assert_array_equal(p_value([1, 1], [[0, 2], [0, 1], [3, 5]]), [0.5, 1])


@given(st.lists(st.tuples(*[st.sampled_from(["a", "b", None])] * 3), min_size=1), st.integers(1, 3))
def test_each_combination_of_labels_is_numbered_as_it_first_appears(rows, width):
    rows = [row[:width] for row in rows]
    found = combined(*np.array(rows, object).T)
    assert found.tolist() == [list(dict.fromkeys(rows)).index(row) for row in rows]


def test_the_mean_of_what_is_present_is_0_for_nothing():
    values = np.array([[1, np.nan, 4], [np.nan] * 3])
    assert mean_present(values, 1).tolist() == [2.5, 0]
    assert mean_present(values, 0).tolist() == [1, 0, 4]


@given(st.lists(st.tuples(st.floats(1e-6, 1), st.integers(1, 5)), min_size=1))
def test_a_histogram_of_p_values_is_adjusted_as_its_tests_are(bins):
    p, tests = map(np.array, zip(*bins, strict=True))
    expected = false_discovery_control(p.repeat(tests))
    assert q_values(p, tests).repeat(tests) == pytest.approx(expected)


def test_a_mixture_gets_the_proportions_that_made_its_counts():
    chances = np.array([[0.7, 0.1], [0.2, 0.3], [0.1, 0.6]])
    found = expected_members(chances, chances @ [300, 700], rounds=200, prior=0)
    assert found == pytest.approx([300, 700])
