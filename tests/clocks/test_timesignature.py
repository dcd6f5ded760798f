import numpy as np
import pandas as pd
import pytest

import genedial
from genedial import circular, parallel
from genedial.clocks.timesignature import TimeSignature
from genedial.clocks.weighted import FLAT, NO_SIGNAL, TOO_FEW
from genedial.cycle.draws import subject_codes
from genedial.errors import InputError
from genedial.evaluate import evaluate
from genedial.stats.holdout import grouped_folds


def cohort(seed=0, subjects=12, times=(0, 4, 8, 12, 16, 20)):
    """Genes r0 to r11 peak two hours apart; n0 to n27 are noise. Subjects differ widely."""
    rng = np.random.default_rng(seed)
    subject, time = np.repeat(np.arange(subjects), len(times)), np.tile(times, subjects)
    values = rng.normal(8, 2, (subjects, 40))[subject] + rng.normal(0, 0.4, (len(time), 40))
    values[:, :12] += np.cos((time[:, None] - np.arange(0, 24, 2)) * np.pi / 12)
    names = pd.Index([f"s{row}" for row in range(len(time))], name="sample")
    genes = [f"r{gene}" for gene in range(12)] + [f"n{gene}" for gene in range(28)]
    sheet = pd.DataFrame({"time": time, "subject": subject}, names)
    return genedial.as_dataset(pd.DataFrame(values, names, genes), samples=sheet, scale="log2")


def edited(data, rows, genes, value=np.nan):
    values = data.values.copy()
    values[np.ix_(rows, data.genes.get_indexer(genes))] = value
    return data.with_values(values)


def fit(data, y=None, **settings):
    return TimeSignature(**{"jobs": 1} | settings).fit(data, y).model_


@pytest.fixture(scope="module")
def model():
    return fit(cohort())


def test_agrees_with_glmnet(study, shared):
    data = study("human-blood-3studies")
    model = fit(data.where(study="GSE39445"), alpha=0.5, penalty=0.1)
    expected, phases = (
        pd.read_csv(shared / "expected" / f"timesignature-blood-{name}.tsv", sep="\t", index_col=0)
        for name in ("coefficients", "predictions")
    )
    ours = model.to_frame().set_index("gene")[["cos", "sin"]]
    ours.loc["(intercept)"] = model.intercept
    assert set(ours.index) == set(expected.index)
    np.testing.assert_allclose(ours.loc[expected.index], expected, atol=1e-6)
    found = genedial.predict(data, model).table.set_index("sample")["phase"]
    assert circular.distance(found[phases.index], phases["phase"]).to_numpy().max() < 0.001


@pytest.mark.parametrize(
    ("name", "design", "limit"),
    [("human-blood-moller", {"folds": 5}, 2), ("human-blood-3studies", {"hold_out": "study"}, 1.7)],
)
def test_tells_the_time_in_blood_from_two_draws(study, name, design, limit):
    table = evaluate(study(name), methods=["timesignature"], draws=2, gap=12, **design).to_frame()
    assert table["error"].fillna(6).median() < limit


def test_panel_has_the_rhythmic_genes_and_their_peaks(model):
    panel = model.to_frame()
    assert panel["weight"].sum() == pytest.approx(1)
    assert panel["weight"].is_monotonic_decreasing
    top = panel.set_index("gene").loc[[f"r{gene}" for gene in range(12)]]
    assert top["weight"].sum() > 0.8
    assert circular.distance(top["peak"].to_numpy(), np.arange(0, 24, 2)).max() < 1


def test_a_subjects_own_levels_do_not_matter(model):
    pairs = cohort(1, times=(3, 15))
    phase = genedial.predict(pairs, model).phase
    assert circular.distance(phase, pairs.time).mean() < 0.8
    moved = pairs.with_values(pairs.values + np.arange(40))
    np.testing.assert_allclose(genedial.predict(moved, model).phase, phase)


@pytest.mark.parametrize("most", [2, 5, 9])
def test_max_genes_caps_the_panel(most):
    assert most - 2 < len(fit(cohort(), max_genes=most).genes) <= most


