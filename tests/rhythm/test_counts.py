"""Counts: normalisation, the filter, weights and suspect samples."""

import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks import rhythm_controls as controls
from benchmarks.rhythm_peers import in_r
from genedial import InputError, as_dataset, circular, rhythms
from genedial.stats.size_factors import median_ratios

TIME = np.tile(np.arange(0, 24, 4), 3)


@pytest.fixture(scope="module")
def kidney(study):
    return controls.some_genes(study("mouse-kidney-bmal1-ko").where(condition="WT"), 2000)


def found(data, **options):
    return rhythms(data, **options).table["q_value"] <= 0.05


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with edgeR")
@pytest.mark.parametrize("tool", ["voom", "edgeR"])
def test_estimates_agree_with_the_peers(study, tool):
    data = study("mouse-kidney-bmal1-ko").keep(np.arange(0, 32000, 16))
    ours, theirs = rhythms(data, compare="condition").table, in_r(tool, [data], "condition")[0]
    assert (ours.p_value.notna() == theirs.p_value.notna()).mean() > 0.98
    both = ours.p_value.notna() & theirs.p_value.notna()
    ours, theirs = ours[both], theirs[both]
    clear = ours.reference_q_value < 0.01
    assert (ours.level_change - theirs.level_change).abs().quantile(0.95) < 0.1
    assert (ours.reference_amplitude / theirs.amplitude)[clear].median() == pytest.approx(1, 0.04)
    assert np.quantile(circular.distance(ours.reference_peak, theirs.peak)[clear], 0.95) < 0.75
    assert np.corrcoef(np.log(ours.p_value), np.log(theirs.p_value))[0, 1] > 0.9


def test_the_weighted_fit_is_that_of_statsmodels(kidney):
    result = rhythms(kidney, moderate=False)
    design, terms = result.courses[""].design, sm.add_constant(circular.to_unit(kidney.time))
    for gene in np.flatnonzero(design.expressed)[::400]:
        fit = sm.WLS(design.values[:, gene], terms, design.weights[:, gene]).fit()
        assert result.table.p_value[gene] == pytest.approx(fit.f_pvalue)
        assert result.table.mesor[gene] == pytest.approx(fit.params[0])
        assert result.waves[""].level_variance[gene] == pytest.approx(fit.bse[0] ** 2)


def test_finds_as_many_genes_as_voom_and_comparerhythms(study):
    kidneys = study("mouse-kidney-bmal1-ko")
    assert found(study("mouse-liver-hfd").where(condition="NC")).sum() >= 1655
    assert found(kidneys.where(condition="WT")).sum() >= 3294
    assert found(kidneys, compare="condition").sum() >= 336


@pytest.mark.parametrize("scale", ["counts", "linear"])
def test_an_abundant_gene_lends_its_rhythm_to_no_other(timed, rng, wave, scale):
    counts = rng.poisson(rng.lognormal(5, 1, 2500) * rng.lognormal(0, 0.1, (18, 2500)))
    counts[:, 0], counts[:, 1] = 2e5 * 2 ** wave(TIME)[:, 0], 0
    values = counts if scale == "counts" else 1e6 * counts / counts.sum(axis=1, keepdims=True)
    data = timed(values, scale, time=TIME)
    assert found(data)[0] and found(data).sum() <= 2
    assert not found(data.select([f"g{gene}" for gene in range(2, 9)])).any()


def test_size_factors_bear_zeros_and_gaps(rng):
    sizes = rng.lognormal(0, 0.3, 30)
    counts = rng.poisson(100 * sizes[:, None], (30, 300)).astype(float)
    counts[np.arange(300) % 30, np.arange(300)] = np.resize([0, np.nan], 300)
    np.testing.assert_allclose(
        median_ratios(counts, 10), sizes / np.exp(np.log(sizes).mean()), 0.03
    )
    assert median_ratios(counts[:, :50], 10) is None


def test_unexpressed_genes_keep_their_rows(timed, rng):
    result = rhythms(timed(rng.poisson([0, 2, 50, 500], (18, 4)), "counts", time=TIME))
    assert result.table.status.tolist() == ["not expressed"] * 2 + ["ok"] * 2
    assert result.table.p_value.isna().tolist() == [True, True, False, False]
    with pytest.raises(InputError, match="No gene has 10 reads"):
        rhythms(timed(rng.poisson(3, (18, 4)), "counts", time=TIME))


