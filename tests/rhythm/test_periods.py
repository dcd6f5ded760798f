import numpy as np
import pytest

from genedial import InputError, circular
from genedial.rhythm import rhythms
from genedial.rhythm.fit.periodogram import spectrum
from genedial.simulate import cohort

THREE_DAYS = np.arange(0, 72, 2.0)


def test_the_yeast_periods_are_those_of_aach_and_church(study):
    result = rhythms(study("yeast-spellman", scale="none"), period="scan", time_unit="minutes")
    periods = result.periods.set_index("series")
    assert periods.period["alpha"] == pytest.approx(67.5, abs=6.5)
    assert periods.period["cdc15"] == pytest.approx(119, abs=14)
    assert periods.status["elu"] == "too short" and np.isnan(periods.period["elu"])
    assert "elu: too short" in result.answer[-1]


@pytest.mark.parametrize("name", ["mouse-liver-hughes", "mouse-muscle-zhang"])
def test_two_days_of_a_mouse_have_a_period_of_a_day(study, name):
    assert rhythms(study(name), period="scan").period == pytest.approx(24, abs=1)


def test_each_gene_gets_its_own_period_despite_trends_and_gaps(timed, rng, wave):
    periods = np.array([8, 12, 21.3, 24, 30])
    values = 5 + wave(THREE_DAYS, 4, 2, periods) + 0.05 * THREE_DAYS[:, None]
    values[rng.random(values.shape) < [0, 0.2, 0, 0.2, 0]] = np.nan
    table = rhythms(timed(values, time=THREE_DAYS), period="scan").table
    np.testing.assert_allclose(table.period, periods, rtol=0.002)
    np.testing.assert_allclose(table.peak, 4, atol=0.1)
    np.testing.assert_allclose(table.amplitude, 2, rtol=0.005)


def test_the_spectrum_is_that_of_plain_least_squares(rng):
    time, values = rng.uniform(0, 50, 20), rng.normal(size=(20, 1))
    values[3] = np.nan
    seen, grid = ~np.isnan(values[:, 0]), np.linspace(0.02, 0.2, 7)
    line = np.column_stack([np.ones(20), time])

    def left(design):
        return np.linalg.lstsq(design[seen], values[seen])[1][0]

    expected = [
        1 - left(np.hstack([line, circular.to_unit(time, 1 / f)])) / left(line) for f in grid
    ]
    np.testing.assert_allclose(spectrum(values, time, grid), expected)


def test_finds_the_period_of_a_simulated_mutant():
    data = cohort(subjects=2, times=THREE_DAYS, period=21).to_dataset()
    np.testing.assert_allclose(rhythms(data, period=(18, 30)).periods.period, 21, atol=0.3)


@pytest.mark.parametrize(
    ("time", "amplitude", "band", "status"),
    [
        (np.arange(0, 24, 4), 1, "scan", "too short"),
        (np.arange(0, 24, 1), 1, "scan", "too short"),
        (np.arange(0, 24, 1), 1, (20, 28), "too short"),
        (THREE_DAYS, 1, (16, 22), "at the edge of the range"),
        (THREE_DAYS, 0, "scan", "no rhythm"),
    ],
)
def test_gives_no_period_where_there_is_none(timed, rng, wave, time, amplitude, band, status):
    values = wave(time, rng.uniform(0, 24, 50), amplitude) + rng.normal(0, 0.1, (len(time), 50))
    result = rhythms(timed(values, time=time), period=band)
    assert np.isnan(result.period) and result.periods.status[0] == status
    assert (result.table.status == status).mean() > 0.85
    assert result.table.period[result.table.status == status].isna().all()


def test_refuses_periods_finer_than_the_sampling(timed, wave):
    with pytest.raises(InputError, match="under 5"):
        rhythms(timed(wave(THREE_DAYS), time=THREE_DAYS), period=(1, 3))
