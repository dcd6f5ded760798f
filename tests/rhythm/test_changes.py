"""The sizes of changes: gene by gene, over all genes, and in gene sets."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import rhythm_controls as controls
from genedial import InputError, circular, rhythms

TIME, GROUP = np.tile(np.arange(0, 24, 4), 6), np.repeat(["WT", "KO"], 18)
KO = (GROUP == "KO")[:, None]


def holds(table, name, truth):
    return ((table[f"{name}_lower"] < truth) & (truth < table[f"{name}_upper"])).mean()


@pytest.mark.parametrize("paired", [False, True])
def test_intervals_hold_the_true_changes(timed, rng, wave, paired):
    person = np.arange(72) // 6 % 6
    time, ko = np.tile(TIME, 2), np.repeat([[0], [1]], 36, axis=0)
    peaks = rng.uniform(0, 24, 2000) + paired * rng.normal(0, 0.7, (6, 2000))[person]
    values = wave(time, peaks + 2 * ko, 1 - 0.4 * ko) + 0.5 * ko + rng.normal(0, 0.3, (72, 2000))
    sheet = {"subject": person.astype(str)} if paired else {}
    result = rhythms(timed(values, time=time, group=ko[:, 0], **sheet), compare="group")
    for name, truth in {"level_change": 0.5, "amplitude_ratio": 0.6, "shift": 2}.items():
        assert 0.93 < holds(result.table.dropna(subset=name), name, truth) < 0.97
    overall = result.summary()["overall"]["1"]
    assert (overall["shift"], overall["amplitude_ratio"]) == pytest.approx((2, 0.6), rel=0.02)


def test_a_paired_change_of_level_is_the_paired_t_test(timed, rng):
    values, person = rng.normal(size=(36, 3)), (np.arange(36) // 6 % 3).astype(str)
    table = rhythms(timed(values, time=TIME, group=GROUP, subject=person), compare="group").table
    before, after = values.reshape(2, 3, 6, 3).mean(axis=2)
    np.testing.assert_allclose(
        table.level_change_lower, stats.ttest_rel(after, before).confidence_interval().low
    )


def test_a_lost_rhythm_is_no_shift(timed, rng, wave):
    values = wave(TIME, 0, 1 - KO) + rng.normal(0, 0.2, (36, 3000))
    result = rhythms(timed(values, time=TIME, group=GROUP), compare="group")
    assert (result.table.shift_q_value < 0.05).sum() <= 2
    assert result.overall.amplitude_ratio_upper[0] < 0.15


def test_flat_is_arrhythmic_only_where_the_noise_is_small(timed, rng):
    values = rng.normal(size=(36, 400)) * np.repeat([0.1, 2], 200)
    data = timed(8 + values, "log2", time=TIME, group=GROUP)
    change = rhythms(data, compare="group", moderate=False).table.change
    assert (change[:200] == "arrhythmic").mean() > 0.85 and (change[200:] == "undecided").all()


@pytest.mark.parametrize(("shift", "ratio"), [(0, 0.5), (11, 1), (-3, 2)])
def test_choosing_weak_genes_does_not_bias_the_overall_change(timed, rng, wave, shift, ratio):
    size = rng.exponential(0.3, 4000) * (rng.random(4000) < 0.4) * np.where(KO, ratio, 1)
    noise = rng.normal(size=(36, 4000)) * np.where(KO, 0.4, 0.25)
    data = timed(
        wave(TIME, rng.uniform(0, 24, 4000) + shift * KO, size) + noise, time=TIME, group=GROUP
    )
    overall = rhythms(data, compare="group").overall.iloc[0]
    assert overall["shift"] == pytest.approx(shift, abs=0.15)
    assert overall.amplitude_ratio == pytest.approx(ratio, rel=0.05)


def test_the_overall_interval_allows_for_genes_that_move_together(timed, rng, wave):
    def overall():
        clocks = TIME + rng.normal(0, 1.5, 36)  # each animal's own, which all its genes follow
        values = wave(clocks, rng.uniform(0, 24, 100)) + rng.normal(0, 0.1, (36, 100))
        return rhythms(
            timed(values, time=TIME, group=GROUP), compare="group", keep_suspects=True
        ).overall

    runs = pd.concat(overall() for _ in range(30))
    assert holds(runs, "shift", 0) >= 0.9
    assert (runs.shift_upper - runs["shift"]).mean() < 3 * runs["shift"].std()


def test_a_high_fat_diet_advances_the_liver(study):
    result = rhythms(study("mouse-liver-hfd"), compare="condition")
    overall = result.summary()["overall"]["HFD"]
    assert overall["shift_lower"] < -1.25 < overall["shift_upper"] < 0 and overall["earlier"] > 0.8
    assert "hours earlier" in result.describe()[0]
    classed = result.table["change"].isin(["gained", "lost", "changed", "same"]).sum()
    said = re.search(r"Of those, (\d+) have", result.describe()[0])
    assert 0.8 * classed < int(said[1]) <= classed


@pytest.fixture
def pathways(timed, rng, wave):
    """Sets that peak at 6, that peak at 18 and move to 21, and that only share their noise."""
    peaks = np.r_[np.full(20, 6), np.full(20, 18), rng.uniform(0, 24, 360)] + 3 * KO * (
        np.arange(400) // 20 == 1
    )
    values = wave(TIME, peaks, np.arange(400) < 40) + rng.normal(0, 0.4, (36, 400))
    values[:, 40:60] += rng.normal(size=(36, 1))
    sets = {
        name: [f"g{20 * at + n}" for n in range(20)]
        for at, name in enumerate(["dawn", "dusk", "noise"])
    }
    return timed(values, time=TIME, group=GROUP), sets


def test_sets_that_peak_together_are_found_from_a_gmt_file(pathways, tmp_path):
    data, sets = pathways
    lines = [
        "\t".join([name, "", *genes, "absent"]) for name, genes in {**sets, "few": ["g1"]}.items()
    ]
    (tmp_path / "sets.gmt").write_text("\r\n".join(lines) + "\r\n\r\n", "utf-8-sig")
    result = rhythms(data.where(group="WT"), sets=tmp_path / "sets.gmt")
    table = result.enrichment.set_index("set")
    assert table.genes.to_dict() == dict.fromkeys(sets, 20)
    assert (table.q_value < 0.05).tolist() == [True, True, False]
    assert circular.distance(table.peak[:2], [6, 18]).max() < 0.4
    assert result.describe()[-1].endswith("whatever their peaks: dawn, dusk.")
    assert any("Left out 1 set" in note for note in result.notes)


def test_the_set_that_moves_is_found(pathways):
    table = rhythms(pathways[0], compare="group", sets=pathways[1]).enrichment
    assert (table.q_value < 0.05).tolist() == [False, True, False]
    assert table.shift_lower[1] < 3 < table.shift_upper[1] < 3.8


def test_real_sets_are_calibrated(study, rng):
    data = controls.some_genes(study("mouse-liver-hfd").where(condition="NC"), 1500)
    drawn = rhythms(data, sets=controls.random_sets(data, rng)).enrichment
    assert 0.01 < (drawn.p_value < 0.05).mean() < 0.06
    sets = controls.modules(data, rng)
    nulls = [rhythms(controls.permuted(data, rng), sets=sets).enrichment for _ in range(10)]
    assert (pd.concat(nulls).p_value < 0.05).mean() < 0.07


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,g1,g2", "not a GMT"),
        ("a\tb\tg1\na\tb\tg2", "two sets named"),
        ("a\tb\tPer1", "No set has 5"),
    ],
)
def test_bad_sets_are_refused(pathways, tmp_path, text, message):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(InputError, match=message):
        rhythms(pathways[0], sets=tmp_path / "sets.gmt")


def test_human_sets_serve_mouse_data(study):
    genes = ["TP53", "ZNF148", "ZNF207", "ZNF638", "ZNF644", "PER2"]  # Trp53, Zfp148, …
    result = rhythms(study("mouse-liver-hfd").where(condition="NC"), sets={"human": genes})
    assert result.enrichment.genes.tolist() == [6]
