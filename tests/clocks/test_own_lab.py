"""A lab's own model: adapted from another, or a panel to order; and melatonin onset."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genedial
from genedial import InputError, circular
from genedial.simulate import cohort


@pytest.fixture(scope="module")
def lab():
    """Twelve timed samples on a very different platform, and single samples of other subjects."""
    data = cohort(
        subjects=40, draws=2, random_times=True, genes=60, platform_sd=2, rng=7
    ).to_dataset()
    return data.take(np.arange(12)), data.take(np.arange(12, 80))


def error(data, model):
    found = genedial.predict(data, model, draws=1).phase
    return np.nan_to_num(circular.distance(found, data.hours("phase")), nan=6).mean()


def stated(model):
    return [float(figure.split()[0]) for figure in model.card.held_out.values()]


def test_a_dozen_samples_adapt_a_model(trained, lab, cli, tmp_path):
    own, later = lab
    model = genedial.train(own, base=trained())
    before, after = stated(model)
    assert error(later, model) < min(1.2, error(later, trained()) / 2) and after < before

    genedial.save_model(trained(), base := tmp_path / "base.json")
    own.to_frame().T.to_csv(tmp_path / "own.csv"), own.samples.to_csv(tmp_path / "sheet.csv")
    words = ["train", tmp_path / "own.csv", "--samples", tmp_path / "sheet.csv", "--from", base]
    ran = cli(*words, "--out", tmp_path / "own.json")
    assert f"after: {after:.2f} h" in ran.err and f"before: {before:.2f} h" in ran.err
    assert error(later, tmp_path / "own.json") == pytest.approx(error(later, model))
    assert "is an input" in cli(*words, "--out", base).error


def test_times_from_another_zero_are_learned(trained, lab):
    own, later = lab
    model = genedial.train(
        replace(own, samples=own.samples.assign(time=own.time + 7)), base=trained()
    )
    models = model, genedial.train(own, base=trained())
    shift = circular.difference(*(genedial.predict(later, m, draws=1).phase for m in models))
    assert np.nanmedian(shift) == pytest.approx(7, abs=1)
    assert ["that may not be clock" in m.card.limits[0] for m in models] == [True, False]


def test_shuffled_times_show_no_gain(study):
    data = study("human-epidermis-wu")
    time = np.random.default_rng(0).permutation(data.time)
    base = genedial.train(study("human-muscle-lundell").select(data.genes))
    model = genedial.train(replace(data, samples=data.samples.assign(time=time)), base=base)
    assert stated(model)[1] > 5 and any("chance" in note for note in model.notes)


def test_genes_that_the_lab_lacks_leave_the_panel(trained, lab):
    few = lab[0].select(trained().genes[:9])
    assert genedial.train(few, base=trained()).genes == trained().genes[:9]


def test_what_cannot_be_adapted(trained, lab):
    with pytest.raises(InputError, match="needs a dial model"):
        genedial.train(lab[0], base=trained("plsr"))
    with pytest.raises(InputError, match="give neither"):
        genedial.train(lab[0], base=trained(), panel_size=5)
    with pytest.raises(InputError, match="enough of the model's genes"):
        genedial.train(lab[0].select(trained().genes[:3]), base=trained())


def test_a_panel_keeps_the_labs_rules(study, cli, shared, tmp_path):
    data = study("mouse-liver-hfd")
    rules = {"include": "per1,Bmal1", "omit": "Dbp,Nr1d1", "min_level": 4, "housekeepers": 2}
    words = [f"--set={name}={value}" for name, value in rules.items()]
    words += ["--set=panel-size=6", "--set=resamples=4", "--panel", tmp_path / "panel.csv"]
    saved = json.loads(cli("train", shared / "data/mouse-liver-hfd", *words).out)
    panel = pd.read_csv(tmp_path / "panel.csv")
    assert tuple(panel["gene"]) == genedial.train(data, panel_size=6, **rules).genes
    assert len(panel) == 8 and panel["gene"][:2].tolist() == ["Per1", "Arntl"]
    assert not {"Dbp", "Nr1d1"} & set(saved["frequency"]) and (panel["frequency"][:2] == 1).all()
    assert sum(saved["frequency"].values()) == pytest.approx(8)
    values = data.panel(panel["gene"])[0]
    assert values[:, 2:].mean(axis=0).min() >= 4
    assert panel["housekeeper"].tolist() == [False] * 6 + [True] * 2
    assert values[:, 6:].std(axis=0).max() < 0.15


def test_a_panel_of_noise_is_seldom_chosen_twice():
    wide = cohort(subjects=8, genes=1500).to_dataset()
    noise = wide.with_values(np.random.default_rng(0).normal(7, 1, wide.values.shape))
    models = [
        genedial.train(d, panel_size=5, resamples=8) for d in (noise, wide.keep(np.arange(10)))
    ]
    unsteady, steady = (model.to_frame()["frequency"].mean() for model in models)
    assert unsteady < 0.25 and steady > 0.6


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"include": "Nonesuch"}, "not in the data: Nonesuch"),
        ({"include": "Per1", "omit": "PER1"}, "Both included and omitted: Per1"),
        ({"include": "Per1,Per2,Per3,Dbp", "panel_size": 3}, "exceed"),
        ({"min_level": 30}, "reach min_level"),
        ({"housekeepers": 20}, "to choose 20 housekeepers"),
    ],
)
def test_rules_that_cannot_be_met(training, rules, message):
    with pytest.raises(InputError, match=message):
        genedial.train(training, **rules)


@pytest.fixture(scope="module")
def onset(training):
    """A model of hours since an onset that is at 21:00 in a subject who is on time."""
    sheet = training.samples.assign(dlmo_phase=training.hours("phase") - 21)
    return genedial.train(replace(training, samples=sheet), target="dlmo_phase")


def test_melatonin_onset_is_a_clock_time_with_its_interval(onset, unseen):
    result = genedial.predict(unseen, onset)
    table, truth = result.table, 21 - unseen.column("chronotype").to_numpy()
    assert circular.distance(table["dlmo"], truth).mean() < 0.6
    assert circular.on_arc(table["dlmo"], table["dlmo_lower"], table["dlmo_upper"]).all()
    spans = (circular.arc_length(table[p + "lower"], table[p + "upper"]) for p in ("", "dlmo_"))
    assert next(spans) == pytest.approx(next(spans))
    assert "melatonin onset is at 2" in result.describe()[-1] and "all run" not in " ".join(
        result.notes
    )
    assert genedial.predict(unseen.to_frame(), onset).table["dlmo"].isna().all()


def test_each_subject_gets_a_page_of_its_own(onset, cli, tmp_path):
    made = cohort(subjects=3, draws=2, genes=60, rng=3)
    made.samples["subject"] = np.repeat(["../<b>Ann", "..|<b>ann", "Cy"], 2)
    made.write(tmp_path / "study")
    genedial.save_model(onset, tmp_path / "onset.json")
    words = ["predict", tmp_path / "study", "--model", tmp_path / "onset.json", "--pages"]
    assert [cli(*words, tmp_path / "pages").status for _ in range(2)] == [0, 0]
    genedial.predict(genedial.read(tmp_path / "study"), onset).write_pages(tmp_path / "pages")
    pages = {file.name: file.read_text() for file in (tmp_path / "pages").iterdir()}
    assert set(pages) == {"_b_Ann.html", "_b_ann-2.html", "Cy.html"}
    for page in pages.values():
        assert "not a diagnosis" in page and "start rising at 2" in page and "<b>" not in page
        assert sum(name in page for name in made.samples.index) == 2
    (tmp_path / "Cy.html").write_text("mine")
    assert "Cy.html" in cli(*words, tmp_path).error and (tmp_path / "Cy.html").read_text() == "mine"


def test_an_adapted_card_names_the_lab_and_shows_in_a_notebook(study):
    model = genedial.train(study("human-blood-arnardottir"), base="human-blood")
    assert model.card.credit[-1] == "Adapted on human-blood-arnardottir"
    assert "held out, after" in model._repr_html_() and model.genes[0] in model._repr_html_()


def test_an_estimator_is_no_name_of_a_method(lab):
    with pytest.raises(InputError, match="choose from dial"):
        genedial.evaluate(lab[1], methods=[genedial.clocks.Dial()])


@pytest.mark.parametrize(("label", "named"), [("Bmal1_cKO", True), ("ko", True), ("Kobe", False)])
def test_knock_outs_among_the_training_samples_are_named(trained, lab, label, named):
    own = genedial.as_dataset(
        lab[0], samples=lab[0].samples.assign(genotype=[label] * 4 + ["WT"] * 8)
    )
    notes = genedial.train(own, base=trained()).notes
    assert any(note.startswith(f"{label} trained") for note in notes) == named


def test_a_wrong_time_is_named_even_in_a_shifted_study(trained):
    data = cohort(subjects=4, genes=60, rng=3).to_dataset()
    time = data.time + 6 + 12 * (np.arange(len(data)) == 5)
    shifted = replace(data, samples=data.samples.assign(time=time))
    first, second, *_ = genedial.predict(shifted, trained(), draws=1).notes
    assert "behind their times" in first and f": {data.samples.index[5]}." in second


def test_what_cannot_be_had_is_explained(study):
    blood = study("human-blood-arnardottir")
    assert "dlmo" in genedial.predict(blood.to_frame(), "human-blood-melatonin").notes[0]
    with pytest.raises(InputError, match="cannot adapt a model for mouse"):
        genedial.train(blood, base="mouse")
