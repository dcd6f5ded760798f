"""The least accuracy that the defaults must keep on the public studies."""

import pytest

from benchmarks import leaderboard
from genedial.evaluate import evaluate

FLOORS = (2.6, 1.65, 1.6, 1.3, 1.5, 1.45, 1.1, 3.85, 3.5, 2.65, 2.2)


@pytest.mark.parametrize(
    ("row", "floor"),
    list(zip(leaderboard.ROWS, FLOORS, strict=True)),
    ids=[f"{row.name}, {row.draws}" for row in leaderboard.ROWS],
)
def test_dial(shared, row, floor):
    outcomes = row.outcomes(row.runs(["dial"]), "dial")
    assert leaderboard.mean_error(outcomes) <= floor
    least, most = (0.85, 0.95) if row.study else (0.8, 1)
    assert least <= outcomes["covered"].mean() <= most


@pytest.mark.parametrize(
    ("name", "options", "floor"),
    [("human-blood-moller", {"folds": 5}, 2), ("human-blood-3studies", {"hold_out": "study"}, 1.7)],
)
def test_timesignature(study, name, options, floor):
    found = evaluate(study(name), methods="timesignature", draws=2, gap=12, **options)
    assert found.accuracies["timesignature"].median_error < floor
