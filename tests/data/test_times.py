from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from genedial import InputError, circular
from genedial.data.times import parse_times

SPELLINGS = {
    8.5: [
        *["8.5", " 8,5 ", "08:30", "8:30:00", "8:30 AM", "8.30am", "ZT8.5", "zt 8,5", "ZT08:30"],
        *["8h30", "8.5 h", "510 min", "0830", "2024-03-01 08:30", "2024-03-01T08:30:00+01:00"],
        *["1 Mar 2024 8:30", "March 1, 2024 8:30 am", "1.3.2024 08:30", "3/1/24 8:30"],
        *["1899-12-30 08:30:00", time(8, 30), timedelta(hours=8.5), datetime(2024, 3, 1, 8, 30)],
    ],
    20.5: ["8:30 PM", "8:30p.m.", "20:30", "2024-03-01 8:30 PM"],
    0: ["12 am", "midnight", "00:00", "ZT0"],
    12: ["12 PM", "noon"],
    32: ["CT32", "32:00", "1 day, 8:00:00", timedelta(hours=32), 32],
    -1.5: ["-1.5", "−1,5", "-1:30"],
    np.nan: ["", " ", "NA", None, np.nan],
}


def parse(*cells):
    return parse_times(pd.Series(cells, dtype=object, name="time"))


@pytest.mark.parametrize(("cell", "hours"), [(c, h) for h, all in SPELLINGS.items() for c in all])
def test_every_spelling_is_read(cell, hours):
    assert_allclose(parse(cell), [hours])


@pytest.mark.parametrize("cell", ["T3", "8:75", "13 pm", "inf", "1e999", "2024-02-31 08:00", "8-9"])
def test_what_is_no_time_is_named(cell):
    with pytest.raises(InputError, match=f"{cell}.*time of 1"):
        parse("8", cell)


def test_times_either_side_of_midnight_average_to_midnight():
    for hours in parse("23:00", "01:00"), parse("2024-03-01 23:00", "2024-03-02 01:00"):
        assert circular.distance(circular.mean(hours), 0) < 1e-9


def test_dates_keep_elapsed_time():
    assert parse("2024-02-28 23:00", "2024-02-29", "2024-03-01 01:00").tolist() == [23, 24, 49]
    stamps = pd.Series(pd.to_datetime(["2024-03-01 23:00", None, "2024-03-02 00:00"]))
    assert_allclose(parse_times(stamps), [23, np.nan, 24])


def test_the_column_settles_the_order_of_day_and_month():
    assert parse("12/3/2024 8:00", "13/3/2024 8:00").tolist() == [8, 32]
    assert parse("3/12/2024 8:00", "3/13/2024 8:00").tolist() == [8, 32]
    with pytest.raises(InputError, match="day or its month first"):
        parse("1/3/2024 8:00", "2/3/2024 8:00")


@given(st.lists(st.text("0123456789:/-., ztapmhe", max_size=18) | st.text(), max_size=4))
def test_any_text_is_read_or_refused(cells):
    try:
        assert not np.isinf(parse(*cells)).any()
    except InputError as error:
        assert "time" in str(error)
