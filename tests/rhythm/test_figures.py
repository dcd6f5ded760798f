import numpy as np
import pytest

from genedial import InputError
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
