"""The built-in atlases, as users meet them. Held-out accuracy is in evaluate/test_accuracy.py."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import nnls

import genedial
from genedial import circular
from genedial.clocks.atlas.levels import LevelRegression, completed
from genedial.clocks.atlas.pooling import shrunk
from genedial.clocks.atlas.priors import AtlasPriors
from genedial.clocks.draws import STOPPED
from genedial.cycle.draws import Draws
from genedial.errors import InputError

atlas = cache(genedial.load_model)


@pytest.fixture(scope="module")
def liver(study):
    """Wild types, and their clock genes' columns."""
    data = study("mouse-liver-cry-ko").where(condition="CRY_WT")
    return data, data.genes.isin(data.select(atlas("mouse").core.genes).genes)


def alone(data, name="mouse", **options):
    return genedial.predict(data, atlas(name), draws=1, **options)


def error(result, data, column="phase"):
    return circular.distance(result.table[column].to_numpy(), data.time).mean()


def test_a_sample_finds_its_tissue_and_both_answers_agree(liver):
    result = alone(liver[0])
    assert set(result.table["tissue"]) == {"liver"}
    assert error(result, liver[0]) < 1 and error(result, liver[0], "clock_phase") < 1
    assert not any("clock genes" in note or "Matched" in note for note in result.notes)


def test_a_sample_owes_nothing_to_the_others_or_to_its_depth(liver):
    data = liver[0]
    values = data.values.copy()
    values[0] += 3
    values[1, 500:4000] = np.nan
    together = alone(data.with_values(values)).phase
    assert together[2:] == pytest.approx(alone(data.take(np.arange(2, 12))).phase, abs=1e-3)
    assert together[0] == pytest.approx(alone(data).phase[0], abs=0.01)
    assert circular.distance(together[1], data.time[1]) < 2


def test_fewer_genes_fall_back_smoothly_to_the_clock_genes(liver):
    data, clock = liver
    panel = data.keep(np.flatnonzero(clock))
    by_core = genedial.predict(panel, atlas("mouse").core, draws=1).table
    by_atlas = alone(panel).table
    pd.testing.assert_frame_equal(by_atlas[by_core.columns], by_core)
    assert by_atlas["tissue"].isna().all()
    others = np.random.default_rng(0).permutation(np.flatnonzero(~clock))
    for count in (12, 30, 100, 300, 1000):
        assert error(alone(data.keep(np.r_[np.flatnonzero(clock), others[:count]])), data) < 1.5


def test_an_atlas_narrowed_to_a_panel_reads_it_the_same(liver):
    data = liver[0].keep(np.flatnonzero(liver[1] | (np.arange(len(liver[1])) % 40 == 0)))
    narrow = atlas("mouse").narrowed(data)
    assert len(narrow.genes) <= len(data.genes)
    found = [
        model.estimate(Draws.alone(data.panel(model.genes)[0], data.time)).phase
        for model in (narrow, atlas("mouse"))
    ]
    assert found[0] == pytest.approx(found[1], abs=1e-3)


def test_genes_that_were_each_centred_show_a_time_and_no_tissue(liver):
    data = liver[0]
    result = alone(data.with_values(data.values - data.values.mean(axis=0)))
    assert error(result, data) < 1.5 and result.table["tissue"].isna().all()


def test_a_transcriptome_without_clock_genes_has_a_phase_and_no_clock_phase(liver):
    data, clock = liver
    result = alone(data.keep(np.flatnonzero(~clock)))
    assert error(result, data) < 1.5 and result.table["clock_phase"].isna().all()


def test_a_clock_half_a_day_from_its_tissue_is_told_apart(liver):
    data, clock = liver
    values = data.values.copy()
    later = [circular.distance(data.time, time + 12).argmin() for time in data.time]
    values[:, clock] = data.values[later][:, clock]
    result = genedial.predict(data.with_values(values), atlas("mouse"))
    assert error(result, data) < 1.5 and error(result, data, "clock_phase") > 10
    assert any("tell different times" in note for note in result.notes)


def test_other_rhythms_do_not_pass_for_a_running_clock(liver, study):
    data, clock = liver
    knocked_out = study("mouse-liver-cry-ko").where(condition="CRY_KO")
    fed = data.with_values(np.where(clock, knocked_out.values, data.values))
    result = genedial.predict(fed, atlas("mouse"))
    assert error(result, data) < 1.5 and result.table["clock_phase"].isna().all()
    assert any("no running clock" in note for note in result.notes)


@pytest.mark.parametrize("name", ["mouse-liver-cry-ko", "mouse-kidney-bmal1-ko"])
def test_one_untimed_knock_out_gets_no_clock_phase_and_no_narrow_arc(study, name):
    data = study(name)
    out = data.column("condition").str.contains("KO").to_numpy(bool)
    result = alone(data, samples=data.samples[[]])
    stopped = (result.table["status"] == STOPPED).to_numpy()
    assert stopped[out].mean() > 0.9 and not stopped[~out].any()
    withheld = result.table[stopped]
    assert withheld["clock_phase"].isna().all() and (withheld["upper"] == 24).all()
    assert withheld["sample"].iloc[0] in result.notes[0] and "knock-out" in result.notes[0]


