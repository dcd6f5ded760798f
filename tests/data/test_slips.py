"""Ordinary slips in scales, times and labels are put right, or refused by name."""

import io

import numpy as np
import pandas as pd
import pytest

import genedial
from genedial import InputError


def with_sheet(**columns):
    sheet = pd.DataFrame(columns).rename(index=lambda row: f"s{row}")
    values = pd.DataFrame({"Dbp": 5.5, "Per1": 7.5}, sheet.index)
    return genedial.as_dataset(values, samples=sheet)


@pytest.mark.parametrize("word", ["Unknown", "na", "null", "N/A", "[Not Available]"])
def test_strangers_without_a_name_stand_alone(word):
    assert with_sheet(subject=[word, word, "x", "x"]).series_codes().tolist() == [0, 1, 2, 2]


@pytest.mark.parametrize("column", ["tissue", "Cell type", "cell_type", "genotype"])
@pytest.mark.parametrize("unit", ["subject", "series"])
def test_one_subjects_tissues_are_separate_series(column, unit):
    data = with_sheet(**{unit: [1, 1, 1, 2], column: ["a", "b", "a", "a"]})
    assert data.series_codes().tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(
    ("written", "hours"),
    [
        (["18:00", "22:00", "02:00", "06:00"], [18, 22, 26, 30]),
        (["00:00", "02:00", "20:00", "22:00"], [24, 26, 20, 22]),
        (["08:00", "14:00", "20:00", "02:00"], [8, 14, 20, 26]),
        (["00:00", "06:00", "12:00", "18:00"], [0, 6, 12, 18]),
        (["12:00", "00:00", "06:00", "18:00"], [12, 0, 6, 18]),
        ([45360.75, 45361, 45361.25], [18, 24, 30]),
        (["liver ZT0", "liver_ZT16_rep2", "WT CT4.5 (a)", "mouse 2, 8 h"], [0, 16, 4.5, 8]),
    ],
)
def test_times_become_elapsed_hours(written, hours):
    np.testing.assert_allclose(with_sheet(time=written, subject="one").time, hours)


@pytest.mark.parametrize(
    ("time", "cause"),
    [
        (np.arange(6) * 240, "minutes"),
        (np.arange(6) * 14400, "seconds"),
        (np.random.default_rng(0).integers(1440, size=150), "minutes"),
        (np.arange(6) / 6, "days"),
        (np.arange(12) / 6, "days"),
        ([830, 1230, 2030], "colon"),
    ],
)
def test_other_units_are_not_taken_for_hours(time, cause):
    with pytest.raises(InputError, match=cause):
        with_sheet(time=time).require_hours()


@pytest.mark.parametrize(
    "time", [np.arange(0, 240, 2), [8, 12, 16, 344, 348], [0, 0.5, 1, 2], ["0 h", "240 h"]]
)
def test_long_and_short_studies_in_hours_pass(time):
    data = with_sheet(time=time)
    data.require_hours()
    assert data.time[1] in (2, 12, 0.5, 240)


@pytest.mark.parametrize("scale", ["auto", "log2"])
def test_a_zero_far_below_every_intensity_is_missing(scale):
    rng = np.random.default_rng(0)
    logs = rng.normal(22, 2, (6, 200))
    values = np.round(2**logs) if scale == "auto" else logs.copy()
    lost = rng.random(logs.shape) < 0.1
    found = genedial.as_dataset(pd.DataFrame(np.where(lost, 0, values)), scale=scale)
    np.testing.assert_allclose(found.values, np.where(lost, np.nan, logs), atol=1e-3)


def test_the_zeros_of_a_shallow_library_are_real():
    counts = np.random.default_rng(0).poisson(np.geomspace(0.1, 30, 400), (6, 400))
    logs = np.log2(1e6 * counts / counts.sum(axis=1, keepdims=True) + 1)
    np.testing.assert_array_equal(genedial.as_dataset(pd.DataFrame(logs)).values, logs)


