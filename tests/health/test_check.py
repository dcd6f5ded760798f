from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import genedial
from genedial import InputError
from genedial.health.correlation import correlation_distance
from genedial.health.p_values import p_values
from genedial.simulate import cohort

CONTROLS = {"condition": "control"}


@pytest.fixture(scope="module")
def model():
    return genedial.train(cohort(subjects=20, genes=19).to_dataset())


def two_groups(spoil=None, genes=19, subjects=80, **options):
    """Healthy single samples on a new platform; ``spoil(values, time)`` changes the cases."""
    data = cohort(subjects=subjects, draws=1, genes=genes, platform_sd=0.7, rng=1, **options)
    data = data.to_dataset()
    case = np.random.default_rng(0).permutation(len(data)) % 2 == 1
    values, time = data.values.copy(), data.time.copy()
    if spoil:
        values[case], time[case] = spoil(values[case], time[case])
    sheet = data.samples.assign(condition=np.where(case, "case", "control"), time=time)
    return replace(data, values=values, samples=sheet), case


def damped(values, time):
    noise = np.random.default_rng(0).normal(0, 0.25, values.shape)
    return values.mean(axis=0) + 0.3 * (values - values.mean(axis=0)) + noise, time


def shifted(values, time):
    return values, time - 7


def incoherent(values, time):
    return np.random.default_rng(0).permuted(values, axis=0), time


@pytest.mark.parametrize("controls", [10, 100])
@pytest.mark.parametrize("timed", [True, False])
def test_p_values_of_healthy_samples_are_calibrated(model, controls, timed):
    p = []
    for seed in range(6):
        data = cohort(subjects=160, draws=1, genes=19, platform_sd=0.7, rng=seed).to_dataset()
        condition = np.where(np.arange(160) < controls, "control", "case")
        sheet = data.samples.assign(condition=condition, time=data.time if timed else np.nan)
        found = genedial.check(replace(data, samples=sheet), model, controls=CONTROLS, by="study")
        p += list(found.table["p_value"][controls:])
    assert np.mean(np.less_equal(p, 0.05)) < 0.09
    assert 0.4 < np.mean(p) < (0.6 if controls == 100 else 0.7)  # few controls err on the safe side


@pytest.mark.parametrize("spoil", [damped, shifted, incoherent])
def test_the_kind_of_departure_is_named(model, spoil):
    data, case = two_groups(spoil)
    table = genedial.check(data, model, controls=CONTROLS).table
    assert (table["departure"][case] == spoil.__name__).mean() > 0.7
    assert (table["call"][~case] == "disrupted").mean() <= 0.05


def test_the_gene_at_fault_is_the_first_driver(model):
    data, case = two_groups(lambda values, time: (values - 3 * (np.arange(19) == 4), time))
    drivers = genedial.check(data, model, controls=CONTROLS).table["drivers"][case]
    assert drivers.str.startswith(f"{data.genes[4]} low").mean() > 0.9


def test_a_control_does_not_vouch_for_itself(model):
    data, case = two_groups(subjects=16)
    values, odd = data.values.copy(), np.flatnonzero(~case)[0]
    values[odd, :4] += 2
    data = replace(data, values=values)
    as_control = genedial.check(data, model, controls=CONTROLS).table["score"][odd]
    data.samples.iloc[odd, data.samples.columns.get_loc("condition")] = "case"
    assert as_control == pytest.approx(
        genedial.check(data, model, controls=CONTROLS).table["score"][odd]
    )


def test_a_new_platform_without_controls_is_undetermined(model):
    table = genedial.check(two_groups()[0], model).table
    assert (table["call"] == "undetermined").mean() > 0.9 and table["p_value"].isna().mean() > 0.9
    assert "add --controls" in table["status"].mode()[0]


def test_amplitude_ratio_and_shift_are_recovered(model):
    data, _ = two_groups(lambda values, time: (damped(values, time)[0], time - 3))
    row = genedial.check(data, model, controls=CONTROLS).groups.set_index("group").loc["case"]
    assert row["amplitude_lower"] < 0.3 < row["amplitude_upper"] < 0.4
    assert 2 < row["shift_lower"] < 3 < row["shift_upper"] < 4


def test_random_panels_tell_a_clock_effect_from_a_general_one(model):
    def p_value(affected):
        noise = np.random.default_rng(0).normal(0, 0.6, (40, 600)) * affected
        data, _ = two_groups(lambda values, time: (values + noise, time), genes=600)
        return (
            genedial.check(data, model, controls=CONTROLS).groups["random_p_value"].dropna().item()
        )

    assert p_value(np.arange(600) < 19) < 0.01 < 0.05 < p_value(1)


def test_the_correlation_distance_allows_for_a_narrow_window_of_times():
    data = cohort(subjects=200, draws=1, genes=19, random_times=True).to_dataset()
    case = (data.time < 8) & (np.arange(200) % 2 == 0)
    found = correlation_distance(data.values, case, np.arange(200), data.time / 24, 0, 1)
    gaps = stats.spearmanr(data.values[case])[0] - stats.spearmanr(data.values[~case])[0]
    assert found["ccd"] == pytest.approx(np.linalg.norm(gaps) / 2**0.5, rel=1e-4)
    assert found["ccd"] > 3 and found["ccd_p_value"] > 0.05


def test_groups_are_compared_again_in_each_stratum(model):
    data, _ = two_groups(damped)
    data = replace(data, samples=data.samples.assign(sex=np.repeat(["f", "m"], 40)))
    groups = genedial.check(data, model, controls=CONTROLS, strata="sex").groups
    cases = groups.query("group == 'case'")
    assert cases["stratum"].tolist() == ["all", "f", "m"] and (cases["auroc"] > 0.95).all()


def test_a_timeteller_model_shows_theta():
    model = genedial.train(cohort(genes=19).to_dataset(), method="timeteller")
    data, case = two_groups(damped)
    table = genedial.check(data, model, controls=CONTROLS).table
    assert table["theta"].equals(genedial.predict(data, model).table["theta"])
    assert (table["call"][case] == "disrupted").mean() > 0.8


def test_a_fitted_tail_for_few_controls_is_students_prediction():
    healthy = np.exp(np.random.default_rng(0).normal(size=8))
    expected = stats.ttest_ind([np.log(3)], np.log(healthy), alternative="greater").pvalue
    assert p_values(np.array([3.0]), healthy) == pytest.approx(expected)


def test_too_few_controls_and_the_wrong_method_are_refused(model):
    with pytest.raises(InputError, match="6 or more"):
        genedial.check(two_groups(subjects=8)[0], model, controls=CONTROLS)
    plsr = genedial.train(cohort(genes=19).to_dataset(), method="plsr")
    with pytest.raises(InputError, match="dial or timeteller"):
        genedial.check(two_groups()[0], plsr)
