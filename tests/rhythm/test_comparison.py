import numpy as np
import pytest

from genedial import InputError
from genedial.rhythm import rhythms

TIME = np.tile(np.arange(0, 24, 4), 8)
GROUP = np.repeat(["KO", "WT"], 24)


@pytest.fixture
def knockout(timed, rng, wave):
    """Genes that are gained, lost, damped, shifted, the same, raised, flat and silenced."""
    wild = wave(TIME[:24], 6, [0, 1, 1, 1, 1, 1, 0, 1])
    mutant = wave(TIME[:24], [6, 6, 6, 10, 6, 6, 6, 6], [1, 0, 0.4, 1, 1, 1, 0, 0])
    noise = rng.normal(0, 0.1, (4, 8))
    noise = np.repeat(noise - noise.mean(axis=0), 6, axis=0)  # differs between replicates only
    values = np.vstack([mutant + noise, wild + noise])
    values[:24, 5] += 3
    values[:24, 7] = 0
    return timed(values, time=TIME, genotype=GROUP)


def test_classes(knockout):
    result = rhythms(knockout, compare="genotype")
    assert result.reference == "WT"
    expected = ["gained", "lost", "changed", "changed", "same", "same", "arrhythmic", "lost"]
    assert result.table.change.tolist() == expected
    assert result.table["shift"][3] == pytest.approx(4)
    assert result.summary()["changes"]["KO"]["lost"] == 2


def test_swapping_the_reference_mirrors_the_answer(knockout):
    a, b = (rhythms(knockout, compare="genotype", reference=name).table for name in ("WT", "KO"))
    np.testing.assert_allclose(a.p_value, b.p_value)
    np.testing.assert_allclose(a["shift"], -b["shift"], atol=1e-9)
    assert b.change.replace({"gained": "lost", "lost": "gained"}).tolist() == a.change.tolist()


def test_a_rhythm_that_is_significant_on_one_side_only_is_not_thereby_lost(timed, rng, wave):
    values = wave(TIME, 0, 0.8) + rng.normal(size=(48, 2000))
    table = rhythms(timed(values, time=TIME, genotype=GROUP), compare="genotype").table
    assert ((table.rhythm_q_value < 0.05) != (table.reference_q_value < 0.05)).sum() > 500
    assert table.change.isin(["gained", "lost", "changed"]).sum() <= 2


def test_subjects_in_both_conditions_are_their_own_controls(timed, rng, wave):
    time, person = np.tile(np.arange(0, 24, 4), 16), np.repeat(np.arange(16), 6)
    treated = person >= 8
    peak = rng.normal(0, 3, (8, 100))[person % 8] + treated[:, None]
    values = wave(time, peak) + rng.normal(0, 0.05, peak.shape)
    condition = np.where(treated, "drug", "vehicle")
    paired, apart = (
        rhythms(
            timed(values, time=time, subject=who.astype(str), condition=condition),
            compare="condition",
        )
        for who in (person % 8, person)
    )
    assert len(paired.hits()) > 90 and len(apart.hits()) == 0


def test_finds_the_damped_clock_of_a_bmal1_knockout(study):
    table = rhythms(study("mouse-kidney-bmal1-ko"), compare="condition").table.set_index("gene")
    clock = table.loc[["Arntl", "Npas2", "Nr1d1", "Per3", "Cry1", "Dbp", "Tef", "Nfil3", "Rorc"]]
    assert clock.change.isin(["lost", "changed"]).all()
    assert (clock.amplitude_ratio_upper < 1).sum() >= 8 and (clock.amplitude_ratio < 1).all()


def test_two_wild_types_do_not_differ_where_their_knockouts_do(study):
    result = rhythms(study("mouse-liver-ko-weger"), compare="condition", reference="Bmal1_WT")
    changes = result.summary()["changes"]
    assert changes["Cry12_WT"]["lost"] == 0
    assert min(changes["Bmal1_KO"]["lost"], changes["Cry12_KO"]["lost"]) > 30


@pytest.mark.parametrize(
    ("group", "options", "message"),
    [
        (["WT"] * 48, {}, "has 1"),
        (np.where(TIME < 8, "WT", "KO"), {}, "samples of WT fall at 2"),
        (GROUP, {"reference": "het"}, "het"),
        (GROUP, {"method": "jtk"}, "JTK cannot take `compare=`"),
        (GROUP, {"period": "scan"}, "scan cannot take `compare=`"),
    ],
)
def test_refusals(timed, rng, group, options, message):
    data = timed(rng.normal(size=(48, 2)), time=TIME, genotype=group)
    with pytest.raises(InputError, match=message):
        rhythms(data, compare="genotype", **options)
