import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from genedial import InputError, as_dataset, circular
from genedial.rhythm import rhythms

DAY = np.arange(0, 24, 3.0)


@pytest.mark.parametrize("harmonics", [1, 2])
def test_matches_statsmodels_with_covariates_series_and_gaps(timed, rng, wave, harmonics):
    time, dose, series = rng.uniform(0, 48, 40), rng.normal(size=40), np.repeat(["a", "b"], 20)
    batch = rng.choice(["x", "y", "z"], 40)
    values = wave(time, [3, 9, 15, 21]) + rng.normal(size=(40, 4)) + dose[:, None]
    values[rng.random((40, 4)) < [0, 0, 0.2, 0.4]] = np.nan
    data = timed(values, time=time, series=series, subject=["one"] * 40, dose=dose, batch=batch)
    table = rhythms(data, harmonics=harmonics, covariates=["dose", "batch"]).table

    terms = circular.harmonics(time, harmonics)
    design = np.column_stack(
        [terms, dose, batch == "x", batch == "y", series == "a", series == "b"]
    )
    fine = np.arange(0, 24, 0.001)
    for gene, row in table.iterrows():
        fit = sm.OLS(values[:, gene], design.astype(float), missing="drop").fit()
        test = fit.f_test(np.eye(design.shape[1])[: 2 * harmonics])
        curve = circular.harmonics(fine, harmonics) @ fit.params[: 2 * harmonics]
        assert row.p_value == pytest.approx(test.pvalue, rel=1e-8)
        assert row.peak == pytest.approx(fine[curve.argmax()], abs=0.002)
        assert row.amplitude == pytest.approx(np.ptp(curve) / 2, rel=1e-6)


@given(
    peak=st.floats(0, 1),
    amplitude=st.floats(0.01, 100),
    mesor=st.floats(-1e3, 1e3),
    period=st.floats(0.5, 200),
    start=st.floats(-100, 100),
)
def test_recovers_an_exact_wave(timed, wave, peak, amplitude, mesor, period, start):
    time = (start + np.array([0, 0.1, 0.15, 0.4, 0.7, 0.75, 1.3])) * period
    data = timed(mesor + wave(time, peak * period, amplitude, period), time=time)
    row = rhythms(data, period=period).table.iloc[0]
    assert circular.distance(row.peak / period, peak, 1) < 1e-6
    assert (row.amplitude, row.mesor) == pytest.approx((amplitude, mesor), abs=1e-6)
    assert row.p_value < 1e-9


def test_population_cosinor_is_hotellings_test_of_the_subjects_own_fits(timed, rng, wave):
    values = np.vstack([wave(DAY, rng.normal(8, 3, 3)) + rng.normal(size=(8, 3)) for _ in range(7)])
    data = timed(values, time=np.tile(DAY, 7), subject=np.repeat(list("abcdefg"), 8))
    table = rhythms(data, method="population").table
    for gene, row in table.iterrows():
        own = values[:, gene].reshape(7, 8) @ circular.to_unit(DAY) / 4
        mean = own.mean(axis=0)
        squared = 7 * mean @ np.linalg.solve(np.cov(own.T), mean)
        assert row.p_value == pytest.approx(stats.f.sf(squared * 5 / 12, 2, 5), rel=1e-6)
        along = own @ mean / np.hypot(*mean)
        upper = stats.t.interval(0.95, 6, along.mean(), stats.sem(along))[1]
        assert row.amplitude_upper == pytest.approx(upper)


@pytest.mark.parametrize("subjects", [1, 8])
def test_intervals_hold_the_truth(timed, rng, wave, subjects):
    time, subject = np.tile(DAY, 8), np.arange(64) // 8 % subjects
    spread = 1.5 if subjects > 1 else 0
    chronotype = rng.normal(0, spread, (subjects, 3000))[subject]
    values = wave(time, 23.5 + chronotype) + rng.normal(0, 0.5, chronotype.shape)
    table = rhythms(timed(values, time=time, subject=subject.astype(str))).table
    amplitude = np.exp(-((spread * np.pi / 12) ** 2) / 2)
    assert 0.93 < circular.on_arc(23.5, table.peak_lower, table.peak_upper).mean() < 0.97
    held = (table.amplitude_lower < amplitude) & (amplitude < table.amplitude_upper)
    assert 0.93 < held.mean() < 0.97


def test_a_gene_without_rhythm_may_peak_at_any_time(timed, rng):
    table = rhythms(timed(rng.normal(size=(8, 200)), time=DAY)).table.query("p_value > 0.3")
    assert (table.peak_lower == 0).all() and (table.peak_upper == 24).all()
    assert (table.amplitude_lower == 0).all()