def test_a_panel_that_shows_one_hour_all_day_has_stopped_unless_it_was_taken_at_one(study):
    data = study("mouse-kidney-bmal1-ko").select(atlas("mouse").core.genes)
    out = (data.column("condition") == "Bmal1_cKO").to_numpy()
    assert ((alone(data).table["status"] == STOPPED) == out).all()
    at_one_hour = data.take(~out & (data.time % 24 == 20))
    assert set(alone(at_one_hour).table["status"]) == {"ok"}


def test_an_outlier_is_named_and_a_clean_study_gets_no_caveats(study):
    data = study("mouse-liver-hughes")
    assert not set(alone(data).notes) & set(atlas("mouse").card.limits)
    values = data.values.copy()
    values[5] += np.random.default_rng(0).normal(0, 1.5, values.shape[1])
    assert data.samples.index[5] in " ".join(alone(data.with_values(values)).notes)


@pytest.mark.parametrize("cohort", [False, True])
def test_blood_is_sent_to_its_own_model(study, cohort):
    with pytest.raises(InputError, match="human-blood"):
        alone(study("human-blood-arnardottir"), "human-tissue", cohort=cohort)


def test_a_cohort_of_scn_is_on_the_scns_own_time(study):
    data = study("mouse-scn-wen")
    assert error(alone(data, cohort=True), data) < 1.5


def test_arabidopsis_is_read_by_code_in_any_case_or_by_symbol(study):
    data = study("arabidopsis-seedling-hsu")
    frame, sheet = data.to_frame(), data.samples
    expected = alone(data, "arabidopsis").phase
    assert circular.distance(expected, data.time).mean() < 2.5
    respelled = frame.rename(columns=lambda code: code.capitalize() + ".1")
    assert alone(respelled, "arabidopsis", samples=sheet).phase == pytest.approx(expected)
    symbols = {"AT2G46830": "CCA1", "AT1G01060": "lhy", "AT5G61380": "AtTOC1"}
    symbols |= {"AT5G02810": "APRR7", "AT1G22770": "GI", "AT3G46640": "LUX"}
    panel = frame[list(symbols)]
    by_symbol = alone(panel.rename(columns=symbols), "arabidopsis", samples=sheet)
    assert by_symbol.phase == pytest.approx(alone(panel, "arabidopsis", samples=sheet).phase)
    with pytest.raises(InputError, match="arabidopsis"):
        alone(data)


def test_an_adapted_atlas_is_saved_whole(study, tmp_path):
    data = study("human-epidermis-wu")
    timed = data.samples["subject"].isin(data.samples["subject"].unique()[:3]).to_numpy()
    model = genedial.train(data.take(timed), base="human-tissue")
    genedial.save_model(model, tmp_path / "skin.json")
    before, after = (
        genedial.predict(data.take(~timed), one, draws=1).table
        for one in (model, tmp_path / "skin.json")
    )
    pd.testing.assert_frame_equal(before, after)
    assert set(after["tissue"]) == {"epidermis (adapted)"}


def test_a_tissue_by_name_or_by_its_samples(liver):
    model = atlas("mouse")
    assert model.tissue("White_fat").name == "white fat"
    with pytest.raises(InputError, match="kidney"):
        model.tissue("tail")
    values, _ = liver[0].panel(model.genes)
    tissue = model.tissue_of(values)
    assert tissue.name == "liver"
    assert np.nanmedian(np.abs(values.mean(axis=0) - tissue.level)) < 0.3


def test_tables_that_do_not_match_are_refused(tmp_path):
    path = tmp_path / "atlas.json"
    genedial.save_model(atlas("arabidopsis"), path)
    content = json.loads(path.read_text("utf-8"))
    path.write_text(json.dumps(content | {"genes": content["genes"][:-1]}), "utf-8")
    with pytest.raises(InputError, match="damaged"):
        genedial.load_model(path)


