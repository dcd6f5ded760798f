"""Each rival against an independent answer, and the handling of gaps that they all share."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.interpolate import CubicSpline
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import MultiTaskElasticNet
from sklearn.preprocessing import StandardScaler

import genedial
from genedial import circular
from genedial.clocks import weighted
from genedial.clocks.plsr import _less_opposite, partial_least_squares
from genedial.clocks.zeitzeiger import _bounded, spline_basis
from genedial.cycle.draws import Draws
from genedial.errors import InputError
from genedial.stats.harmonic import fit_waves

METHODS = ("timemachine", "plsr", "differential-plsr", "timetable", "zeitzeiger", "timesignature")
GRID = np.arange(0, 24, 0.01)


def cohort(seed=0, genes=19, times=range(0, 24, 3)):
    """Eight subjects. The first 19 genes peak evenly round the day and any others are noise."""
    rng = np.random.default_rng(seed)
    time = np.tile(times, 8)
    values = np.random.default_rng(0).uniform(4, 12, genes) + rng.normal(0, 0.3, (len(time), genes))
    values[:, :19] += np.cos(2 * np.pi * (time[:, None] / 24 - np.arange(19) / 19))
    names = pd.Index([f"s{row}" for row in range(len(time))], name="sample")
    frame = pd.DataFrame(values, names, [f"g{gene}" for gene in range(genes)])
    sheet = pd.DataFrame({"time": time, "subject": np.repeat(np.arange(8), len(times))}, names)
    return genedial.as_dataset(frame, samples=sheet, scale="log2")


def edited(data, where, value=np.nan):
    values = data.values.copy()
    values[where] = value
    return data.with_values(values)


@cache
def trained(method):
    return genedial.train(cohort(), method=method, jobs=1)


def assert_same_phases(found, expected, within=1e-5):
    assert circular.distance(found, expected).max() < within


def sklearn_plsr(x, time, new):
    y = circular.to_unit(time)
    pls = PLSRegression(5, scale=False, tol=1e-20, max_iter=10_000)
    panel = np.argsort(-np.hypot(*pls.fit(x, y).coef_))[:100]
    return circular.from_unit(pls.fit(x[:, panel], y).predict(new[:, panel]))


def test_plsr_is_scikit_learns():
    old, new = cohort(genes=150), cohort(1, genes=150)
    expected = sklearn_plsr(stats.zscore(old.values, 1), old.time, stats.zscore(new.values, 1))
    assert_same_phases(genedial.predict(new, genedial.train(old, method="plsr")).phase, expected)


def test_differential_plsr_is_scikit_learns_on_differences():
    def differences(data):
        z = stats.zscore(data.values, 1).reshape(8, 8, -1)
        return (z - np.roll(z, 4, axis=1)).reshape(64, -1)

    old, new = cohort(genes=150), cohort(1, genes=150)
    found = genedial.predict(new, genedial.train(old, method="differential-plsr")).phase
    assert_same_phases(found, sklearn_plsr(differences(old), old.time, differences(new)))


def test_pls_with_spare_components_is_least_squares():
    x, y = np.split(stats.zscore(np.random.default_rng(0).normal(size=(20, 5))), [3], axis=1)
    np.testing.assert_allclose(partial_least_squares(x, y, 9), np.linalg.lstsq(x, y)[0])


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 47)), min_size=1), st.floats(0, 99))
def test_each_draw_is_paired_with_the_time_nearest_its_opposite(rows, shift):
    series, time = np.transpose(rows)
    values = np.random.default_rng(0).normal(size=(len(time), 1))
    found = _less_opposite(Draws.pooled(values, time + shift, series), 24)
    for row in range(len(time)):
        ahead = np.where(series == series[row], (time - time[row]) % 24, np.inf)
        nearest = min(ahead, key=lambda hours: (abs(hours - 12), hours))
        np.testing.assert_allclose(found[row], values[row] - values[ahead == nearest].mean())


def test_timemachine_is_the_elastic_net_on_z_scores():
    old, new = cohort(), cohort(1)
    scaler = StandardScaler().fit(stats.zscore(old.values, 1))
    x, later = (scaler.transform(stats.zscore(data.values, 1)) for data in (old, new))
    net = MultiTaskElasticNet(0.2, l1_ratio=0.9, tol=1e-12).fit(x, circular.to_unit(old.time))
    model = genedial.train(old, method="timemachine", alpha=0.9, penalty=0.2)
    assert_same_phases(genedial.predict(new, model).phase, circular.from_unit(net.predict(later)))


def test_timetable_takes_the_cosine_that_correlates_best():
    old, new = cohort(), edited(cohort(1), np.s_[::2, 3:6])
    peak = circular.from_unit(old.values.T @ circular.to_unit(old.time))
    cosines = pd.DataFrame(np.cos((GRID - peak[:, None]) * np.pi / 12))
    z = (new.values[:6] - old.values.mean(axis=0)) / old.values.std(axis=0)
    expected = []
    for row in z:
        seen = ~np.isnan(row)
        expected.append(GRID[(row[seen] @ stats.zscore(cosines[seen].to_numpy())).argmax()])
    assert_same_phases(genedial.predict(new, trained("timetable")).phase[:6], expected, 0.01)


def test_zeitzeiger_agrees_with_the_r_package(study, shared):
    data, phase = study("human-mucosa-bjarnason"), np.empty(60)
    for subject in data.samples["subject"].unique():
        held = data.has("subject", subject)
        model = genedial.train(data.take(~held), method="zeitzeiger")
        phase[held] = genedial.predict(data.take(held), model).phase
    path = shared / "expected" / "zeitzeiger-mucosa-held-out.tsv"
    theirs = pd.read_csv(path, sep="\t", index_col=0)["phase"][data.samples.index].to_numpy()
    errors = [circular.distance(found, data.time).mean() for found in (phase, theirs)]
    assert errors[0] == pytest.approx(errors[1], abs=0.15)
    assert np.median(circular.distance(phase, theirs)) < 0.3


def test_zeitzeiger_maximises_the_likelihood_of_the_genes_present():
    model = trained("zeitzeiger")
    values = cohort(1).panel(model.genes)[0][:8]
    values[:, 0] = np.nan
    curves = spline_basis(GRID / 24, 4) @ model.curves[1:].T
    misfit = np.square((values[:, None, 1:] - curves) @ model.loadings[1:]).sum(axis=2)
    found = model.estimate(Draws.alone(values, np.zeros(8))).phase
    assert_same_phases(found, GRID[misfit.argmin(axis=1)], 0.02)


@pytest.mark.parametrize("pieces", [3, 4, 7])
def test_spline_basis_spans_scipys_periodic_splines(pieces):
    heights = np.random.default_rng(0).normal(size=pieces)
    spline = CubicSpline(np.linspace(0, 1, pieces + 1), [*heights, heights[0]], bc_type="periodic")
    coefficients = np.linalg.solve(spline_basis(np.arange(pieces) / pieces, pieces), heights)
    basis = spline_basis(GRID / 24, pieces)
    np.testing.assert_allclose(basis @ coefficients, spline(GRID / 24), atol=1e-12)
    np.testing.assert_allclose(basis.sum(axis=1), 1)


@given(st.integers(0, 10**6), st.integers(2, 60), st.floats(1.01, 6))
def test_loadings_are_thresholded_just_enough(seed, length, bound):
    vector = np.random.default_rng(seed).normal(size=length)

    def shrunk(by):
        kept = np.sign(vector) * np.maximum(np.abs(vector) - by, 0)
        return kept / np.linalg.norm(kept)

    def excess(by):
        return np.abs(shrunk(by)).sum() - bound

    by = optimize.brentq(excess, 0, np.sort(np.abs(vector))[-2]) if excess(0) > 0 else 0
    np.testing.assert_allclose(_bounded(vector, bound), shrunk(by), atol=1e-7)


def test_waves_have_the_p_values_of_an_f_test():
    data = cohort(genes=30).take(np.arange(3, 20))
    design = np.column_stack([np.ones(17), circular.to_unit(data.time)])
    residual = np.linalg.lstsq(design, data.values)[1]
    f = (17 * data.values.var(axis=0) - residual) / 2 / (residual / 14)
    np.testing.assert_allclose(fit_waves(data.values, data.time, 24).p_value, stats.f.sf(f, 2, 14))


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_finds_the_rhythm_among_many_genes(self, method):
        model = genedial.train(cohort(genes=2000), method=method, jobs=1)
        new = cohort(1, genes=2000)
        assert circular.distance(genedial.predict(new, model).phase, new.time).mean() < 1

    def test_does_without_a_few_genes(self, method):
        new = edited(cohort(1), np.s_[:, [0, 7, 13]])
        phase = genedial.predict(new, trained(method)).phase
        assert circular.distance(phase, new.time).mean() < 1

    def test_gives_no_phase_without_most_genes_or_from_a_flat_sample(self, method):
        new = edited(edited(cohort(1), np.s_[:8, 5:]), 8, 3.0)
        status = genedial.predict(new, trained(method)).table["status"]
        assert status[:9].tolist() == [weighted.TOO_FEW] * 8 + ["failed library"]
        assert set(status[16:]) == {"ok"}

    def test_blocks_do_not_change_the_answer(self, method, monkeypatch):
        new = cohort(1).take(np.random.default_rng(0).permutation(64))
        whole = genedial.predict(new, trained(method)).phase
        monkeypatch.setattr(weighted, "_BLOCK", 200)
        assert_same_phases(genedial.predict(new, trained(method)).phase, whole)

    def test_trains_through_gaps_and_failed_samples(self, method):
        data = edited(edited(edited(cohort(), 0), 9, 0.0), (np.arange(20, 39), np.arange(19)))
        model, new = genedial.train(data, method=method, jobs=1), cohort(1)
        assert model.card.samples == 62 and model.notes[0].startswith("2 of 64 samples")
        assert circular.distance(genedial.predict(new, model).phase, new.time).mean() < 0.7

    def test_honours_the_period(self, method):
        def halved(data):
            return replace(data, samples=data.samples.assign(time=data.time / 2))

        model = genedial.train(halved(cohort()), method=method, period=12, jobs=1)
        expected = genedial.predict(cohort(1), trained(method)).phase
        assert_same_phases(genedial.predict(halved(cohort(1)), model).phase * 2, expected)

    def test_refuses_to_learn_from_noise(self, method):
        noise = edited(cohort(genes=500), np.s_[:, :19], 5.0)
        with pytest.raises(InputError, match="nothing to learn"):
            genedial.train(noise, method=method, jobs=1)

    def test_a_damaged_model_is_invalid(self, method):
        model = trained(method)
        name = "loadings" if method == "zeitzeiger" else "spread"
        for factor in (0, 1e200):
            with pytest.raises(ValueError, match=r"positive|out of range"):
                model.model_validate(model.model_dump() | {name: getattr(model, name) * factor})


def test_most_of_the_weight_is_not_enough_if_it_lies_on_one_axis():
    peak = [0, 0, 0, 12, 12, 12, 0.5, 6, 18]
    fields = {"peak": peak, "level": np.zeros(9), "spread": np.ones(9)}
    model = type(trained("timetable"))(genes=tuple("abcdefghi"), **fields)
    values = np.tile(np.cos((3 - np.array(peak)) * np.pi / 12), (2, 1))
    values[0, :2] = values[1, 7:] = np.nan
    found = model.estimate(Draws.alone(values, np.zeros(2)))
    assert found.status.tolist() == ["ok", weighted.TOO_FEW]
    assert found.phase[0] == pytest.approx(3)


def test_z_scores_allow_for_the_level_of_missing_genes():
    model, new = trained("timemachine"), cohort(1)
    highest = np.argsort(new.values.mean(axis=0))[-3:]
    whole, part = (genedial.predict(data, model) for data in (new, edited(new, np.s_[:, highest])))
    assert circular.distance(whole.phase, part.phase).mean() < 0.4


@pytest.mark.parametrize(
    ("method", "data", "settings", "message"),
    [
        ("zeitzeiger", cohort(times=(0, 8, 16)), {}, "Lower knots"),
        ("zeitzeiger", cohort(), {"components": 4}, "at most knots"),
        (
            "zeitzeiger",
            cohort().select(["g0", "g5", "g9"]),
            {"knots": 5, "components": 4},
            "shapes",
        ),
        ("timetable", edited(cohort(genes=21), np.s_[:, 1:19]), {}, "3 or more rhythmic"),
        ("plsr", edited(cohort(), np.s_[:9, 2:]), {}, "95% of the training samples"),
        ("differential-plsr", cohort().take(np.arange(0, 64, 9)), {}, "series column"),
    ],
)
def test_refuses_what_it_cannot_fit(method, data, settings, message):
    with pytest.raises(InputError, match=message):
        genedial.train(data, method=method, **settings)
