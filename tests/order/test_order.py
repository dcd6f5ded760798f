import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genedial
from benchmarks.order import error, held, ordered, shuffled, turned_error, untimed
from genedial import InputError, circular
from genedial.clocks.dial.cohort import blended, checked
from genedial.clocks.draws import PhaseEstimate
from genedial.cycle.cohort import fit_cohort, mean_phase
from genedial.order.cycling import cycling_genes
from genedial.simulate.cells import cells


def simulated(subjects=48, genes=120, rng=1, **options):
    options = {"draws": 1, "random_times": "times" not in options, **options}
    return genedial.simulate(subjects=subjects, genes=genes, rng=rng, **options).to_dataset()


def with_columns(data, **columns):
    return replace(data, samples=data.samples.assign(**columns))


@pytest.fixture(scope="module")
def model():
    return genedial.train(genedial.simulate(subjects=10, genes=19).to_dataset(), jobs=1)


@pytest.fixture(scope="module")
def cohort():
    data = simulated(platform_sd=1)
    return untimed(data), data.hours("phase")


def test_a_cohort_on_a_new_platform_is_placed_with_honest_arcs(cohort, model):
    data, phase = cohort
    result, alone = genedial.order(data, model), genedial.predict(data, model)
    assert result.coverage == "round" and result.p_value < 0.01 and result.own_genes
    assert error(result.phase, phase) < min(0.8, error(alone.phase, phase))
    assert held(result.table, phase) >= 0.9
    assert list(result.table) == list(alone.table)


@pytest.mark.parametrize("with_model", [True, False])
def test_the_order_of_the_rows_is_no_matter(cohort, model, with_model):
    data, rows = cohort[0], np.random.default_rng(0).permutation(len(cohort[0]))
    first, second = (
        genedial.order(d, model if with_model else None).phase for d in (data, data.take(rows))
    )
    assert circular.distance(first[rows], second).max() < 0.01


@pytest.mark.parametrize("named", [True, False])
def test_with_no_model_the_origin_is_unknown(cohort, named):
    data, phase = cohort
    data = data if named else replace(data, genes=pd.Index([f"g{i}" for i in range(120)]))
    result = genedial.order(data)
    assert turned_error(result.phase, phase) < 0.8
    assert result.time_reference is None and "direction are unknown" in " ".join(result.describe())


def test_a_model_of_other_genes_gives_way_to_the_data(cohort, model):
    other = model.model_copy(update={"genes": tuple(f"other{i}" for i in range(19))})
    result = genedial.order(cohort[0], other)
    assert result.time_reference is None and "none of the model's genes" in result.notes[0]


@pytest.mark.parametrize(("with_model", "known"), [(True, 8), (False, 10), (False, 24)])
def test_known_times_fix_the_origin(cohort, model, with_model, known):
    data, phase = cohort
    time = np.where(np.arange(len(data)) < known, (phase + 7) % 24, np.nan)
    result = genedial.order(with_columns(data, time=time), model if with_model else None)
    assert error(result.phase[known:], phase[known:] + 7) < 0.8
    assert result.time_reference == "the sheet's times"


def test_batches_and_covariates_are_allowed_for(cohort, model):
    (data, phase), rng = cohort, np.random.default_rng(0)
    batch, age = np.arange(len(data)) % 3, rng.normal(size=len(data))
    effects = np.column_stack([np.eye(3)[batch], age]) @ rng.normal(0, 1.5, (4, 120))
    data = data.with_values(data.values + effects)
    result = genedial.order(with_columns(data, batch=batch, age=age), model, covariates="age")
    assert error(result.phase, phase) < 1 < error(genedial.predict(data, model).phase, phase)


def test_a_batch_of_one_hour_is_not_spread_round_the_day(model):
    parts = [simulated(study="day"), simulated(20, times=[9], study="clinic", rng=2)]
    data = genedial.combine([p.with_values(p.values) for p in parts])
    result = genedial.order(with_columns(untimed(data), batch=data.samples["study"]), model)
    assert error(result.phase[48:], data.hours("phase")[48:]) < 1
    assert not result.in_cohort[48:].any() and "batch clinic" in result.notes[0]


def test_batches_of_one_hour_each_are_not_taken_for_stopped_clocks(model):
    clinics = [simulated(10, times=[hour], study=f"at {hour}", rng=hour) for hour in (1, 7, 13, 19)]
    data = genedial.combine([p.with_values(p.values) for p in (simulated(study="day"), *clinics)])
    assert error(genedial.order(data, model).phase, data.hours("phase")) < 1


def test_a_page_has_the_explorer_without_rhythms(cohort, model, tmp_path):
    result = genedial.order(cohort[0].select(model.genes[:6]), model)
    genedial.write_report(result, page := tmp_path / "page.html")
    assert 'id="explorer"' in page.read_text("utf-8")


def test_bad_samples_and_gaps_spoil_no_other(model):
    made, rng = simulated(counts=True, genes=300), np.random.default_rng(0)
    counts = pd.DataFrame(made.counts, made.samples.index, made.genes).copy()
    counts.iloc[0] = 0
    result = genedial.order(genedial.as_dataset(counts, scale="counts"), model)
    assert result.table["status"][0] == "failed library" and np.isnan(result.phase[0])
    assert error(result.phase[1:], made.hours("phase")[1:]) < 0.8

    values = np.where(rng.random(made.values.shape) < 0.1, np.nan, made.values)
    values[0, :19] = rng.normal(7, 6, 19)
    result = genedial.order(untimed(made.with_values(values)), model)
    assert error(result.phase[1:], made.hours("phase")[1:]) < 0.8


