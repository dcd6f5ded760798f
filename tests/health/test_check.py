from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import genedial
from genedial import InputError, circular
from genedial.health.comparison import correlation_distance
from genedial.report import page_of
from genedial.simulate import cohort

CONTROLS = {"condition": "control"}


@pytest.fixture(scope="module")
def model():
    return genedial.train(cohort(subjects=20, genes=19).to_dataset())


def two_groups(spoil=None, genes=19, subjects=80, timed=True, rng=1):
    """Healthy single samples on a new platform; ``spoil(values, time)`` changes the cases."""
    data = cohort(subjects=subjects, draws=1, genes=genes, platform_sd=0.7, rng=rng).to_dataset()
    case = np.random.default_rng(rng).permutation(len(data)) % 2 == 1
    values, time = data.values.copy(), data.time.copy()
    if spoil:
        values[case], time[case] = spoil(values[case], time[case])
    condition = np.where(case, "case", "control")
    sheet = data.samples.assign(condition=condition, time=time if timed else np.nan)
    return replace(data.with_values(values), samples=sheet), case


def cases_row(data, model, **options):
    groups = genedial.check(data, model, controls=CONTROLS, **options).groups
    return groups.set_index("group").loc["case"]


def damped(values, time, gain=0.2):
    noise = np.random.default_rng(0).normal(0, 0.25, values.shape)
    return values.mean(axis=0) + gain * (values - values.mean(axis=0)) + noise, time


def incoherent(values, time):
    return np.random.default_rng(0).permuted(values, axis=0), time


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("spoil", [damped, incoherent])
def test_a_broken_clock_is_called_and_its_kind_named(model, spoil, timed):
    data, case = two_groups(spoil, timed=timed)
    found = genedial.check(data, model, controls=CONTROLS)
    assert found.groups.set_index("group")["call"]["case"] == "disrupted"
    assert set(found.table["departure"][case].dropna()) == {spoil.__name__}
    assert (found.table["call"][~case] == "healthy").mean() > 0.95


@pytest.mark.parametrize("timed", [True, False])
def test_levels_change_the_distance_and_nothing_else(model, timed):
    offsets = np.random.default_rng(0).normal(0, 1, 19)
    plain, case = two_groups(timed=timed)
    moved, _ = two_groups(lambda values, time: (values + offsets, time), timed=timed)
    before, after = (genedial.check(d, model, controls=CONTROLS).table for d in (plain, moved))
    assert np.allclose(before["score"], after["score"]) and before["call"].equals(after["call"])
    assert after["distance"][case].min() > 2 * before["distance"][case].median()


@pytest.mark.parametrize("timed", [True, False])
def test_intervals_hold_the_amplitude_and_offset(model, timed):
    def spoil(values, time):
        return damped(values, time, 0.6)[0], time - 3

    rows = [cases_row(two_groups(spoil, timed=timed, rng=seed)[0], model) for seed in range(8)]
    assert sum(0.4 < r["amplitude_lower"] < 0.6 < r["amplitude_upper"] < 0.9 for r in rows) >= 6
    held = sum(1.5 < r["offset_lower"] < 3 < r["offset_upper"] < 4.5 for r in rows)
    assert held >= 6 if timed else all(np.isnan(r["offset"]) for r in rows)


def test_clocks_that_ignore_their_times_still_tick(model):
    data, _ = two_groups(lambda values, time: (values, np.random.default_rng(0).permutation(time)))
    found = genedial.check(data, model, controls=CONTROLS)
    assert set(found.groups["call"]) == {"healthy"}
    assert any("not in step" in note for note in found.notes)


def test_a_sample_far_from_its_hour_is_not_shown_to_tick(model):
    data, _ = two_groups(lambda values, time: (values, time + 10 * (np.arange(40) == 0)))
    table = genedial.check(data, model, controls=CONTROLS).table
    named = genedial.check(data, model, controls=CONTROLS).notes[0]
    assert table["sample"][table["departure"] == "shifted"].item() in named
    shifted = table[table["departure"] == "shifted"]
    assert shifted["call"].tolist() == ["undetermined"]
    truth = data.hours("phase")[shifted.index] - data.time[shifted.index]
    assert circular.distance(shifted["offset"].item(), truth) < 1.5


def test_the_score_follows_a_graded_knock_down_within_one_timed_group(model):
    data = cohort(subjects=40, draws=1, genes=19, knockdown=[0, 0.3, 0.6, 0.9], rng=2).to_dataset()
    dose = data.samples["knockdown"].to_numpy(float)
    control = (dose == 0) & (np.random.default_rng(0).random(len(dose)) < 0.6)
    sheet = data.samples.assign(condition=np.where(control, "control", "case"))
    data = replace(data, samples=sheet)
    table = genedial.check(data, model, controls=CONTROLS).table
    assert stats.spearmanr(table["score"][~control], dose[~control])[0] > 0.7
    assert (table["call"][dose == 0.9] == "healthy").mean() < 0.1


