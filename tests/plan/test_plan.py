from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import genedial
from benchmarks.plan import as_planned, course, permuted, rhythm
from genedial.plan import schedules
from genedial.plan.power import Forecast
from genedial.plan.transcriptome import Transcriptome

GENES, CYCLING = 4000, 1200


def simulated(times, seed, *, delay=0, ratio=1, amplitude=None):
    """Independent animals. The same genes each time: the first cycle, and most peak near hour 3."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed)
    size = amplitude or fixed.exponential(0.3, GENES)
    size = ratio * size * (np.arange(GENES) < CYCLING)
    noise, peak = 0.25 * np.sqrt(6 / fixed.chisquare(6, GENES)), fixed.normal(3, 2, GENES)
    times = np.asarray(times, float)
    values = 8 + size * np.cos((times[:, None] - peak - delay) * np.pi / 12)
    names = [f"s{seed}_{row}" for row in range(len(times))]
    values += noise * rng.standard_normal(values.shape)
    frame = pd.DataFrame(values, names, [f"g{gene}" for gene in range(GENES)])
    return frame, pd.DataFrame({"time": times, "group": f"g{seed}"}, names)


def dataset(*groups):
    frame, sheet = map(pd.concat, zip(*groups, strict=True))
    return genedial.as_dataset(frame, samples=sheet, scale="log2")


@pytest.fixture(scope="module")
def pilot():
    return dataset(simulated(np.arange(24), 1))


def test_power_is_that_of_the_noncentral_f_test():
    times, flat = np.array([1.0, 2, 2, 5, 9, 9, 10, 13]), np.zeros((1, 1))
    tissue = Transcriptome("", flat, np.ones((1, 24)), np.array([0.1]), 2, ())
    power = Forecast(tissue, times, None, 0.05).power(0.5)
    for peak in range(24):
        wave = 5 * np.cos((times - peak) * np.pi / 12)
        critical = stats.f.isf(0.05 / 24, 2, 7)  # where no gene cycles, the rule is Bonferroni's
        assert power[peak] == pytest.approx(stats.ncf.sf(critical, 2, 7, 8 * wave.var()))


@pytest.mark.parametrize("hours", [None, (2, 14), (20, 8)])
def test_rhythms_finds_what_was_forecast(pilot, hours):
    plan = genedial.plan(pilot, samples_total=36, hours=hours)
    for row in plan.table.itertuples():
        found = genedial.rhythms(dataset(simulated(plan.times[36, row.design], 2))).hits()
        assert len(found) == pytest.approx(row.genes_found, rel=0.17)


@pytest.mark.parametrize(("shift", "ratio"), [(4, 1), (-4, 1), (0, 0), (3, 0.5)])
def test_a_comparison_finds_what_was_forecast(pilot, shift, ratio):
    plan = genedial.plan(pilot, samples_total=96, hours=(0, 12), shift=shift, amplitude_ratio=ratio)
    times = plan.times[96, "even"]
    data = dataset(simulated(times, 2), simulated(times, 3, delay=shift, ratio=ratio))
    found = genedial.rhythms(data, compare="group").hits()
    assert len(found) == pytest.approx(plan.table["genes_found"][0], rel=0.25)


def test_a_small_pilots_luck_is_not_carried_over():
    small = dataset(simulated(np.arange(0, 24, 2), 1, amplitude=0.4))
    row = genedial.plan(small, samples_total=24, amplitude=0.4).table.iloc[0]
    found = genedial.rhythms(dataset(simulated(np.arange(24), 2, amplitude=0.4))).hits()
    assert len(found) == pytest.approx(row["genes_found"], rel=0.15)
    assert (found.index < CYCLING).sum() / CYCLING == pytest.approx(row["power"], abs=0.06)


@pytest.mark.parametrize("hours", [(0, 8), (2, 14), (20, 38)])
def test_no_choice_of_hours_beats_the_best_design(hours):
    def worst(times):
        return np.cos((np.array(times)[..., None] - np.arange(24)) * np.pi / 12).var(-2).min(-1)

    every = list(combinations_with_replacement(range(hours[0], hours[1] + 1), 5))
    times = schedules.best(5, hours)
    assert worst(times) >= 0.97 * worst(every).max()
    assert hours[0] <= times.min() < times.max() <= hours[1]


def test_only_targeted_times_gain_over_a_whole_day(pilot):
    table = genedial.plan(pilot, samples_total=12).table.set_index("design")
    assert np.ptp(table["genes_found"][["even", "replicated", "best"]]) == 0
    assert table["genes_found"]["targeted"] > 1.1 * table["genes_found"]["even"]
    assert table["power_worst_peak"]["targeted"] < table["power_worst_peak"]["even"]


def test_a_real_pilot_foretells_other_mice_and_a_permuted_one_promises_nothing(shared):
    liver, rng = course("mouse-liver-hughes"), np.random.default_rng(1)
    forecast, found = np.mean([rhythm(liver, rng, 24, 24) for _ in range(3)], axis=0)
    assert forecast == pytest.approx(found, rel=0.25)
    assert [permuted(liver, rng, 12, 96) for _ in range(5)] == [0] * 5


def test_half_a_day_is_forecast_with_the_shapes_of_real_rhythms(shared):
    liver, rng = course("mouse-liver-hughes"), np.random.default_rng(1)
    trials = [as_planned("even", (first, first + 12)) for first in range(12)]
    forecast, found = np.mean([trial(liver, rng, 12, 13) for trial in trials], axis=0)
    assert forecast == pytest.approx(found, rel=0.25)  # cosines alone give under half


def test_one_gene_promises_nothing_unless_it_is_beyond_doubt():
    frame, sheet = simulated(np.arange(24), 1, ratio=0)
    wave, noise = np.cos(np.pi / 12 * sheet["time"]), 0.25 * np.resize([1, -1], 24)
    for size, promised in [(0.62, False), (2, True)]:
        data = dataset((frame.assign(g0=8 + size * wave + noise), sheet))
        assert (genedial.rhythms(data).table["q_value"] <= 0.01).sum() == 1
        assert genedial.plan(data, samples_total=96).table["genes_found"].any() == promised


def test_the_clock_genes_of_a_model_need_few_samples():
    panel = genedial.plan(tissue="liver", genes=["Bmal1", "Dbp", "Nr1d1"], samples_total=12)
    assert panel.genes == 3
    assert panel.table["genes_found"].min() > 2.9


def test_the_command_gives_pythons_table_and_a_page(cli, tmp_path):
    options = ["--samples-total", "48,24", "--hours", "22:10", "--shift", "-3"]
    table = cli("plan", "--tissue", "liver", *options, "--report", tmp_path / "plan.html").table
    plan = genedial.plan(tissue="liver", samples_total=[24, 48], hours=(22, 10), shift=-3)
    pd.testing.assert_frame_equal(table, plan.table, check_dtype=False)
    assert "3 h earlier" in (tmp_path / "plan.html").read_text("utf-8")
    assert len(plan.plot().axes) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("24", "Give a pilot, or a --tissue"),
        ("many", "whole numbers as A,B,…"),
        ("3 --tissue liver", "whole numbers from 4"),
        ("25 --tissue liver --shift 2", "even numbers from 8"),
        ("24 --tissue liver --hours 9:12", "span 6 h"),
        ("24 --tissue liver --genes nonesuch", "None of the genes"),
        ("24 --tissue liver --model human-blood", "no tissues"),
    ],
)
def test_a_plan_that_cannot_be_made_is_refused(cli, options, message):
    assert message in cli("plan", "--samples-total", *options.split()).error.replace("`", "")


def test_the_groups_of_a_pilot_are_not_pooled():
    made = genedial.simulate(subjects=3, knockdown=[0.8, 0], genes=40)
    data = made.to_dataset()
    both, one = (genedial.plan(d, samples_total=24) for d in (data, data.where(knockdown=0)))
    assert both.table.equals(one.table) and "control alone" in both.notes[0]
    sheet = made.samples.rename(columns={"condition": "tissue"})
    with pytest.raises(genedial.InputError, match=r"mixes tissue .*\(data, where=\)`"):
        genedial.plan(made.expression, samples=sheet, samples_total=24)


def test_the_best_times_of_a_whole_day_are_whole_hours(pilot):
    table = genedial.plan(pilot, samples_total=[18, 36]).table.set_index(["design", "samples"])
    assert table.times["best", 36] == "every 2 h from 0 to 22 ×3"
    assert table.times["best", 18].startswith("0 ×3, 4 ×3")
    assert table.power["best"].tolist() == pytest.approx(table.power["even"].tolist())