@pytest.mark.parametrize("base", [np.e, 10, 2])
def test_normalised_logs_of_any_base_become_log2(base):
    counts = np.random.default_rng(0).poisson(np.geomspace(0.1, 3000, 400), (6, 400))
    amounts = 1e6 * counts / counts.sum(axis=1, keepdims=True) + 1
    found = genedial.as_dataset(pd.DataFrame(np.log(amounts) / np.log(base)))
    np.testing.assert_allclose(found.values, np.log2(amounts))


def test_a_header_can_name_the_times_and_their_unit():
    hours = with_sheet(**{"Time (h)": [0, 240, 480]})
    hours.require_hours()
    assert hours.time.tolist() == [0, 240, 480]
    with pytest.raises(InputError, match="look like minutes"):
        with_sheet(time_min=[0, 10, 20]).require_hours()
    assert with_sheet(time=["0 min", "30 min"]).time_unit == "minutes"
    assert np.isnan(with_sheet(survival_days=[3, 4], time_to_death_days=[3, 4]).time).all()


def test_zeitgeber_time_is_remembered():
    sheets = [{"time": ["CT0", "CT4"]}, {"ZT": [0, 4]}, {"time": [0, 4]}]
    assert [with_sheet(**sheet).zeitgeber for sheet in sheets] == ["CT", "ZT", None]


@pytest.mark.parametrize("lost", range(6))
def test_a_lost_sample_does_not_move_the_start_of_a_course(lost):
    for course in ([7, 11, 15, 19, 23, 27], [0, 4, 8, 12, 16, 20]):
        hours = np.delete(course, lost).tolist()
        assert with_sheet(time=[f"{h % 24}:00" for h in hours], subject="a").time.tolist() == hours


def test_other_headings_give_times_unless_their_numbers_may_only_count():
    for sheet in ({"Hour": [2, 6]}, {"zeitgeber_time": [2, 6]}, {"Timepoint": ["CT2", "CT6"]}):
        assert with_sheet(**sheet).time.tolist() == [2, 6]
    assert np.isnan(with_sheet(Timepoint=[1, 2]).time).all()


def test_warnings_come_first_and_the_scale_is_stated_once_and_last():
    values = pd.DataFrame({"Dbp": [np.nan, 900, 70], "Per1": [np.nan, 300, 80]}, list("abc"))
    data = genedial.as_dataset(
        values, samples=pd.DataFrame({"subject": ["x", "x", None]}, list("abc"))
    )
    for notes in (data.exclude("b").notes, genedial.as_dataset(data, species="mouse").notes):
        assert [note for note in notes if note.startswith("Scale")] == [notes[-1]]
    assert data.notes[0] == "Every value is blank in a."


def test_delta_ct_with_no_telling_name_is_asked_about(study, cli, tmp_path):
    data = study("mouse-liver-hfd")
    genes = ["Arntl", "Per1", "Per2", "Cry1", "Nr1d1", "Dbp", "Clock", "Gapdh"]
    logs = pd.DataFrame(data.panel(genes)[0], data.samples.index, genes)
    logs["Gapdh"] += 4
    delta = logs.rsub(logs["Gapdh"], axis=0)
    twice = (delta - delta[data.has("condition", "HFD")].mean()).drop(columns="Gapdh")
    calibrated = [twice, twice - twice[data.time == 0].mean(), twice - twice.iloc[0]]
    for table, mark in [(delta, "Gapdh, an abundant"), *((t, "around zero") for t in calibrated)]:
        with pytest.raises(InputError, match=mark):
            genedial.predict(table, genedial.load_model("mouse").core)
        table.to_csv(path := tmp_path / "plate.csv")
        refused = cli("rhythms", path)
        assert refused.status == 2 and mark in refused.err
        peaks = genedial.rhythms(genedial.read(path, scale="ct")).table.set_index("gene")["peak"]
        assert 8 < peaks["Dbp"] < 12
    for table in (logs, -delta, (logs - logs.mean()) / logs.std()):
        assert genedial.as_dataset(table).scale == "log2"


