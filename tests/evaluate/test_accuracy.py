"""The accuracy that the defaults must keep on the public studies: the figures of the manual."""

import pytest

from benchmarks import held_out, leaderboard, rivals
from benchmarks.catalogue import BY_NAME
from genedial.evaluate import evaluate

SLACK = 0.05
NEW_STUDIES = (1.30, 1.00, 0.88, 0.96, 1.90, 1.15, 1.44, 1.13)
# By row of the manual's table. Blood's are for the first of its five splits into folds.
NEW_SUBJECTS = {1: 1.29, 3: 3.85, 6: 2.12}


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
    [("Wen", 1.49, "SCN"), ("Lundell", 2.90, "muscle"), ("Wu", 2.70, None), ("Ezer", 0.75, None)],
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


def test_timesignature_on_new_studies_of_blood(study):
    data = study("human-blood-3studies")
    found = evaluate(data, methods="timesignature", draws=2, gap=12, hold_out="study", jobs=1)
    assert found.accuracies["timesignature"].median_error < 1.7
