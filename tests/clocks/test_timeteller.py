import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import PchipInterpolator
from scipy.stats import multivariate_normal

import genedial
from genedial import InputError, circular
from genedial.clocks.draws import Draws
from genedial.clocks.timeteller import Curves, TimeTeller, estimator
from genedial.clocks.timeteller.bins import bin_times
from genedial.clocks.timeteller.curves import GRID
from genedial.clocks.timeteller.gaussians import periodic_pchip
from genedial.clocks.timeteller.model import FLAT, MISSING, NO_VARIATION
from genedial.simulate import cohort

MOUSE_PANEL = ["Arntl", "Npas2", "Clock", "Nr1d1", "Nr1d2", "Per2", "Per3", "Dbp", "Tef"]
HOURS = GRID * 24


def fit(data, target=None, **settings):
    return TimeTeller(jobs=1, **settings).fit(data, target).model_


def each_held_out(data, **settings):
    tables = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(estimator, "_FOLDS", 1)  # the threshold is not under test
        for subject in data.samples["subject"].unique():
            mask = data.has("subject", subject)
            model = fit(data.take(~mask), **settings)
            tables.append(genedial.predict(data.take(mask), model).table)
    return pd.concat(tables).set_index("sample")


def waves(subjects=10, times=range(0, 24, 4), genes=8, period=24, seed=0):
    """Cosines with noise; ``times`` may have a row for each subject."""
    time = np.broadcast_to(times, (subjects, np.shape(times)[-1])).ravel()
    values = 8 + np.cos(2 * np.pi * (time[:, None] / period - np.arange(genes) / genes))
    values += np.random.default_rng(seed).normal(0, 0.2, values.shape)
    names = [f"s{row}" for row in range(len(time))]
    subject = np.repeat([f"p{each}" for each in range(subjects)], len(time) // subjects)
    sheet = pd.DataFrame({"sample": names, "time": time, "subject": subject})
    frame = pd.DataFrame(values, names, [f"g{gene}" for gene in range(genes)])
    return genedial.as_dataset(frame, samples=sheet, scale="log2")


def with_cells(data, rows, columns, value):
    values = data.values.copy()
    values[rows, columns] = value
    return data.with_values(values)


def mean_error(data, model):
    return genedial.predict(data, model).table["offset"].abs().mean(skipna=False)


@pytest.fixture(scope="module")
def mucosa(study):
    data = study("human-mucosa-bjarnason")
    return data.select(data.genes[:9])


@pytest.fixture(scope="module")
def held_out(mucosa):
    return each_held_out(mucosa)


@pytest.fixture(scope="module")
def model():
    return fit(waves())


def test_agrees_with_the_r_package(held_out, shared):
    path = shared / "expected" / "timeteller-mucosa-held-out.tsv"
    expected = pd.read_csv(path, sep="\t", index_col=0).loc[held_out.index]
    assert circular.distance(held_out["phase"], expected["phase"]).max() < 0.3
    np.testing.assert_allclose(held_out["theta"], expected["theta"], atol=0.02)
    np.testing.assert_allclose(held_out["max_loglik"], expected["max_loglik"], atol=0.2)
    assert held_out["offset"].abs().mean() == pytest.approx(1.45, abs=0.03)


def test_each_mouse_tissue_held_out(study):
    table = each_held_out(study("mouse-atlas-deota").select(MOUSE_PANEL))
    assert table["offset"].abs().mean(skipna=False) == pytest.approx(1.59, abs=0.03)


def test_local_projections_beat_a_global_one(mucosa, held_out):
    assert len(fit(mucosa, projection="global").cycle.projections) == 1
    error = each_held_out(mucosa, projection="global")["offset"].abs().mean()
    assert held_out["offset"].abs().mean() < error < 2.2


def test_the_chosen_panel_has_the_clock_probes(study):
    data = study("human-mucosa-bjarnason")
    assert set(fit(data).genes) > set(data.genes[:9])


def test_the_threshold_is_a_rank_among_held_out_subjects(mucosa, held_out):
    assert fit(mucosa).theta_threshold == pytest.approx(np.sort(held_out["theta"])[-3])


def test_the_panel_is_chosen_again_in_each_fold(monkeypatch):
    seen, choose = [], TimeTeller._panel

    def spy(clock, training):
        seen.append(training.data.samples["subject"].nunique())
        return choose(clock, training)

    monkeypatch.setattr(TimeTeller, "_panel", spy)
    assert len(fit(waves(subjects=6), panel_size=5).genes) == 5
    assert seen == [6] + [5] * 6


def test_theta_rises_with_a_simulated_knock_down():
    model = fit(cohort().to_dataset())
    test = cohort(subjects=30, knockdown=[0, 0.75, 0.9, 1], rng=1).to_dataset()
    table = genedial.predict(test, model).table
    medians = table.groupby(test.samples["knockdown"].to_numpy())["theta"].median()
    assert (np.diff(medians) > 0).all()
    assert medians[0] < model.theta_threshold < medians[0.9]


def test_curves_match_a_direct_computation(model):
    def standardised(data):
        return data.to_frame().apply(lambda row: (row - row.mean()) / row.std(), axis=1).to_numpy()

    def spline(values):
        return PchipInterpolator(np.arange(-24, 48, 4), np.concatenate([values] * 3))(HOURS)

    train, test = waves(), waves(subjects=1, seed=1)
    groups = [standardised(train)[train.time == time] for time in range(0, 24, 4)]
    expected = np.zeros((6, len(HOURS)))
    for view in (np.linalg.svd(group.T)[0][:, :3] for group in groups):
        means = spline([(group @ view).mean(axis=0) for group in groups])
        covariances = spline([np.cov((group @ view).T, bias=True) for group in groups])
        points = standardised(test) @ view
        for step, gaussian in enumerate(zip(means, covariances, strict=True)):
            expected[:, step] += np.maximum(multivariate_normal.logpdf(points, *gaussian), -5) / 6
    np.testing.assert_allclose(model.curves(Draws.of(test)).loglik, expected, atol=1e-8)


@given(st.sets(st.integers(0, 99), min_size=3, max_size=12), st.integers(0, 1000))
def test_periodic_pchip_matches_scipy(knots, seed):
    knots = np.array(sorted(knots)) / 100
    values = np.random.default_rng(seed).integers(-3, 4, (len(knots), 2)).astype(float)
    oracle = PchipInterpolator(np.r_[knots - 1, knots, knots + 1], np.tile(values, (3, 1)))
    np.testing.assert_allclose(periodic_pchip(knots, values, GRID), oracle(GRID), atol=1e-10)


@given(st.floats(0, 24), st.floats(1, 30), st.floats(-3, -0.1))
def test_peak_and_theta_match_a_fine_grid(peak, sharpness, opposite_peak):
    def loglik(hours):
        wave = np.cos(2 * np.pi * (hours - peak) / 24)
        return np.maximum(sharpness * (wave - 1), opposite_peak - 9 * (wave + 1))

    fine = np.arange(0, 24, 0.001)
    threshold = 0.35 * (1.4 + np.cos(2 * np.pi * (fine - peak) / 24))
    curves = Curves(loglik(HOURS)[None], 24)
    assert curves.theta[0] == pytest.approx((np.exp(loglik(fine)) >= threshold).mean(), abs=0.01)
    assert circular.distance(curves.phase[0], peak) < 0.01


def test_second_peak():
    def bump(at, height):
        return np.maximum(height - circular.distance(HOURS, at) ** 2, -5)

    curves = Curves(np.array([np.maximum(bump(10, 1), bump(23.95, -1)), bump(3, 0)]), 24)
    phase, height = curves.second_peak()
    np.testing.assert_allclose(phase, [23.95, np.nan], atol=1e-6)
    np.testing.assert_allclose(height, [-1, np.nan], atol=0.01)


def test_samples_that_get_no_phase(mucosa):
    data = with_cells(with_cells(mucosa.take(np.arange(6)), 0, 2, np.nan), 1, slice(None), 7.1)
    data = with_cells(data, 2, slice(None), 16 - data.values[2])
    table = genedial.predict(data, fit(mucosa)).table
    assert list(table["status"]) == [MISSING, NO_VARIATION, FLAT, "ok", "ok", "ok"]
    assert table[["phase", "second_phase"]][:3].isna().all(axis=None)
    np.testing.assert_allclose(table[["theta", "max_loglik"]][1:3], [[np.nan] * 2, [1, -5]])


def test_blocks_do_not_change_the_answer(model):
    data = waves(subjects=200, seed=1)
    whole, end = (
        genedial.predict(d, model).table for d in (data, data.take(np.arange(1100, 1200)))
    )
    pd.testing.assert_frame_equal(whole[1100:].reset_index(drop=True), end)


def test_within_series_carries_across_platforms():
    model, test = fit(waves(), normalise="series"), waves(seed=1)
    moved = test.with_values(test.values * np.arange(1, 9) + np.arange(8) ** 2)
    np.testing.assert_allclose(*(genedial.predict(data, model).phase for data in (test, moved)))
    assert model.draws_needed is None
    assert mean_error(moved, model) < 0.7
    with pytest.raises(InputError, match="needs 3 or more timed draws"):
        genedial.predict(test, model, draws=1)


def test_a_series_may_lack_a_gene_in_one_draw_but_not_in_half():
    test = with_cells(waves(subjects=2, seed=1), [0, 6, 7, 8], 1, np.nan)
    status = genedial.predict(test, fit(waves(), normalise="series")).table["status"]
    assert list(status) == [MISSING] + ["ok"] * 5 + [MISSING] * 6


@given(st.lists(st.floats(0, 1, exclude_max=True), min_size=4, max_size=80), st.integers(3, 12))
def test_bins_are_few_full_and_unbroken(share, most):
    label = bin_times(np.sort(share), most=most, least=4)
    assert label.max() < most
    assert np.bincount(label).min() >= 4
    assert np.count_nonzero(label != np.roll(label, 1)) <= label.max() + 1


def test_jittered_times_are_binned_to_their_schedule():
    times = np.arange(0, 24, 4) + np.random.default_rng(0).uniform(-0.4, 0.4, (10, 6))
    knots = fit(waves(times=times)).cycle.knots * 24
    assert len(knots) == 6
    assert circular.distance(knots, 0, 4).max() < 0.2


@pytest.mark.parametrize(
    "train",
    [
        waves(subjects=80, times=np.random.default_rng(0).uniform(0, 72, (80, 1))),
        waves(subjects=3),
        waves(subjects=1, times=range(48)),
        with_cells(waves(), [3, 10, 11], [0, 0, 5], np.nan),
    ],
    ids=["random times", "three subjects", "one subject", "missing cells"],
)
def test_awkward_training_data(train):
    model = fit(train)
    assert len(model.genes) == 8
    assert mean_error(waves(times=range(24), seed=1), model) < 1


def test_another_period_and_a_target_column():
    data = waves(times=range(0, 12, 2), period=12)
    data = replace(data, samples=data.samples.assign(melatonin=data.time + 3))
    model = fit(data, "melatonin", period=12)
    assert genedial.predict(data, model).table["offset"].mean() == pytest.approx(3, abs=0.1)
    assert circular.distance(model.to_frame()["peak"], np.arange(8) * 1.5 + 3, 12).max() < 0.3


def test_the_card_says_what_limits_the_model(model):
    def limits(data):
        return " ".join(fit(data).card.limits)

    assert model.card.limits == ()
    assert "often missing: g2." in limits(with_cells(waves(), slice(30), 2, np.nan))
    assert "12.0 h apart" in limits(waves(times=[0, 4, 8, 12]))
    assert "no Θ threshold" in limits(waves(subjects=2))
    assert "chance" in limits(waves().with_values(np.random.default_rng(0).random((60, 8))))


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (waves(genes=3), {}, "4 or more panel genes"),
        (
            with_cells(waves(), slice(30), slice(None), np.nan),
            {"keep_suspects": True},
            "seldom missing, and has 0",
        ),
        (waves(subjects=1, times=range(0, 24, 3)), {}, "3 or more samples"),
        (waves(subjects=12, times=np.c_[0:24:2]), {"normalise": "series"}, "needs series"),
    ],
)
def test_refusals(data, settings, message):
    with pytest.raises(InputError, match=message):
        fit(data, **settings)


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        ("knots", lambda array: array[::-1]),
        ("projections", lambda array: array * 2),
        ("projections", lambda array: np.pad(array, [(0, 0), (0, 1), (0, 0)])),
        ("means", lambda array: array * 1e200),
        ("means", lambda array: array[1:]),
        ("covariances", lambda array: -array),
        ("covariances", np.triu),
    ],
)
def test_a_damaged_file_is_refused(model, tmp_path, field, damage):
    path = tmp_path / "model.json"
    genedial.save_model(model, path)
    assert mean_error(waves(), genedial.load_model(path)) == mean_error(waves(), model)
    content = json.loads(path.read_text())
    content["cycle"][field] = damage(np.array(content["cycle"][field])).tolist()
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match="damaged"):
        genedial.load_model(path)
