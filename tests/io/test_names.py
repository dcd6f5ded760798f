import pytest

from genedial import read
from genedial.io.layout.names import design


@pytest.mark.parametrize(
    ("names", "times", "replicates"),
    [
        ("ZT0_rep1 ZT0_rep2 zt4_rep1", "0 0 4", "1 2 1"),
        ("CT18 CT18.5 CT19", "18 18.5 19", "1 1 1"),
        ("ZT0.1 ZT0.2 ZT4.1", "0 0 4", "1 2 1"),
        ("ZT00a ZT00b ZT04a", "00 00 04", "a b a"),
        ("0 0 3 3 6", "0 0 3 3 6", "1 2 1 2 1"),
        ("0 0.1 3 3.1 6", "0 0 3 3 6", "1 2 1 2 1"),
        ("0 0,5 1 2.75", "0 0.5 1 2.75", "1 1 1 1"),
        ("0h_1 4h_1 8h_2", "0 4 8", "1 1 2"),
        ("08:00 12:30 20:00", "08:00 12:30 20:00", "1 1 1"),
    ],
)
def test_times_and_replicates(names, times, replicates):
    sheet = design(names.split())
    assert sheet["time"].tolist() == times.split()
    assert sheet["replicate"].tolist() == replicates.split()
    assert sheet.index.is_unique


@pytest.mark.parametrize(
    "names",
    [
        "1 2 3 4",
        "1 2 4 5 6",
        "001 004 008",
        "101 205 309",
        "T1 T2 T3",
        "OCT4 SCT1 ACT2",
        "a_24h b_24h c_24h",
        "ZT0 ZT4 pool",
    ],
)
def test_names_that_are_not_times(names):
    assert design(names.split()) is None


def test_the_rest_of_a_name_is_the_condition_as_in_a_real_sheet(shared, study):
    data = read(shared / "data" / "mouse-liver-hfd" / "expression.tsv.gz")
    sheet = study("mouse-liver-hfd").samples
    assert data.time.tolist() == sheet["time"].tolist()
    assert data.samples["replicate"].tolist() == sheet["replicate"].tolist()
    assert (data.samples["condition"] == "HFD").equals(sheet["condition"] == "HFD")


def test_a_sheets_times_win_over_the_names(file):
    path = file("gene,ZT0,ZT4\nPer1,5.5,6.5\n")
    timed, untimed = "sample,time\nZT0,7\nZT4,11\n", "sample,subject\nZT4,b\nZT0,a\n"
    assert read(path, samples=file(timed, "s.csv")).time.tolist() == [7, 11]
    data = read(path, samples=file(untimed, "s.csv"))
    assert (data.time.tolist(), data.samples["subject"].tolist()) == ([0, 4], ["a", "b"])


@pytest.mark.parametrize(
    "form",
    [
        "{group}_ZT{time}_M{animal}",
        "{group}_ZT{time}_M{replicate}",
        "{group}_ZT{time}_{animal}",
        "{group}_ZT{time}_{replicate}_S{animal}_L001",
        "m{animal}_{group}_ZT{time}",
        "GSM10{animal}_{group}_CT{time}_rep{replicate}.CEL",
        "{group}_rep{replicate}_ZT{time}",
        "{group}ZT{time:02}h-{replicate}",
        "{group}.ZT.{time}.{replicate}",
        "{group} {time} hr mouse {replicate}",
        "{group}_T{time}_{replicate}",
        "{group}_{time:02}:00_{replicate}",
    ],
)
def test_animals_and_files_are_no_conditions(form):
    rows = [(g, t, r) for g in ("WT", "Per2KO") for t in range(0, 24, 4) for r in (1, 2, 3)]
    names = [
        form.format(group=g, time=t, replicate=r, animal=i) for i, (g, t, r) in enumerate(rows, 1)
    ]
    sheet = design(names)
    assert sheet["condition"].tolist() == [group for group, _, _ in rows]
    assert [int(time.partition(":")[0]) for time in sheet["time"]] == [time for _, time, _ in rows]


@pytest.mark.parametrize(
    ("endings", "counters"), [((".2", ".3", ".5"), True), (("", ".2"), True), (("", ".5"), False)]
)
def test_a_point_may_part_a_time_from_its_replicate(endings, counters):
    pairs = [(hour, ending) for hour in range(0, 24, 4) for ending in endings]
    times = design([f"CT{hour}{ending}" for hour, ending in pairs])["time"].tolist()
    assert times == [f"{hour}{'' if counters else ending}" for hour, ending in pairs]


def test_measured_times_keep_their_fractions_and_minutes_their_unit():
    times = ["0.2", "0.4", "4.1", "4.7", "8.3", "8.6", "12.9", "12.8"]
    assert design([f"ZT{time}" for time in times])["time"].tolist() == times
    assert design(["0min", "30min", "2h"])["time"].tolist() == ["0 min", "30 min", "2 h"]
    assert design(["OCT4", "OCT6", "OCT8"]) is None
