from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

import genedial
from genedial import InputError, circular
from genedial.cycle.curves import SAMPLE_SHIFT, Cycle
from genedial.cycle.draws import Draws
from genedial.cycle.grid import GRID, von_mises
from genedial.cycle.misfit import MeanAndChanges, Misfit
from genedial.cycle.posterior import RADII, arcs
from genedial.simulate import cohort


def widths(table):
    return circular.arc_length(table["lower"], table["upper"])


def error(data, model, **options):
    phase = genedial.predict(data, model, **options).phase
    return np.nan_to_num(circular.distance(phase, data.hours("phase")), nan=6).mean()


@given(seed=st.integers(0, 999), draws=st.integers(2, 4), gaps=st.booleans())
def test_the_closed_form_is_the_joint_gaussian(seed, draws, gaps):
    rng, genes = np.random.default_rng(seed), 5
    noise, offset = (np.cov(rng.normal(size=(genes, 12))) for _ in range(2))
    cycle = Cycle(
        level=np.zeros(genes), curve=rng.normal(size=(4, genes)), noise=noise, offset=offset
    )
    x, lag = rng.normal(size=(draws, genes)), np.append(0, rng.random(draws - 1))
    present = np.ones(x.shape, bool)
    present[1:] = rng.random((draws - 1, genes)) > 0.3 * gaps

    joint = np.kron(np.eye(draws), noise + SAMPLE_SHIFT) + np.kron(np.ones((draws, draws)), offset)
    kept = present.ravel()
    residuals = (x - cycle.at(GRID[:, None] + lag)).reshape(len(GRID), -1)[:, kept]
    expected = multivariate_normal(cov=joint[np.ix_(kept, kept)]).logpdf(residuals)

    split = MeanAndChanges.of((x * present)[None], cycle.advanced(lag[None]), present, noise)
    found = (
        split.changes.gaussian()
        + Misfit.of(split.mean, split.curves, offset + split.noise).gaussian()
    )
    # The closed form frees the shift of the mean once more, which the broad prior all but hides.
    assert found[0] - found.mean() == pytest.approx(expected - expected.mean(), abs=0.05)


@given(centre=st.floats(0, 0.999), sd=st.floats(0.02, 0.2))
def test_arcs_agree_with_summing_a_fine_grid(centre, sd):
    phase, mass = arcs(von_mises(np.array([centre]), sd))
    fine = np.linspace(-0.5, 0.5, 20001)
    density = np.exp((np.cos(2 * np.pi * fine) - 1) / (2 * np.pi * sd) ** 2)
    assert circular.distance(phase[0], centre, 1) < 1e-6
    expected = [density[np.abs(fine) <= r].sum() / density.sum() for r in RADII]
    assert mass[0] == pytest.approx(expected, abs=0.003)


def test_more_draws_give_a_smaller_error():
    noisy = {"genes": 19, "noise_sd": 0.8, "subject_sd": 0.5}
    model = genedial.train(cohort(subjects=20, **noisy).to_dataset())
    errors = [
        error(
            cohort(subjects=60, draws=draws, random_times=True, rng=1, **noisy).to_dataset(), model
        )
        for draws in (1, 2, 6)
    ]
    assert errors == sorted(errors, reverse=True) and errors[-1] < 0.7


def test_the_offset_is_the_chronotype(trained):
    data = cohort(subjects=30, genes=60, chronotype_sd=2, rng=3).to_dataset()
    offset = genedial.predict(data, trained()).table["offset"]
    assert np.abs(offset - data.column("chronotype").to_numpy()).mean() < 0.5


def test_missing_genes_are_as_if_the_file_lacked_them(trained, unseen):
    blanked = np.where(np.arange(60) < 12, unseen.values, np.nan)
    found = genedial.predict(unseen.with_values(blanked), trained()).table
    expected = genedial.predict(unseen.select(unseen.genes[:12]), trained()).table
    assert found.equals(expected) and found["genes_used"].max() <= 12


