import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from genedial import circular

times = st.floats(-1000, 1000)


@given(times)
def test_wrap_stays_inside_the_day(time):
    assert 0 <= circular.wrap(time) < 24


@given(times, times)
def test_difference_is_the_shortest_of_all_whole_day_shifts(a, b):
    found = circular.difference(a, b)
    assert -12 < found <= 12
    assert abs(found) == pytest.approx(np.abs(a - b + 24 * np.arange(-90, 91)).min(), abs=1e-9)


@given(times)
def test_unit_circle_round_trip(time):
    assert circular.distance(circular.from_unit(circular.to_unit(time)), time) < 1e-9


def test_mean_and_resultant_agree_with_scipy():
    sample = np.random.default_rng(0).normal(23, 2, 50)
    assert circular.mean(sample) == pytest.approx(stats.circmean(sample, high=24))
    assert circular.resultant(sample) == pytest.approx(1 - stats.circvar(sample, high=24))


def test_arcs_run_forward_and_can_be_the_whole_day():
    assert circular.on_arc([23, 1, 12], 22, 2).tolist() == [True, True, False]
    assert circular.on_arc([0, 12, 23.9], 0, 24).all()
    assert circular.arc_length([22, 0, 5], [2, 24, 5]).tolist() == [4, 24, 0]
