"""Series from samples, the map, its band and the sentence."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import genedial
from genedial.align import align
from genedial.errors import InputError

T = np.arange(0, 48, 2.0)


@pytest.fixture(scope="module")
def slower(dataset, process):
    genes = process(0)
    return dataset(a=(T, genes(T)), b=(T, genes((T - 6) / 1.5)))


def test_the_sentence_gives_the_stretch_and_shift(slower):
    found = align(slower, time_unit="minutes")
    assert found.sentence.startswith("b runs 1.5") and "times slower than a" in found.sentence
    assert "minutes later" in found.sentence and found.map.shift.value == pytest.approx(6, abs=0.5)
    back = align(slower, series=["b", "a"])
    assert back.map.stretch.value == pytest.approx(1 / found.map.stretch.value, rel=0.002)
    assert "times faster" in back.sentence and back.score == pytest.approx(found.score)
    table = found.map.to_frame()
    assert (table["status"][T < 27] == "ok").all() and table["time_b"][T > 29].isna().all()


def test_the_band_covers_the_truth(dataset, process):
    covered, widths, errors = [], [], []
    for seed in range(12):
        genes = process(seed)
        data = dataset(a=(T, genes(T, 0.5)), b=(T, genes((T - 3) / 1.3, 0.5)))
        table = align(data, resamples=60, jobs=1).map.to_frame().dropna()
        covered += list((3 + 1.3 * table["time_a"]).between(table["lower"], table["upper"]))
        widths.append((table["upper"] - table["lower"]).median())
        errors += list(table["time_b"] - 3 - 1.3 * table["time_a"])
    needed = 2 * 1.96 * np.std(errors)
    assert np.mean(covered) > 0.9 and np.median(widths) < min(1.05 * needed, 6)
    # Each run measures its own scatter, on 15 degrees of freedom.
    assert max(widths) < needed * np.sqrt(chi2.ppf(1 - 0.05 / 12, 15) / 15)


def test_a_stall_is_named(dataset, process):
    genes, state = process(0), np.minimum(T, np.maximum(20, T - 10))
    found = align(dataset(a=(T, genes(T)), b=(T, genes(state))))
    (stall,) = found.map.stalls
    assert (stall.start, stall.end) == pytest.approx((20, 30), abs=2)
    assert "b stalls from 20 to" in found.sentence


@pytest.mark.parametrize("ends", ["closed", "open", "local"])
@pytest.mark.parametrize("kind", ["unrelated", "levels only", "shuffled", "reversed", "flat"])
def test_no_timing_for_series_that_do_not_correspond(dataset, process, kind, ends):
    genes, levels = process(0), np.linspace(0, 12, 100)
    a, b = {
        "unrelated": (genes(T), process(1)(T)),
        "levels only": (levels + genes(T), levels + process(1)(T)),
        "shuffled": (genes(T), genes(genes.rng.permutation(T))),
        "reversed": (genes(T), genes(T[::-1])),
        "flat": (genes(T), np.ones((len(T), 100))),
    }[kind]
    found = align(dataset(a=(T, a), b=(T, b)), ends=ends)
    assert found.sentence.startswith("No timing") and found.status != "ok"
    assert np.isnan(found.map.time_b).all() and np.isnan(found.summary()["shift"])


def test_the_mouse_runs_ahead(study):
    found = align(study("neural-human-mouse", scale="none"), series=["human", "mouse"])
    assert found.map.stretch.upper < 0.6 and "times faster than human" in found.sentence


def test_cyclic_ends_fold_days_and_report_a_small_shift(dataset, process):
    clock, t = process(0, 200, (24, 24)), np.arange(0, 49, 4.0)
    found = align(dataset(a=(t, clock(t)), b=(t, clock(t + 1))), ends="cyclic", time_unit="hours")
    assert found.map.shift.value == pytest.approx(-1, abs=0.2) and len(found.pair.a) == 6
    assert "hours earlier than a" in found.sentence


def test_replicates_are_averaged_round_missing_values(dataset):
    a = np.array([[0, 1], [2, np.nan], [4, 4]])
    found = align(dataset(a=([0, 0, 5], a), b=([5, 0], [[4, 4], [1, 1]])), resamples=0)
    assert found.score == 0 and found.pair.a.values.tolist() == [[1, 1], [4, 4]]


def test_cells_along_a_pseudotime(dataset, process):
    genes = process(0, periods=(0.8, 3))
    t, u = genes.rng.uniform(size=(2, 3000))
    found = align(dataset(a=(t, genes(t, 1)), b=(u, genes(u**2, 1))))
    table = found.map.to_frame().dropna().query("time_a > 0.1")
    assert len(found.pair.a) == 100 and "uneven" in found.sentence
    assert table["time_b"].to_numpy() == pytest.approx(np.sqrt(table["time_a"]), abs=0.05)


def test_without_a_series_column_the_condition_or_the_file_is_meant(slower):
    values, sheet = slower.to_frame(), slower.samples[["series", "time"]]
    by_condition = sheet.rename(columns={"series": "condition"})
    expected = align(slower, resamples=0).score
    for table in (by_condition, by_condition.assign(subject=sheet.index)):
        data = genedial.as_dataset(values, samples=table, scale="none")
        assert align(data, resamples=0).score == expected
    a, b = (
        genedial.as_dataset(part, samples=sheet[["time"]], scale="none")
        for part in (values[:24], values[24:].iloc[:, ::-1])
    )
    assert align(a, b, resamples=0).score == pytest.approx(expected)


def test_weights_windows_and_normalising(slower, dataset):
    weights = pd.Series(0.0, slower.genes[10:])
    few = align(slower.select(slower.genes[:10]), resamples=0)
    assert align(slower, weights=weights, resamples=0).score == pytest.approx(few.score)
    parts = align(slower, series=["a@:10", "a@20:30"], resamples=0).pair
    assert (parts.a.time[-1], parts.b.time[0], parts.b.time[-1]) == (10, 20, 30)
    a = slower.values[:24]
    scaled = dataset(a=(T, a), b=(T, 3 * a + 5))
    assert align(scaled, normalise="standardise", resamples=0).score == pytest.approx(0, abs=1e-9)
    assert any("normalise=" in note for note in align(scaled, resamples=0).notes)


def test_jobs_do_not_change_the_result(slower):
    assert align(slower, jobs=1).summary() == align(slower, jobs=2).summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"series": ["a", "c"]}, "no series 'c'"),
        ({"series": ["a@0:1", "b"]}, "two different times"),
        ({"series": "a"}, "Two series are needed"),
        ({"ends": "cyclic", "period": 500}, "`period=`"),
        ({"weights": {"g1": "heavy"}}, "weight"),
        ({"variance_filter": 50}, "quantile"),
    ],
)
def test_bad_input(slower, options, message):
    with pytest.raises(InputError, match=message):
        align(slower, **options)


@pytest.mark.parametrize(("unit", "shift"), [("minutes", 6), ("hours", 0.1), ("", 6)])
def test_times_that_spell_their_unit_are_converted(slower, unit, shift):
    sheet = slower.samples[["series"]].assign(time=[f"{t:g} min" for t in slower.time])
    data = genedial.as_dataset(slower.to_frame(), samples=sheet, scale="none")
    found = align(data, time_unit=unit)
    assert found.map.shift.value == pytest.approx(shift, rel=0.1)
    assert f"{unit or 'minutes'} later" in found.sentence


@pytest.mark.parametrize(
    ("column", "words"),
    [("time", "later by"), ("day", "days later"), ("dose", "units of dose later")],
)
def test_the_unit_is_the_sheets_own(slower, column, words):
    sheet = slower.samples[["series"]].assign(**{column: slower.time})
    data = genedial.as_dataset(slower.to_frame(), samples=sheet, scale="none", time_column=column)
    assert words in align(data).sentence


@pytest.mark.parametrize("name", ["a", "b"])
@pytest.mark.parametrize("ends", ["closed", "open"])
def test_a_gap_is_named_and_left_out_of_the_pace(dataset, process, name, ends):
    genes, longer = process(0), np.arange(0, 60, 2.0)
    plain, inserted = (T, genes(T)), (longer, np.insert(genes(T), 10, process(1)(T[:6]), axis=0))
    data = dataset(a=plain, b=inserted) if name == "b" else dataset(a=inserted, b=plain)
    found = align(data, gaps=True, ends=ends)
    assert found.summary()["gaps"] == [{"series": name, "start": 20, "end": 30}]
    assert f"{name} has a gap from 20 to 30" in found.sentence and "times" not in found.sentence
    assert found.map.stretch.value == pytest.approx(1, abs=0.05)


def test_subjects_who_differ_widen_the_shift(process):
    clock, t = process(0, 300, (24, 24)), np.arange(0, 24, 4.0)
    own = [-1.5, 0, 1.5, -1, 0.5, 2]
    values = pd.DataFrame(np.vstack([clock(t - hours) for hours in own])).add_prefix("g")
    sheet = pd.DataFrame({"time": np.tile(t, 6), "condition": np.repeat(["a", "b"], 18)})

    def shift(subjects):
        data = genedial.as_dataset(
            values, samples=sheet.assign(subject=np.repeat(subjects, 6)), scale="none"
        )
        return align(data, by="condition", ends="cyclic", keep_suspects=True).map.shift

    strangers, paired = shift(list("ABCDEF")), shift(list("ABCABC"))
    assert strangers.lower < -1.5 and strangers.upper > 2.5
    assert -1 < paired.lower < 0.5 < paired.upper < 2


def test_a_failed_library_is_named_and_left_out(study):
    data = study("mouse-liver-hfd")
    counts = pd.DataFrame(data.counts, data.samples.index, data.genes).iloc[:, ::5]
    counts.iloc[3] = np.random.default_rng(0).binomial(counts.iloc[3].astype(int), 1e-4)
    spoiled, name = genedial.as_dataset(counts, samples=data.samples), counts.index[3]
    found = align(spoiled, resamples=0)
    assert name in " ".join(found.notes[:2])
    assert found.score == pytest.approx(align(spoiled.exclude(name), resamples=0).score)
    assert align(spoiled, resamples=0, keep_suspects=True).score > 1.1 * found.score


def test_one_call_does_and_says_all(slower):
    found = genedial.align(slower, tests=True, ward=True, per_gene=True)
    assert list(found.analyses) == ["per_gene", "tests", "ward"] and len(found.describe()) == 5
    assert {"p_warp", "ward", "classes"} <= set(found.summary())
    assert all(len(repr(each)) < 500 and each.plot() for each in (found, *found.analyses.values()))
    assert not any("--" in text for text in (*found.notes, *found.describe()))


def test_series_are_found_in_any_column_and_a_bad_array_is_named(dataset, process):
    genes, t = process(0, 300, (24, 24)), np.arange(0, 24, 2.0)
    a, b = genes(t), genes(t - 2)
    b[5] += genes.rng.normal(0, 4, 300)
    data = dataset(LD=(t, a), LL=(t, b))
    sheet = data.samples[["series", "time"]].rename(columns={"series": "Light regime"})
    for ends, times in (("cyclic", 11), ("closed", 12)):
        found = align(data.to_frame() + 8, samples=sheet, series=["LD", "LL"], ends=ends)
        assert len(found.pair.b) == times and "s17" in " ".join(found.notes)


def test_neighbours_in_a_bin_are_not_called_replicates(slower, dataset, process):
    assert "with no replicates" in " ".join(align(slower, bins=12).notes)
    genes, twice = process(0), T.repeat(2)
    replicated = dataset(a=(twice, genes(twice)), b=(twice, genes(twice - 2)))
    assert "genes and replicates differ" in " ".join(align(replicated, bins=12).notes)
