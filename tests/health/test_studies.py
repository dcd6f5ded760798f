"""The least that ``check`` must do on real studies: quick versions of its benchmark."""

import numpy as np
import pandas as pd
import pytest

import genedial
from benchmarks import clock_health
from benchmarks import health_cases as cases
from benchmarks.health_cases import CONTROLS, untimed

pytestmark = pytest.mark.usefixtures("shared")

NEGATIVE_CONTROLS = {
    "tissue": lambda: cases.tissues([cases.ZHANG], step=5),
    "offsets": lambda: cases.spoiled(cases.offsets(0.5), cases.mice()[:2] + cases.lungs(), 1),
    "depth": lambda: [next(cases.shallow(0.1, 1))],
    "noise": lambda: cases.spoiled(cases.noise(0.25), cases.mice()[:2], 1),
    "loading": lambda: cases.spoiled(cases.loading(0.5), cases.mice()[:1] + cases.lungs(), 1),
    "hours": lambda: cases.windows("control", "case", step=24),
}


@pytest.mark.parametrize("name", NEGATIVE_CONTROLS)
def test_healthy_cases_are_not_called_for_differing_from_the_controls(name):
    disrupted, healthy, groups = clock_health.rates(NEGATIVE_CONTROLS[name]()).T
    assert disrupted.max() <= 0.05 and groups.max() <= 0.05 and healthy.min() >= 0.8


@pytest.mark.parametrize("name", cases.KNOCK_OUTS)
def test_knock_outs_are_called(name):
    data = cases.knock_out(name)
    versions = [data, untimed(data), cases.levelled(data), next(cases.mislabelled(data))]
    found = [clock_health.broken(version) for version in versions]
    assert all(share >= 0.9 and group == "disrupted" for share, group in found)
    assert clock_health.broken(data.where(condition="case"), None)[1] == "disrupted"


def test_a_mix_gives_its_share_and_no_knock_out_passes_as_healthy():
    data = cases.knock_out("Kidney, Bmal1")
    data = data.take(data.has("condition", "control") | (np.arange(60) % 2 == 0))
    broken = data.has("condition", "case")
    for version in (data, untimed(data)):
        found = genedial.check(cases.labelled(version, "all"), cases.model())
        row, calls = found.groups.iloc[0], found.table["call"]
        assert row["broken_lower"] < broken.mean() < row["broken_upper"] < 0.55
        assert (calls[broken] == "disrupted").mean() > 0.9
        assert (calls[~broken] == "healthy").mean() > 0.9


def test_a_few_knock_outs_in_a_healthy_group_do_not_pass():
    data = cases.knock_out("Kidney, Bmal1")
    broken = data.has("condition", "case")
    for step in (5, 11):
        keep = ~broken | (np.cumsum(broken) % step == 1)
        calls = genedial.check(cases.labelled(data.take(keep), "all"), cases.model()).table["call"]
        assert "healthy" not in set(calls[broken[keep]])
        assert set(calls[~broken[keep]]) == {"healthy"}


@pytest.mark.parametrize("version", [lambda data: data, untimed], ids=["timed", "untimed"])
def test_three_knock_outs_do_not_bend_the_ring_and_pass(version):
    assert clock_health.passing(version(cases.knock_out("Kidney, Bmal1"))) == 0
    assert clock_health.passing(version(cases.knock_out("Liver, Rev-erb"))) <= 1 / 9


def test_stopped_clocks_that_shade_into_working_ones_do_not_pass_without_times():
    data = genedial.simulate(subjects=20, draws=1, genes=19, knockdown=[0, 0.3, 0.6, 0.9], rng=1)
    data = data.to_dataset()
    calls = genedial.check(untimed(cases.labelled(data, "all")), "mouse").table["call"]
    assert "healthy" not in set(calls[data.samples["knockdown"].to_numpy(float) == 0.9])


def test_some_hours_of_a_healthy_group_are_not_split_off_as_broken(study):
    muscle = study("human-muscle-lundell").where(condition="extended feeding")
    leaves = untimed(study("arabidopsis-leaf-ezer").where(condition="C"))
    for data, model in ((muscle, "human-tissue"), (leaves, "arabidopsis")):
        found = genedial.check(data, model)
        assert found.groups["call"].item() == "healthy"
        assert "disrupted" not in set(found.table["call"])


def test_a_weak_tissue_is_set_against_its_own_amplitude(study):
    assert genedial.check(study("human-cortex-chen"), "human-tissue").groups["call"][0] == "healthy"
    blood = study("human-blood-moller-clock").take(np.arange(120))
    assert "disrupted" not in set(genedial.check(blood, "human-tissue").table["call"])


def test_brain_is_not_called_against_controls_of_another_tissue(study):
    data = study("baboon-atlas-mure").where(tissue=["aorta", "pituitary", "scn"])
    found = genedial.check(data, "human-tissue", controls={"tissue": "aorta"})
    assert found.groups["call"].tolist() == ["healthy", "undetermined", "undetermined"]


@pytest.mark.parametrize("name", cases.KNOCK_OUTS)
def test_the_atlas_does_not_excuse_a_knock_out_as_a_weak_tissue(name):
    found = genedial.check(cases.knock_out(name).where(condition="case"), "mouse")
    assert found.groups["call"].item() == "disrupted"


def test_a_knock_out_among_the_controls_is_named():
    data = cases.knock_out("Kidney, Bmal1")
    spoiled = next(cases.mislabelled(data))
    name = data.samples.index[data.has("condition", "case")][0]
    notes = genedial.check(spoiled, cases.model(), controls=CONTROLS).notes
    assert f"Controls that look wrong: {name}." in notes


def test_a_study_on_clock_time_is_off_but_healthy():
    data = cases.wild_types("mouse-liver-hfd")
    data = cases.labelled(data, "all")
    late = genedial.as_dataset(data.to_frame(), samples=data.samples.assign(time=data.time + 7))
    found = genedial.check(late, cases.model())
    assert set(found.table["call"]) == {"healthy"} and -9 < found.groups["offset"].item() < -5
    assert any("another zero" in note for note in found.notes)


def test_healthy_samples_of_one_hour_without_times_are_not_called():
    data = cases.wild_types(cases.KIDNEY, whole=True)
    for hour in (4, 12, 20):
        trial = untimed(cases.labelled(data, np.where(data.time == hour, "case", "control")))
        assert clock_health.broken(trial) == (0, "undetermined")


def test_lung_tumours_are_called_as_a_group(study):
    lung = study("human-lung-hou")
    found = genedial.check(lung, "human-tissue", controls={"condition": "normal"})
    assert found.groups.set_index("group")["call"].to_dict() == {
        "tumour": "disrupted",
        "normal": "healthy",
    }


def test_bladder_carcinomas_do_not_pass_as_healthy(study):
    probes = {"202861_at": "PER1", "205251_at": "PER2", "209750_at": "NR1D2", "209782_s_at": "DBP"}
    probes |= {"209824_s_at": "BMAL1", "213462_at": "NPAS2", "221045_s_at": "PER3"}
    bladder = study("human-bladder-dyrskjot")
    values = bladder.to_frame()[list(probes)].rename(columns=probes)
    found = genedial.check(values, "human-tissue", samples=bladder.samples)
    assert pd.unique(found.table["call"]).tolist() == ["undetermined"]
