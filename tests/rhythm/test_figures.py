import numpy as np
import pytest
import statsmodels.api as sm

from genedial import InputError, circular
from genedial.plot import rhythms as plots
from genedial.rhythm import rhythms

TIME, PEAKS = np.tile(np.arange(0, 24, 2), 3), np.array([18.5, 2.5, 10.5])


@pytest.fixture
def result(timed, rng, wave):
    offsets = np.repeat([0, 5, 10], 12)[:, None]
    values = wave(TIME, PEAKS) + offsets + rng.normal(0, 0.01, (36, 3))
    return rhythms(timed(values, time=TIME, subject=np.repeat(list("abc"), 12)))


def test_points_lie_on_the_curve_once_levels_are_removed(result):
    ax = plots.curves(result, "g1")
    time, values = ax.collections[0].get_offsets().T
    np.testing.assert_allclose(values, np.interp(time, *ax.lines[0].get_data()), atol=0.05)
    assert values.mean() == pytest.approx(5, abs=0.01)


def test_the_heat_map_is_sorted_by_peak(result):
    ax = plots.heatmap(result)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["g1", "g2", "g0"]
    assert ax.images[0].get_array().argmax(axis=1).tolist() == [1, 5, 9]


def test_the_polar_histogram_counts_each_peak(result):
    heights = [bar.get_height() for bar in plots.peaks(result).patches]
    assert np.flatnonzero(heights).tolist() == [2, 10, 18]


def test_figures_that_do_not_suit_the_result_are_refused(result):
    with pytest.raises(InputError, match="needs a comparison"):
        plots.changes(result)
    with pytest.raises(InputError, match="needs a scan"):
        plots.spectrum(result)
    with pytest.raises(InputError, match="no gene 'Per9'"):
        plots.curves(result, "Per9")


def night(ax):
    return [(patch.get_x(), patch.get_width()) for patch in ax.patches]


def test_night_is_shaded_only_where_it_is_known(timed, wave, result):
    assert night(plots.curves(result, "g0")) == []
    assert night(plots.curves(result, "g0", dark=(20, 6))) == [(20, 4), (0, 6)]
    ax = plots.curves(rhythms(timed(wave(TIME), time=[f"ZT{t}" for t in TIME])), "g0")
    assert night(ax) == [(12, 12)] and ax.get_xlabel() == "Time (ZT)"


def test_the_band_is_that_of_least_squares_and_an_outlier_is_named(timed, rng, wave):
    time = rng.uniform(0, 20, 30)
    values = wave(time) + rng.normal(0, 0.1, (30, 1)) + 2 * np.eye(30)[:, [7]]
    result = rhythms(timed(values, time=time), keep_suspects=True)
    terms = sm.add_constant(circular.to_unit(time))
    lower, upper = sm.OLS(values, terms).fit().get_prediction(terms).conf_int().T
    np.testing.assert_allclose(result.courses[""].margin(0, time), (upper - lower) / 2)
    ax = plots.curves(result, "g0")
    assert [text.get_text() for text in ax.texts] == ["s7"]
    assert ax.collections[0].get_zorder() > ax.lines[0].get_zorder()


def test_the_heat_map_takes_any_genes_or_a_class(timed, rng, wave):
    ko = np.arange(36) >= 24
    values = wave(TIME, PEAKS, 1 - np.outer(ko, [0, 1, 0])) + rng.normal(0, 0.02, (36, 3))
    result = rhythms(timed(values, time=TIME, group=np.where(ko, "KO", "WT")), compare="group")
    for options, rows in [({"genes": ["g0", "g2"]}, ["g2", "g0"]), ({"change": "lost"}, ["g1"])]:
        assert [
            label.get_text() for label in plots.heatmap(result, **options).get_yticklabels()
        ] == rows


def test_twelve_tissues_have_twelve_colours(timed, rng):
    data = timed(rng.normal(size=(72, 1)), time=np.arange(72) % 6 * 4, organ=np.arange(72) // 6)
    assert (
        len({line.get_color() for line in plots.curves(rhythms(data, by="organ"), "g0").lines})
        == 12
    )