def test_a_cohort_shows_its_platform(trained):
    data = cohort(subjects=60, draws=1, genes=60, platform_sd=1.5, rng=4).to_dataset()
    assert error(data, trained(), cohort=True) < min(0.8, error(data, trained()) / 2)


def test_a_cohort_taken_at_one_hour_is_not_used(trained):
    data = cohort(subjects=30, times=[9], genes=60, rng=4).to_dataset()
    result = genedial.predict(data, trained(), cohort=True)
    assert any("do not go round" in note for note in result.notes)
    assert result.table.equals(genedial.predict(data, trained()).table)


def test_the_clock_prior_helps_a_weak_signal():
    weak = {"genes": 19, "noise_sd": 1.5}
    model = genedial.train(cohort(subjects=20, **weak).to_dataset())
    data = cohort(subjects=100, draws=1, rng=1, **weak).to_dataset()
    assert error(data, model, clock_prior=True) < 0.8 * error(data, model)


def test_a_small_panel_has_genes_that_peak_at_different_hours(training, unseen):
    model = genedial.train(training, panel_size=5)
    assert len(model.genes) == 5 and circular.resultant(model.to_frame()["peak"]) < 0.6
    assert error(unseen, model, draws=1) < 1


@pytest.mark.parametrize("kind", ["noise", "shuffled", "dead"])
@pytest.mark.parametrize("draws", [1, None])
def test_input_without_a_time_gets_no_confident_phase(trained, kind, draws):
    rng = np.random.default_rng(0)
    data = cohort(subjects=30, genes=60, knockdown=float(kind == "dead"), rng=5).to_dataset()
    spoilt = {
        "noise": rng.normal(7, 1.5, data.values.shape),
        "shuffled": rng.permuted(data.values, axis=1),
        "dead": data.values,
    }
    # One sound sample, since predict refuses data in which none gets a phase.
    sound = cohort(subjects=1, draws=1, genes=60, study="sound").to_dataset()
    data = genedial.combine([data.with_values(spoilt[kind]), sound])
    table = genedial.predict(data, trained(), draws=draws).table[:-1]
    assert np.mean(widths(table) < 8) <= 0.05


def test_training_on_noise_gives_no_confident_phase(training, unseen):
    rng = np.random.default_rng(0)
    noise = [d.with_values(rng.normal(7, 1, d.values.shape)) for d in (training, unseen)]
    model = genedial.train(noise[0])
    found = model.estimate(Draws.of(noise[1].keep(np.arange(len(model.genes)))))
    assert np.median(widths(found.columns)) > 16


def test_a_mislabelled_series_does_not_move_the_hour(training, unseen):
    time = training.time + 8 * (training.series_codes() < 2)
    model = genedial.train(replace(training, samples=training.samples.assign(time=time)))
    found, expected = (genedial.predict(unseen, m).phase for m in (model, genedial.train(training)))
    assert abs(circular.difference(found, expected).mean()) < 0.3


@pytest.mark.parametrize(
    ("model", "name", "most"),
    [
        ("mouse", "mouse-liver-hfd", 0.8),
        ("human-tissue", "human-muscle-lundell", 0.78),
        ("human-blood", "human-blood-moller", 1.6),
    ],
)
def test_built_in_models_know_their_own_studies(study, model, name, most):
    data = study(name)
    assert circular.distance(genedial.predict(data, model).phase, data.time).mean() < most


def test_the_wrong_species_is_refused_unless_orthologues_are_asked_for(study):
    muscle = study("human-muscle-lundell")
    with pytest.raises(InputError, match=r"human.*mouse.*orthologues=True"):
        genedial.predict(muscle, "mouse")
    result = genedial.predict(muscle, "mouse", orthologues=True)
    assert circular.resultant(result.table["offset"].dropna()) > 0.8


def test_letter_case_does_not_decide_the_species(unseen):
    frame = unseen.to_frame().iloc[:, :19]
    upper = genedial.predict(frame.rename(columns=str.upper), "mouse").table
    assert upper.equals(genedial.predict(frame, "mouse").table) and upper["phase"].notna().all()