def test_a_saved_atlas_keeps_its_phases_and_its_own_priors():
    """The file is of format 2, and must never be edited. Its samples are simulated."""
    folder = Path(__file__).parent / "released" / "2"
    model = genedial.load_model(folder / "atlas.json")
    data = genedial.read(folder / "atlas-samples.tsv", scale="log2")
    expected = pd.read_csv(folder / "atlas-phases.tsv", sep="\t")
    found = genedial.predict(data, model).table[expected.columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(
        found, expected, atol=0.006, check_dtype=False, check_index_type=False
    )
    priors = model.atlas.priors.model_copy(update={"design_effect": 100.0})
    retuned = model.model_copy(
        update={"atlas": model.atlas.keep(slice(None)).model_copy(update={"priors": priors})}
    )
    assert np.abs(genedial.predict(data, retuned).phase - found["phase"]).max() > 0.05


def test_the_blend_ignores_clock_genes_and_agrees_with_scipy():
    rng = np.random.default_rng(0)
    profiles = rng.normal(0, 2, (6, 2000)).astype(np.float32)
    sample = ([0.7, 0.3, 0, 0, 0, 0] @ profiles + rng.normal(0, 0.3, 2000)).astype(np.float32)
    expected = nnls(profiles.T, sample)[0]
    sample[:10] += 5
    offset, prior = np.ones(2000, np.float32), np.ones(6) / 6
    fit = LevelRegression(AtlasPriors(), profiles, offset, prior, 10).fit(sample[None])
    assert fit.shares[0] == pytest.approx(expected / expected.sum(), abs=0.02)
    assert fit.residuals[0, :10] == pytest.approx(5, abs=1)


def test_another_species_lends_its_tissues_differences_and_not_its_own_levels():
    rng = np.random.default_rng(0)
    muscle, brain, liver, species = rng.normal(0, 2, (4, 2000)).astype(np.float32)
    species[10:] = 0  # so that the other genes cannot tell the species apart
    profiles = np.array([muscle, brain, muscle + species, brain + species, liver + species])
    offset, prior, foreign = np.ones(2000, np.float32), np.ones(5) / 5, np.array([0, 0, 1, 1, 1])
    plain, within = (
        LevelRegression(AtlasPriors(), profiles, offset, prior, 10, one).fit(liver[None])
        for one in (None, foreign)
    )
    assert np.abs(within.residuals[0, :10]).mean() < 0.1 < np.abs(plain.residuals[0, :10]).mean()


def test_gaps_in_a_profile_are_filled_from_its_kin():
    rng = np.random.default_rng(0)
    full = rng.normal(0, 1, (3, 1000))[[0, 1, 2, 0]]
    gappy = full.copy()
    gappy[3, 300:] = np.nan
    assert np.corrcoef(completed(gappy)[3, 300:], full[3, 300:])[0, 1] > 0.95


def test_shrinkage_zeroes_noise_and_keeps_rhythms():
    rng = np.random.default_rng(0)
    truth = np.where(np.arange(2000) < 100, 1j, 0)
    found = shrunk(truth + rng.normal(0, 0.1, (2000, 2)) @ [1, 1j], np.full(2000, 0.02))
    assert np.abs(found[100:]).mean() < 0.02 and found[:100].mean() == pytest.approx(1j, abs=0.08)


def test_a_large_panel_read_in_parts_gives_what_one_part_gives(monkeypatch):
    data = genedial.simulate(subjects=7, genes=19).to_dataset()
    data = data.take(np.random.default_rng(0).permutation(len(data)))
    whole = genedial.predict(data, "mouse")
    for name in ("_BLOCK_CELLS", "_LEAST_ROWS"):
        monkeypatch.setattr(f"genedial.cycle.likelihood.{name}", 12)
    parts = genedial.predict(data, "mouse")
    pd.testing.assert_frame_equal(parts.table, whole.table)
    assert parts.notes == whole.notes


def test_an_atlas_adapted_to_wild_types_sees_that_a_timed_knock_out_has_stopped(study):
    data = study("mouse-kidney-bmal1-ko")
    model = genedial.train(data.where(condition="WT").take(np.arange(0, 30, 3)), base="mouse")
    stopped = genedial.predict(data, model).table["status"] == STOPPED
    assert (stopped == (data.column("condition") != "WT").to_numpy()).all()


PANEL = "Arntl Per1 Per2 Per3 Cry1 Cry2 Nr1d1 Nr1d2 Dbp Tef Npas2 Clock".split()  # noqa: SIM905


def test_a_timed_panel_of_a_knock_out_does_not_pass_in_silence(study):
    kidney = study("mouse-kidney-bmal1-ko").select(PANEL)
    result = alone(kidney)
    withheld = (result.table["upper"] == 24) & result.table["clock_phase"].isna()
    assert (withheld == (kidney.column("condition") != "WT").to_numpy()).all()
    assert "one hour at all times" in result.notes[0]
    liver = study("mouse-liver-cry-ko").select(PANEL)
    for condition in ("CRY_KO", "CRY_WT"):
        notes = " ".join(genedial.predict(liver.where(condition=condition), "mouse").notes)
        assert ("may have stopped" in notes) == (condition == "CRY_KO") and "Two draws" not in notes


def test_genes_under_the_wrong_names_show_no_tissue(liver):
    data = liver[0]
    shuffled = data.with_values(np.random.default_rng(0).permutation(data.values, axis=1))
    assert alone(shuffled).table["tissue"].isna().all()