@pytest.mark.parametrize(
    "title", ["Hours after dawn", "Time post dex (h)", "collection_time", "time:ch1"]
)
def test_a_heading_of_hours_from_a_cue_gives_the_times(title):
    assert with_sheet(**{title: [0, 4]}).time.tolist() == [0, 4]


@pytest.mark.parametrize("title", ["Hours post mortem", "Time since meal (h)", "hours_awake"])
def test_a_column_that_may_hold_the_times_is_named(title):
    data = with_sheet(**{title: [0, 4]})
    assert np.isnan(data.time).all() and f"{title!r} holds their times" in data.notes[0]


@pytest.mark.parametrize(
    "title", ["donor", "Participant", "patient_id", "Individual", "Subject No."]
)
def test_a_donor_is_a_subject(title):
    data = with_sheet(**{title: ["a", "b", "a"]})
    assert data.series_codes().tolist() == [0, 1, 0] and data.sheet_has("subject")
    assert data.column(title).tolist() == ["a", "b", "a"]


def test_a_status_or_two_kinds_of_person_name_no_subject():
    assert not with_sheet(patient=["yes", "no", "yes"]).sheet_has("subject")
    data = with_sheet(donor=[1, 1, 2], patient=[1, 2, 3])
    assert not data.sheet_has("subject") and "could be donor, patient" in data.notes[0]


def test_the_command_reads_a_donor_and_hours_after_dawn(cli, tmp_path):
    made = genedial.simulate(subjects=2)
    made.write(tmp_path)
    titles = {"time": "Hours after dawn", "subject": "Donor"}
    made.samples[list(titles)].rename(columns=titles).to_csv(sheet := tmp_path / "sheet.csv")
    table = pd.read_table(
        io.StringIO(cli("predict", tmp_path, "--samples", sheet, "--model", "mouse").out)
    )
    clean = genedial.predict(tmp_path, "mouse").table
    np.testing.assert_allclose(table[["offset", "draws"]], clean[["offset", "draws"]], atol=1e-5)


@pytest.mark.parametrize(
    "dates", [["1-Mar", "7-Sep"], ["Sep-07"], ["2019-03-01"], ["43525", "43715"]]
)
def test_genes_that_became_dates_are_named(dates, cli, tmp_path):
    values = pd.DataFrame(5.5, ["a", "b"], [*dates, *(f"g{i}" for i in range(9)), "7SK", "5-8S"])
    assert f"SEPT2: {', '.join(dates)}. " in genedial.as_dataset(values).notes[0]
    values.T.rename_axis("gene").to_csv(tmp_path / "x.csv")
    assert dates[0] in cli("inspect", tmp_path / "x.csv").err


def test_numbered_probes_are_no_dates():
    values = pd.DataFrame(5.5, ["a", "b"], [str(n) for n in range(43500, 43560)])
    assert genedial.as_dataset(values).notes == ("Scale: log2.",)


def test_a_job_names_the_call_that_takes_a_reading_option(tmp_path):
    values = pd.DataFrame(np.random.default_rng(0).normal(25, 1, (6, 3))).add_prefix("g")
    sheet = pd.DataFrame({"time": range(0, 24, 4)})
    values.set_axis(list("abcdef")).rename_axis("sample").to_csv(path := tmp_path / "x.csv")
    for data in (values, path):
        with pytest.raises(InputError, match=r"`genedial\.read\(data, scale=\)`"):
            genedial.rhythms(data)
    assert len(genedial.rhythms(genedial.read(values, scale="ct"), samples=sheet).table) == 3


@pytest.mark.parametrize("header", ["Organ", "Brain region", "Body site", "Site", "Sample type"])
def test_a_donors_tissues_are_apart_under_any_usual_header(header):
    sheet = pd.DataFrame({"donor": "d", "time": [0, 6, 0, 6], header: list("aabb")}, list("wxyz"))
    data = genedial.read(pd.DataFrame({"g1": [5.0, 6, 7, 8]}, sheet.index), samples=sheet)
    assert data.series_codes().tolist() == [0, 0, 1, 1]
    assert data.sheet_has("tissue") == (header not in ("Site", "Sample type"))