def test_a_change_of_level_is_no_change_of_rhythm(kidney, rng):
    runs = [controls.fourfold(kidney, rng) for _ in range(6)]
    rows = pd.concat(rhythms(data, compare="group", reference="a").table.loc[g] for data, g in runs)
    assert (rows.p_value.dropna() < 0.05).mean() < 0.07
    assert rows.level_change.median() == pytest.approx(-2, abs=0.1)


def test_nor_is_it_in_tpm_where_adding_one_flattens_scarce_genes(timed, study, rng):
    whole = study("mouse-kidney-bmal1-ko").where(condition="WT").keep(np.arange(0, 32000, 4))
    clear = rhythms(whole).table.p_value.nsmallest(200).index
    group, tpm = controls.halves(whole, rng).column("group").to_numpy(), np.exp2(whole.values) - 1
    tpm[:, clear] *= np.where(group == "a", 2, 0.5)[:, None] / tpm[:, clear].mean(axis=0)
    data = timed(tpm, "linear", time=whole.time, group=group)
    table = rhythms(data, compare="group", reference="a").table
    rows = table.loc[clear]
    assert (rows.p_value < 0.05).mean() < 0.07 and (rows.change == "arrhythmic").mean() < 0.02
    assert rows.amplitude_ratio.median() == pytest.approx(1, abs=0.15)
    assert rows.level_change.median() == pytest.approx(-2, abs=0.15)
    assert (table.drop(clear).level_change_q_value <= 0.05).sum() < 20


@pytest.mark.parametrize(("genes", "how"), [(500, "median ratios"), (20, "their totals")])
def test_one_note_says_how_counts_were_scaled(timed, rng, genes, how):
    (note,) = rhythms(timed(rng.poisson(300, (18, genes)), "counts", time=TIME)).notes
    assert how in note and ("abundant" in note) == (genes == 20)


@pytest.mark.parametrize("scale", ["counts", "linear"])
def test_a_silenced_gene_has_a_level_but_no_rhythm_to_compare(timed, rng, wave, scale):
    time, group = np.tile(TIME, 2), np.repeat(["WT", "KO"], 18)
    counts = rng.poisson(200 * 2 ** wave(time, 0, np.arange(200) == 0))
    counts[18:, 0] = 0
    row = rhythms(timed(counts, scale, time=time, group=group), compare="group").table.iloc[0]
    assert row.status == "not expressed in one group" and pd.isna(row.change)
    assert row.level_change < -8 and row.level_change_q_value < 1e-6


def test_a_failed_library_is_named_and_left_out(kidney, rng):
    data = controls.failed(kidney, rng)
    assert data.samples.index[data.library_sizes.argmin()] in rhythms(data).notes[1]
    assert found(data)[found(kidney)].mean() > 0.8
    assert rhythms(data, keep_suspects=True).summary()["samples"] == 30


def test_swapped_times_are_named_and_left_out_but_never_relabelled(kidney, rng):
    data = controls.swapped(kidney, rng)
    names, result = list(data.samples.index[data.time != kidney.time]), rhythms(data)
    assert [note.split()[0] for note in result.notes[1:3]] == names
    pd.testing.assert_frame_equal(result.table, rhythms(kidney.exclude(names)).table)
    assert found(data, keep_suspects=True).sum() < 0.8 * len(result.hits())


def test_one_wrong_time_is_left_out_and_not_guessed(kidney):
    data = controls.counted(kidney.counts, kidney.genes, time=kidney.time + np.eye(30)[0] * 12)
    assert rhythms(data).summary()["samples"] == 29


def test_permuted_times_seldom_give_a_hit(kidney, rng):
    assert sum(found(controls.permuted(kidney, rng)).any() for _ in range(20)) <= 2


def test_identifiers_get_their_symbols(wave):
    ids = ["ENSMUSG00000059824", "ENSMUSG00000020893"]
    data = as_dataset(
        pd.DataFrame(wave(TIME, [9, 12]), columns=ids),
        samples=pd.DataFrame({"time": TIME}),
        scale="none",
    )
    assert rhythms(data).table.iloc[:, :2].to_numpy().tolist() == [
        [ids[0], "Dbp"],
        [ids[1], "Per1"],
    ]


def test_another_studys_rhythms_add_power_but_no_false_hits(study, kidney, rng):
    prior = rhythms(study("mouse-atlas-zhang").where(tissue="kidney")).table
    prior = prior[prior.gene.isin(kidney.genes)]
    assert found(kidney, prior=prior).sum() > 1.05 * found(kidney).sum()
    assert sum(found(controls.permuted(kidney, rng), prior=prior).any() for _ in range(10)) <= 2
    with pytest.raises(InputError, match="gene, p_value and peak"):
        rhythms(kidney, prior=prior.drop(columns="peak"))