def test_frequency_counts_the_halves_that_choose_each_gene(tmp_path):
    data, settings = cohort(), {"alpha": 1, "penalty": 0.1}
    model = fit(data, resamples=6, **settings)
    halves = [grouped_folds(subject_codes(data), 2, seed)[0] for seed in parallel.seeds(0, 6)]
    chosen = pd.Series([gene for half in halves for gene in fit(data.take(half), **settings).genes])
    assert model.frequency == pytest.approx((chosen.value_counts() / 6).to_dict())
    genedial.save_model(model, tmp_path / "model.json")
    panel = genedial.load_model(tmp_path / "model.json").to_frame()
    assert panel["frequency"].tolist() == [model.frequency.get(gene, 0) for gene in panel["gene"]]


def test_core_refit_keeps_only_the_genes_chosen_most_often(model):
    core = fit(cohort(), core=0.9)
    assert core.to_frame()["frequency"].min() >= 0.9
    assert 6 <= len(core.genes) < len(model.genes)
    assert min(core.frequency.values()) == pytest.approx(1 / 12)
    assert all(gene.startswith("r") for gene in core.genes)
    assert fit(cohort(), core=0.9, jobs=2).model_dump() == core.model_dump()


def test_a_missing_gene_is_flat_while_most_weight_is_present(model):
    pair, both = cohort(1, subjects=1, times=(3, 15)), [0, 1]
    flat = genedial.predict(edited(pair, both, model.genes[:2], 8), model).phase
    for rows in (both, [0]):
        found = genedial.predict(edited(pair, rows, model.genes[:2]), model)
        np.testing.assert_allclose(found.phase, flat)
    heavy = np.searchsorted(model.to_frame()["weight"].cumsum(), 0.5) + 1
    with pytest.raises(InputError, match=TOO_FEW):
        genedial.predict(edited(pair, both, model.genes[:heavy]), model)


def test_genes_seen_only_in_bunched_draws_are_missing(model):
    series = edited(cohort(1, subjects=1, times=(0, 2, 12, 14)), [2, 3], model.genes)
    with pytest.raises(InputError, match=TOO_FEW):
        genedial.predict(series, model)


def test_failed_and_repeated_samples_get_no_phase(model):
    pairs = cohort(1, subjects=3, times=(3, 15))
    pairs = edited(edited(pairs, [0], pairs.genes, 0), [2], pairs.genes, pairs.values[3])
    status = genedial.predict(pairs, model, keep_suspects=True).table["status"]
    assert status.tolist() == [FLAT, TOO_FEW, NO_SIGNAL, NO_SIGNAL, "ok", "ok"]


def test_learns_from_genes_with_gaps_but_not_from_mostly_empty_ones():
    data = edited(edited(cohort(), range(12), ["r0", "r3"]), range(48), ["r6"])
    model = fit(data)
    assert {"r0", "r3", "r6"} & set(model.genes) == {"r0", "r3"}
    assert model.card.limits == ("Genes left out for missing most training values: 1.",)


def test_bunched_training_series_are_left_out():
    data = cohort()
    model = fit(data.take(np.r_[0:2, 6:72]), alpha=0.5, penalty=0.1)
    clean = fit(data.take(np.r_[6:72]), alpha=0.5, penalty=0.1)
    np.testing.assert_allclose(model.coefficients, clean.coefficients)
    assert "2 of 68" in model.card.limits[0]


def test_learns_a_target_from_one_subject():
    data = cohort(subjects=1, times=np.arange(48))
    phase = genedial.predict(cohort(1), fit(data, data.time + 5)).phase
    assert circular.distance(phase, cohort(1).time + 5).mean() < 1


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (cohort(), {"alpha": 1, "penalty": 5}, "penalty of 5 gives no model of two or more"),
        (cohort(), {"penalty": 0.01, "max_genes": 3}, "no model of 2 to 3 genes"),
        (cohort(), {"alpha": 0}, "alpha cannot be 0"),
        (cohort(subjects=3), {"resamples": 5}, "4 or more subjects"),
        (cohort(subjects=4), {"core": 1, "max_genes": 2}, "lower core"),
        (cohort().take(np.arange(0, 72, 7)), {}, "subject or series column"),
    ],
)
def test_refuses_what_it_cannot_fit(data, settings, message):
    with pytest.raises(InputError, match=message):
        fit(data, **settings)