@pytest.mark.parametrize("kind", ["noise", "two factors"])
def test_what_has_no_cycle_is_declined(cohort, model, kind):
    data, rng = cohort[0], np.random.default_rng(0)
    noise = rng.normal(7, 0.3, data.values.shape)
    factors = np.column_stack([np.arange(48) % 2, np.arange(48) // 24]) @ rng.normal(size=(2, 120))
    spoilt = {
        "noise": data.with_values(noise),
        "two factors": data.with_values(noise + factors),
    }
    with pytest.raises(InputError, match=r"no sign of a cycle.*no ring"):
        genedial.order(spoilt[kind], model)


def test_shuffled_genes_seldom_pass_the_test_and_never_make_a_day(cohort, model):
    data, rng = cohort[0].select(model.genes), np.random.default_rng(0)
    results = [ordered(shuffled(data, slice(None), rng), model) for _ in range(20)]
    passed = [result.coverage for result in results if result]
    assert len(passed) <= 3 and "round" not in passed


def test_samples_of_one_hour_keep_their_own_phases_and_test_no_gene(model):
    data = untimed(simulated(30, times=[9]))
    result = genedial.order(data, model, rhythms=True)
    assert result.coverage == "bunched" and result.width < 8
    assert result.phase == pytest.approx(genedial.predict(data, model).phase)
    assert result.rhythms["p_value"].isna().all()
    with pytest.raises(InputError, match="No model can be made"):
        result.to_model()


def test_a_gene_is_not_tested_on_phases_that_it_helped_to_infer(cohort):
    """Phases made from two genes of noise, in which those two cycle as clearly as can be."""
    rng = np.random.default_rng(0)
    data = cohort[0].with_values(7 + rng.normal(size=cohort[0].values.shape))

    def phase_without(left_out):
        pair = np.flatnonzero(~left_out)[:2]
        return circular.from_unit(data.values[:, pair] - 7, 1.0)

    phase = phase_without(np.zeros(120, bool))
    assert genedial.rhythms(with_columns(data, time=24 * phase)).table["q_value"][:2].max() < 1e-6
    options = {"period": 24.0, "covariates": [], "hidden": np.empty((48, 0)), "rng": 0, "jobs": 1}
    table = cycling_genes(data, phase, phase_without, [[0], [1]], **options)
    assert list(table["gene"]) == list(data.genes) and table["q_value"].min() > 0.05


def test_too_few_samples_are_refused(cohort, model):
    with pytest.raises(InputError, match="needs 8 usable samples"):
        genedial.order(cohort[0].take(np.arange(5)), model)


def test_the_command_writes_phases_rhythms_a_model_and_a_page(cli, cohort, model, tmp_path):
    data, phase = cohort
    data.to_frame().T.to_csv(source := tmp_path / "cohort.csv", index_label="gene")
    genedial.save_model(model, tmp_path / "model.json")
    names = {"rhythms": "genes.tsv", "save-model": "own.json", "report": "page.html"}
    files = [x for flag, name in names.items() for x in (f"--{flag}", tmp_path / name)]
    summary = tmp_path / "summary.json"
    run = cli("order", source, "--model", tmp_path / "model.json", "--summary", summary, *files)
    assert error(run.table["phase"], phase) < 0.8
    genes = pd.read_csv(tmp_path / "genes.tsv", sep="\t")
    assert list(genes) == list(genedial.rhythms(with_columns(data, time=phase)).table)
    assert json.loads(summary.read_text())["rhythmic"] == (genes["q_value"] <= 0.05).sum() > 20
    assert error(genedial.predict(data, tmp_path / "own.json").phase, phase) < 0.8
    assert (tmp_path / "page.html").read_text("utf-8").count("<svg") >= 2

    shuffled(data, slice(None), np.random.default_rng(0)).to_frame().to_csv(source)
    assert "no ring" in cli("order", source).error


def test_an_atlas_sets_the_origin_where_its_tissue_agrees(cohort, model):
    data = cohort[0]
    fit = fit_cohort(model.reference.cycle, data.panel(model.genes)[0])
    late = (24 * mean_phase(fit.posterior) + 2) % 24
    for tissue, turn in (("liver", 2), (None, 0)):
        alone = PhaseEstimate(late, np.full(48, "ok"), {"tissue": np.full(48, tissue)})
        assert 24 * checked(fit, alone, 24)[1] == pytest.approx(turn)


@pytest.mark.parametrize(("scatter", "share"), [(0.5, 0.5), (3, 0)])
def test_a_tissues_other_genes_count_for_half_only_if_they_agree(scatter, share):
    phase, ok = np.arange(24.0), np.full(24, "ok")
    ahead = scatter * (-1.0) ** phase
    found = PhaseEstimate(phase, ok, {"lower": phase - 2, "upper": phase + 2})
    both = blended(found, PhaseEstimate(phase + ahead, ok, {"tissue": ok}), 0, 24)
    assert circular.difference(both.phase, phase) == pytest.approx(share * ahead)
    assert circular.difference(both.columns["upper"], both.phase) == pytest.approx(2)


def test_known_times_too_few_to_set_the_origin_say_so(cohort, model):
    data, phase = cohort
    time = np.where(np.arange(len(data)) < 2, phase + 12, np.nan)
    result = genedial.order(untimed(with_columns(data, time=time), [0, 1]), model)
    assert any("too few" in note for note in result.notes)


def test_single_cells_are_sent_to_predict(model):
    with pytest.raises(InputError, match="single cells"):
        genedial.order(cells(20, subjects=2, depth=500).to_dataset(), model)