def test_a_lone_sample_gets_a_score_but_no_call(model):
    data, case = two_groups(damped)
    keep = ~case | (np.cumsum(case) == 1)
    row = genedial.check(data.take(keep), model, controls=CONTROLS).table[case[keep]].iloc[0]
    assert row["call"] == "undetermined" and "would settle it" in row["status"]
    assert row["score"] > 0.4


def test_noise_is_never_healthy_and_never_called_without_times_or_controls(model):
    data, _ = two_groups(timed=False, subjects=200)
    values = np.random.default_rng(0).normal(data.values.mean(axis=0), 1, data.values.shape)
    assert set(genedial.check(data.with_values(values), model).table["call"]) == {"undetermined"}


def test_gaps_and_a_gene_that_is_not_detected_change_no_call(model):
    data, case = two_groups()
    values = np.where(np.random.default_rng(0).random((80, 19)) < 0.1, np.nan, data.values)
    values[case, :3], values[0] = 0, np.nan
    found = genedial.check(data.with_values(values), model, controls=CONTROLS)
    assert found.table["call"][0] == "undetermined"
    assert (found.table["call"] == "healthy").mean() > 0.9
    assert found.groups.set_index("group")["amplitude_ratio"]["case"] == pytest.approx(1, abs=0.15)


def test_the_gene_furthest_from_its_level_is_the_first_driver(model):
    data, case = two_groups(lambda values, time: (values - 3 * (np.arange(19) == 4), time))
    drivers = genedial.check(data, model, controls=CONTROLS).table["drivers"][case]
    assert drivers.str.startswith(f"{data.genes[4]} low").mean() > 0.9


def test_random_panels_tell_a_clock_effect_from_a_general_one(model):
    def p_value(affected):
        noise = np.random.default_rng(0).normal(0, 0.6, (40, 600)) * affected
        data, _ = two_groups(lambda values, time: (values + noise, time), genes=600)
        return cases_row(data, model)["random_p_value"]

    assert p_value(np.arange(600) < 19) < 0.01 < 0.05 < p_value(1)


def test_the_correlation_distance_allows_for_a_narrow_window_of_times():
    data = cohort(subjects=200, draws=1, genes=19, random_times=True).to_dataset()
    case = (data.time < 8) & (np.arange(200) % 2 == 0)
    found = correlation_distance(data.values, case, np.arange(200), data.time / 24, 0, 1)
    gaps = stats.spearmanr(data.values[case])[0] - stats.spearmanr(data.values[~case])[0]
    assert found["ccd"] == pytest.approx(np.linalg.norm(gaps) / 2**0.5, rel=1e-4)
    assert found["ccd"] > 3 and found["ccd_p_value"] > 0.05


def test_groups_are_called_again_in_each_stratum(model):
    data, _ = two_groups(damped)
    data = replace(data, samples=data.samples.assign(sex=np.repeat(["f", "m"], 40)))
    cases = cases_row(data, model, strata="sex")
    assert cases["stratum"].tolist() == ["all", "f", "m"] and set(cases["call"]) == {"disrupted"}


def test_a_timeteller_model_shows_theta():
    model = genedial.train(cohort(genes=19).to_dataset(), method="timeteller")
    data, case = two_groups(damped)
    table = genedial.check(data, model, controls=CONTROLS).table
    assert table["theta"].equals(genedial.predict(data, model).table["theta"])
    assert (table["call"][case] == "disrupted").mean() > 0.8


def test_the_report_shows_why(model):
    found = genedial.check(two_groups(damped)[0], model, controls=CONTROLS)
    names = [exhibit.name for exhibit in page_of(found).exhibits]
    assert names == ["ring", "correlations", "amplitudes", "scores"]
    controls, cases = (dots.get_offsets() for dots in found.plot().axes[0].collections)
    assert np.hypot(*cases.T).mean() < 0.4 < 0.8 < np.hypot(*controls.T).mean() < 1.2


def test_too_few_controls_and_the_wrong_method_are_refused(model):
    with pytest.raises(InputError, match="6 or more"):
        genedial.check(two_groups(subjects=8)[0], model, controls=CONTROLS)
    plsr = genedial.train(cohort(genes=19).to_dataset(), method="plsr")
    with pytest.raises(InputError, match="dial or timeteller"):
        genedial.check(two_groups()[0], plsr)


def test_an_outlying_array_is_named(model):
    data, _ = two_groups(genes=600)
    assert not any("unlike all" in note for note in genedial.check(data, model).notes)
    values = data.values.copy()
    values[7, 19:] += np.random.default_rng(0).normal(0, 2, 581)
    notes = genedial.check(data.with_values(values), model, controls=CONTROLS).notes
    assert "unlike all" in notes[0] and data.samples.index[7] in notes[0]
