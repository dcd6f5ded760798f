"""The accuracy that the defaults must keep on the public studies: the figures of the manual."""

import numpy as np
import pytest

from benchmarks import atlases, held_out, leaderboard, rivals, studies
from benchmarks.catalogue import BY_NAME
from genedial import load_model, predict
from genedial.evaluate import evaluate

SLACK = 0.05
NEW_STUDIES = (1.28, 0.99, 0.88, 0.96, 1.90, 1.14, 1.44, 1.13)
# By row of the manual's table. Blood's are for the first of its five splits into folds.
NEW_SUBJECTS = {0: 1.37, 1: 1.29, 2: 0.86, 3: 3.85, 4: 2.98, 5: 2.54, 6: 2.10}


def name(value):
    return ", ".join(value.label) if hasattr(value, "label") else None


@pytest.mark.parametrize(
    ("test", "error"), list(zip(rivals.NEW_STUDIES, NEW_STUDIES, strict=True)), ids=name
)
def test_new_mouse_studies(shared, test, error):
    found = test.outcomes("atlas" if test.all_genes else "dial")
    assert rivals.mean_error(found) <= error + SLACK
    assert found.groupby("study")["held"].mean().min() >= 0.8
    assert found["width"].median() < 10


@pytest.mark.parametrize(
    ("test", "error"), [(rivals.NEW_SUBJECTS[row], e) for row, e in NEW_SUBJECTS.items()], ids=name
)
def test_new_subjects(shared, test, error):
    found = test.outcomes("dial", splits=1)
    assert rivals.mean_error(found) <= error + SLACK
    assert 0.85 <= found["held"].mean() <= 0.95


@pytest.mark.parametrize(
    ("study", "error", "tissue"),
    [("Wen", 1.39, "SCN"), ("Lundell", 2.90, "muscle"), ("Wu", 2.16, None), ("Ezer", 0.70, None)],
)
def test_one_sample_of_a_new_study(shared, study, error, tissue):
    found = held_out.of_atlas(BY_NAME[study])
    assert found["error"].mean() <= error + SLACK
    assert found["held"].mean() >= 0.8
    assert "blood" not in set(found["named"])
    assert tissue is None or (found["named"] == tissue).all()


def test_arcs_hold_in_every_tissue_of_a_new_study_brain_too(shared):
    found = held_out.of_atlas(BY_NAME["Zhang"])
    assert found.groupby("tissue")["held"].mean().min() >= 0.8


@pytest.mark.parametrize(
    ("study", "error", "repeats"), [("Wu", 2.1, 3), ("Zhang", 1.5, 3), ("Arnardottir", 4.2, 20)]
)
def test_after_twelve_timed_samples(shared, study, error, repeats):
    found = leaderboard.after_adapting(study, repeats=repeats)
    assert found["error"].mean() <= error
    assert found["held"].mean() >= 0.85


@pytest.mark.parametrize("spoiler", leaderboard.SPOILERS)
def test_input_with_no_time_gets_no_narrow_arc(shared, spoiler):
    spoil = leaderboard.SPOILERS[spoiler]
    alone, series = leaderboard.without_time(spoil, whole=True, repeats=1, names=["Hughes"])
    assert alone <= 0.01 and series == 0


@pytest.mark.parametrize(
    ("name", "options", "most"),
    [
        ("human-blood-moller", {"folds": 5}, 1.8),
        ("human-blood-3studies", {"hold_out": "study"}, 1.3),
    ],
)
def test_timesignature_on_blood(study, name, options, most):
    found = evaluate(study(name), methods="timesignature", draws=2, gap=12, jobs=1, **options)
    assert found.accuracies["timesignature"].median_error < most


def test_arcs_hold_for_draws_that_are_close_in_time(shared):
    run = evaluate(studies.blood(), gap=3, target="melatonin_phase", jobs=1)
    held = held_out.outcomes(run.truth, run.of("dial"))["held"][~np.isnan(run.truth)]
    assert 0.87 <= held.mean() <= 0.95


def test_the_mouse_models_hour_is_that_of_the_average_study(shared):
    """One large study that runs late must not move the hour for all."""
    parts = filter(None, (atlases.strong_clocks(s.name) for s in held_out.testable("mouse")))
    offsets = [predict(data, load_model("mouse").core).table["offset"].mean() for data in parts]
    assert abs(np.mean(offsets)) < 0.1


@pytest.mark.parametrize(("label", "name", "folder", "condition"), leaderboard.KNOCK_OUTS[:2])
def test_timed_knock_outs_of_a_new_study_show_no_clock(study, label, name, folder, condition):
    data = study(folder)
    found = leaderboard.stopped(atlases.atlas("mouse", name), data, timed=True)["stopped"]
    assert (found.to_numpy() == studies.knocked_out(data)).all()