def test_moderation_finds_more_in_a_small_study(timed, rng, wave):
    time = np.arange(0, 24, 4)
    data = timed(wave(time, 0, np.arange(2000) < 200) + rng.normal(0, 0.3, (6, 2000)), time=time)
    assert len(rhythms(data).hits()) > 170
    assert len(rhythms(data, moderate=False).hits()) < 100


def test_q_values_match_scipy(study):
    table = rhythms(study("human-mucosa-bjarnason")).table
    np.testing.assert_allclose(table.q_value, stats.false_discovery_control(table.p_value))


@pytest.mark.parametrize("method", ["cosinor", "jtk"])
def test_genes_that_cannot_be_tested_say_why(timed, wave, method):
    values = np.hstack([wave(DAY), np.full((8, 1), 0.1), wave(DAY), np.full((8, 1), np.nan)])
    values[3:, 2] = np.nan
    table = rhythms(timed(values, time=DAY), method=method).table
    assert table.status.tolist() == ["ok", "constant", "too few values", "too few values"]
    assert table.loc[1:, ["p_value", "q_value", "peak", "amplitude"]].isna().all(axis=None)


def test_conditions_that_only_name_time_points_do_not_hide_the_rhythm(timed, rng, wave):
    time = DAY.repeat(3)
    values = wave(time, 6) + rng.normal(0, 0.1, (24, 1))
    table = rhythms(timed(values, time=time, condition=[f"ZT{t}" for t in time])).table
    assert table.peak[0] == pytest.approx(6, abs=0.3)


def test_numbered_batches_are_categories(timed, rng):
    values, batch = rng.normal(size=(24, 3)), rng.integers(1, 4, 24)
    data = timed(values, time=DAY.repeat(3), number=batch, word=[f"run {b}" for b in batch])
    a, b = (rhythms(data, covariates=name).table.p_value for name in ("number", "word"))
    np.testing.assert_allclose(a, b)


def test_probes_keep_their_names_and_show_their_symbols(timed, wave):
    result = rhythms(as_dataset(timed(wave(DAY, [2, 9]), time=DAY), symbols=["Per1", "Arntl"]))
    assert result.table[["gene", "symbol"]].to_numpy().tolist() == [["g0", "Per1"], ["g1", "Arntl"]]
    assert result.position("Bmal1") == 1 and "Per1" in result.describe()[0]


@pytest.mark.parametrize("time", [DAY * 60, [f"{60 * hour} min" for hour in DAY]])
def test_the_default_period_is_a_day_in_the_sheets_unit(timed, wave, time):
    result = rhythms(timed(wave(DAY, 6), time=time), time_unit="min")
    assert (result.period, result.table.peak[0]) == pytest.approx((1440, 360))


def test_samples_without_a_time_are_left_out_and_named(timed, wave):
    result = rhythms(timed(wave(DAY, 6), time=[*DAY[:7], np.nan]))
    assert result.summary()["samples"] == 7 and "s7" in result.notes[0]


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ({"age": DAY}, {}, "No sample has a time"),
        ({"time": DAY % 6 * 4}, {}, "2 distinct times"),
        ({"time": DAY / 24}, {}, "look like days"),
        ({"time": DAY / 6}, {}, "trend"),
        ({"time": DAY}, {"harmonics": 4}, "9 are needed"),
        ({"time": DAY}, {"harmonics": 0}, "1 to 6"),
        ({"time": DAY, "run": list("abcdefgh")}, {"covariates": "run"}, "covariates"),
        ({"time": DAY, "age": [*"1234567", "7 y"]}, {"covariates": "age"}, "also 7 y"),
        ({"time": DAY}, {"covariates": "sex"}, "no column"),
        ({"time": DAY}, {"method": "population"}, "subjects"),
        ({"time": DAY}, {"method": "rain"}, "one of"),
        ({"time": DAY}, {"method": "jtk", "harmonics": 2}, "JTK cannot"),
        ({"time": DAY}, {"period": 0}, "above 0"),
        ({"time": DAY}, {"period": (28, 20)}, "rising range"),
        ({"time": DAY}, {"time_unit": "passages"}, "give `period=`"),
        ({"time": DAY}, {"fdr": 5}, "between 0 and 1"),
        ({"time": DAY}, {"reference": "WT"}, "`compare=`"),
    ],
)
def test_refusals(timed, rng, sheet, options, message):
    with pytest.raises(InputError, match=message):
        rhythms(timed(rng.normal(size=(8, 3)), **sheet), **options)
