import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import MultiTaskElasticNet
from sklearn.preprocessing import StandardScaler

from genedial.clocks.elastic_net.solver import Problem
from genedial.clocks.elastic_net.tuning import best_fit


def regression(seed, samples=40, genes=60):
    """Correlated genes of very different levels and scales, a fifth of them rhythmic."""
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 2 * np.pi, samples)
    y = np.column_stack([np.cos(angle), np.sin(angle)])
    x = rng.normal(size=(samples, genes)) + rng.normal(size=(samples, 1))
    x[:, ::5] += y @ rng.normal(size=x[:2, ::5].shape)
    return x * rng.uniform(0.01, 10, genes) + rng.uniform(-100, 100, genes), y


def oracle(x, y, alpha, penalty):
    """scikit-learn's coefficients and intercept, on the scale of x."""
    scaler = StandardScaler().fit(x)
    fit = MultiTaskElasticNet(penalty, l1_ratio=alpha, tol=1e-12, max_iter=100_000)
    coefficients = fit.fit(scaler.transform(x), y).coef_.T / scaler.scale_[:, None]
    return coefficients, fit.intercept_ - scaler.mean_ @ coefficients


def oracle_errors(x, y, alpha, penalty, rows):
    coefficients, intercept = oracle(x[rows], y[rows], alpha, penalty)
    return np.square(y - x @ coefficients - intercept).sum(axis=1)


@given(
    seed=st.integers(0, 10**6),
    samples=st.integers(8, 70),
    genes=st.integers(2, 90),
    alpha=st.floats(0.05, 1),
    step=st.integers(1, 99),
)
def test_solution_is_scikit_learns(seed, samples, genes, alpha, step):
    x, y = regression(seed, samples, genes)
    problem = Problem(x, y)
    fit = problem.solve(alpha, problem.penalties(alpha)[step])
    coefficients, intercept = oracle(x, y, alpha, fit.penalty)
    sd = x.std(axis=0)[:, None]
    np.testing.assert_allclose(fit.coefficients * sd, coefficients * sd, atol=1e-5)
    np.testing.assert_allclose(
        x @ fit.coefficients + fit.intercept, x @ coefficients + intercept, atol=1e-6
    )


@pytest.mark.parametrize("alpha", [0.25, 1])
def test_every_gene_of_a_wide_problem_is_optimal(alpha):
    x, y = regression(0, 60, 3000)
    fit = Problem(x, y).solve(alpha, 0.02)
    residual = y - x @ fit.coefficients - fit.intercept
    beta = fit.coefficients * x.std(axis=0)[:, None]
    pull = StandardScaler().fit_transform(x).T @ residual / len(y) - 0.02 * (1 - alpha) * beta
    direction = beta[fit.chosen] / np.hypot(*beta[fit.chosen].T)[:, None]
    np.testing.assert_allclose(pull[fit.chosen], 0.02 * alpha * direction, atol=1e-7)
    assert np.hypot(*pull.T).max() <= 0.02 * alpha + 1e-7


def test_path_starts_where_the_first_gene_enters():
    problem = Problem(*regression(1))
    first, *_, last = penalties = problem.penalties(0.5)
    assert (len(penalties), last) == (100, pytest.approx(first / 100))
    assert [len(problem.solve(0.5, first * by).chosen) for by in (1.0001, 0.9999)] == [0, 1]


@pytest.mark.parametrize("alpha", [0.25, 1])
def test_a_fold_is_a_fit_to_its_own_rows_alone(alpha):
    x, y = regression(2, 50, 400)
    rows = np.arange(50) >= 10
    x[~rows] = (x[~rows] - x.mean(axis=0)) * 1.5 + x.mean(axis=0)  # would show in shared scaling
    problem = Problem(x, y)
    penalties = problem.penalties(alpha)
    errors, _ = problem.path(alpha, penalties, rows)
    for step in (5, 30, 60, 90):
        expected = oracle_errors(x, y, alpha, penalties[step], rows)
        np.testing.assert_allclose(np.sqrt(errors[step]), np.sqrt(expected), atol=0.03)


def test_constant_and_repeated_genes_do_no_harm():
    x, y = regression(3)
    rows = np.arange(40) > 0
    x[:, 1], x[:, 2], x[:, 3] = 5.1, x[:, 0], ~rows  # the last varies only outside the fold
    problem = Problem(x, y)
    assert problem.path(1, problem.penalties(1), rows)[0].max() < 10
    fit = problem.solve(0.5, 0.02)
    assert 1 not in fit.chosen
    np.testing.assert_allclose(fit.coefficients[0], fit.coefficients[2], atol=1e-6)


FOLDS = [np.arange(40) % 4 == fold for fold in range(4)]


def tuned(x, y, **options):
    defaults = {"alphas": (1, 0.25), "penalty": None, "max_genes": None, "jobs": 1}
    return best_fit(Problem(x, y), FOLDS, **defaults | options)


def held_out_error(x, y, alpha, penalty):
    return sum(oracle_errors(x, y, alpha, penalty, ~held)[held].sum() for held in FOLDS)


def test_tuning_finds_the_least_held_out_error():
    x, y = regression(4, genes=30)
    fit, problem = tuned(x, y), Problem(x, y)
    tried = [held_out_error(x, y, a, p) for a in (1, 0.25) for p in problem.penalties(a)[::6]]
    assert held_out_error(x, y, fit.alpha, fit.penalty) <= min(tried) * 1.002


def test_alpha_is_tuned_at_a_fixed_penalty():
    x, y = regression(4, genes=30)
    fit = tuned(x, y, penalty=0.3)
    best = min((1, 0.25), key=lambda alpha: held_out_error(x, y, alpha, 0.3))
    assert (fit.alpha, fit.penalty) == (best, 0.3)


def test_no_fit_when_the_folds_contradict_each_other():
    y = regression(5)[1]
    x = y * np.where(FOLDS[0] | FOLDS[1], 1, -1)[:, None]
    assert tuned(x, y) is None


def test_order_of_genes_does_not_change_the_tuning():
    x, y = regression(6, genes=300)
    forward, backward = tuned(x, y), tuned(x[:, ::-1], y)
    assert forward.penalty == pytest.approx(backward.penalty)
    np.testing.assert_allclose(forward.coefficients, backward.coefficients[::-1], atol=1e-6)
