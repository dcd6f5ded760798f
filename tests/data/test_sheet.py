import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from genedial import InputError, as_dataset

NAMES = ["001", "NA", "1e5", "=1+1"]
VALUES = pd.DataFrame({"PER1": [5.5, 6, 7, 8], "DBP": [4.5, 4, 3, 2]}, index=NAMES)


def load(time_column=None, **columns):
    sheet = pd.DataFrame({"sample": NAMES, **columns})
    return as_dataset(VALUES, samples=sheet, time_column=time_column)


def series(**columns):
    return load(**columns).series_codes().tolist()


def test_a_messy_sheet_equals_a_clean_one():
    clean = load(time=[1, 2, 3, 4], subject=list("aabb"))
    messy = pd.DataFrame(
        {
            " TIME": ["ZT4", "nonsense", "3,0", "02:00", " 1", ""],
            "Sample ": ["=1+1", "extra", "1e5 ", "NA", " 001", "extra"],
            "Subject": ["b", "c", " b", "a ", "a", ""],
        }
    )
    before = messy.copy()
    data = as_dataset(VALUES, samples=messy)
    pd.testing.assert_frame_equal(data.samples, clean.samples)
    pd.testing.assert_frame_equal(messy, before)
    assert data.samples.index.tolist() == NAMES


def test_samples_are_found_in_the_index_or_another_column():
    sheet = pd.DataFrame({"time": [4, 3, 2, 1], "id": NAMES[::-1]})
    for form in sheet, sheet.set_index("id"), sheet.set_index("id").assign(sample="mouse 1"):
        assert as_dataset(VALUES, samples=form).time.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (NAMES[1:], "no row for 001"),
        ([*NAMES, "1e5"], "lists 1e5 more than once"),
        (["a", "b"], "It lists a, b"),
    ],
)
def test_a_missing_or_repeated_sample_is_named(names, message):
    with pytest.raises(InputError, match=message):
        as_dataset(VALUES, samples=pd.DataFrame({"sample": names}))


def test_defaults_pool_nothing_and_are_known_to_be_defaults():
    data = load(time=[1, 2, 3, 4], condition="WT")
    assert data.series_codes().tolist() == [0, 1, 2, 3]
    assert data.samples["subject"].tolist() == NAMES
    given = [data.sheet_has(name) for name in ("Time", "condition", "subject", "series", "age")]
    assert given == [True, True, False, False, False]


def test_a_series_is_a_subject_within_its_condition_and_study():
    assert series(subject="a", Condition=["WT", "WT", "KO", "KO"]) == [0, 0, 1, 1]
    assert series(subject="a", study=list("xxyy")) == [0, 0, 1, 1]
    assert series(subject="a", condition=list("wxyz"), series=list("ssst")) == [0, 0, 0, 1]


@pytest.mark.parametrize("blank", [None, np.nan, "", " ", "NA"])
@pytest.mark.parametrize("column", ["subject", "series"])
def test_blank_cells_pool_nothing(column, blank):
    assert series(**{column: [blank, blank, "001", "001"]}) == [0, 1, 2, 2]


def test_only_full_dates_split_visits():
    dates = ["2024-03-01", "2024-03-04", "2024-03-08", "2024-03-08"]
    assert series(subject="a", Date=dates) == [0, 0, 1, 1]
    assert series(subject="a", time=[f"{day} 08:00" for day in dates]) == [0, 0, 1, 1]
    assert series(subject="a", date=[dates[0], None, dates[2], None]) == [0, 1, 2, 3]
    assert series(subject="a", date=[45352, 45355, 45359, 45359]) == [0, 0, 1, 1]
    assert series(subject="a", date=dates, series="one") == [0, 0, 0, 0]
    assert series(subject="a", time=[0, 100, 200, 300]) == [0, 0, 0, 0]
    assert series(subject="a", date=[1, 10, 20, 30]) == [0, 0, 0, 0]


def test_dated_times_count_from_their_own_series_first_midnight():
    dates, clock = ["2024-03-01", "2024-03-02", "2024-06-01", "2024-06-01"], ["23:00", "01:00"] * 2
    stamps = [" ".join(pair) for pair in zip(dates, clock, strict=True)]
    for data in load(subject="a", time=stamps), load(subject="a", time=clock, date=dates):
        assert data.time.tolist() == [23, 25, 23, 1]
        again = as_dataset(data, species="human")
        assert (again.time.tolist(), again.series_codes().tolist()) == (
            [23, 25, 23, 1],
            [0, 0, 1, 1],
        )
    assert load(subject="a", time=[0, 20, 0, 4], date=dates).time.tolist() == [0, 20, 0, 4]


def test_another_column_can_hold_the_times():
    data = load("zt", ZT=["ZT2", "", "6", "8"], time=list("abcd"))
    assert_allclose(data.time, [2, np.nan, 6, 8])
    with pytest.raises(InputError, match="no column 'hour'"):
        load("hour", time=1)


@pytest.mark.parametrize(
    ("times", "note"), [(["T1", "T2", "T3", "T4"], "labels such as 'T1'"), ("2024-03-01", "dates")]
)
def test_labels_and_bare_dates_are_not_times(times, note):
    data = load(time=times)
    assert np.isnan(data.time).all()
    assert not data.sheet_has("time")
    assert note in data.notes[0]


def test_samples_are_filtered_by_value():
    data = load(time=[8, 8, 12, 16], group=["WT", " KO", None, "ko"], litter=[1, np.nan, 2, 2])
    assert data.where(time="8").samples.index.tolist() == NAMES[:2]
    assert data.where(Group=["wt", "KO"], litter=1).samples.index.tolist() == NAMES[:1]
    with pytest.raises(InputError, match=r"No group is het; it has WT, KO\."):
        data.where(group="het")


def _sheet_of(names=("a1", "a2", "a3"), **columns):
    values = pd.DataFrame({"g": [1.0, 2, 3], "h": [5.0, 4, 2]}, ["a1", "a2", "a3"])
    return as_dataset(values, samples=pd.DataFrame({"sample": names, **columns}))


@pytest.mark.parametrize("slip", ["wt", "WT.", "ＷＴ"])
def test_a_label_typed_another_way_stays_in_its_group(slip):
    data = _sheet_of(subject=["m1", "M1", "m1"], condition=[slip, "WT", "WT"], time=[0, 4, 8])
    assert len(data.where(condition="WT")) == 3 and not data.series_codes().any()
    assert f"In the column condition, read {slip!r} as 'WT'." in data.notes


def test_genotypes_that_differ_by_case_stay_apart():
    assert _sheet_of(condition=["AA", "Aa", "aa"]).column("condition").nunique() == 3


def test_samples_are_matched_in_another_letter_case():
    assert _sheet_of(["A3", "A1", "a2"], time=[3, 1, 2]).time.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("sources", "series"),
    [
        (["liver", "liver", "lung", "lung"], [0, 0, 1, 1]),
        (["liver_ZT0", "liver_ZT12", "lung ZT0", "lung ZT12"], [0, 0, 1, 1]),
        (["liver ZT0 rep1", "liver ZT12 rep1", "liver ZT0 rep2", "liver ZT12 rep2"], [0, 0, 0, 0]),
        (["blood, morning", "blood, evening"] * 2, [0, 0, 0, 0]),
    ],
)
def test_a_source_splits_a_series_only_where_it_names_tissues(sources, series):
    sheet = pd.DataFrame({"time": [0, 12, 0, 12], "subject": "a", "source_name": sources})
    data = as_dataset(pd.DataFrame({"g1": [5.5, 6, 7, 8]}), samples=sheet)
    assert data.series_codes().tolist() == series
