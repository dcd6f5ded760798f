from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import genedial
from genedial import InputError, circular
from genedial.evaluate import evaluate
from genedial.evaluate.schedule import Schedule
from genedial.evaluate.splits import make_splits
from genedial.simulate import cohort


@pytest.fixture(scope="module")
def data():
    return cohort(subjects=10, genes=30, chronotype_sd=2).to_dataset()


@given(folds=st.integers(2, 10), seed=st.integers(0, 99))
def test_each_subject_is_tested_once_and_never_trained_on_then(data, folds, seed):
    splits, _ = make_splits(data, None, folds, seed)
    subject = data.samples["subject"]
    assert len(splits) == folds and (sum(split.test for split in splits) == 1).all()
    assert not any(set(subject[split.train]) & set(subject[split.test]) for split in splits)


def test_genes_are_chosen_inside_the_fold(data):
    """Among thousands of noise genes, some fit the times of all the samples by chance."""
    wide = cohort(subjects=10, genes=5000).to_dataset()
    noise = wide.with_values(np.random.default_rng(0).normal(7, 1, wide.values.shape))
    assert evaluate(noise).accuracies["dial"].mean_error > 5
    leaked = noise.select(genedial.train(noise).genes)
    assert evaluate(leaked).accuracies["dial"].mean_error < 3


@given(gap=st.floats(0.5, 12), seed=st.integers(0, 20))
def test_a_partner_is_the_draw_of_the_series_nearest_to_the_gap(data, gap, seed):
    time = np.random.default_rng(seed).uniform(0, 24, len(data))
    sample, draws = Schedule(2, gap).arrange(
        replace(data, samples=data.samples.assign(time=time)), 24
    )
    series = data.series_codes()
    for own, partner in zip(draws.group[len(data) :], sample[len(data) :], strict=True):
        others = [k for k in np.flatnonzero(series == series[own]) if k != own]
        assert partner == min(
            others, key=lambda k: abs(circular.distance(time[k], time[own]) - gap)
        )


def test_a_biological_target_brings_the_wall_clock(data):
    scores = evaluate(data, target="phase").scores().set_index("method")["mean_error"]
    assert scores["wall-clock"] == pytest.approx(data.column("chronotype").abs().mean(), rel=0.3)
    assert scores["dial"] < scores["wall-clock"] / 2


def test_a_sweep_gives_what_separate_runs_give(data):
    found = evaluate(data, methods="dial,timesignature", spacings=[4, 12], panel_sizes=[4])
    spacings = found.spacings.set_index(["method", "gap"])["mean_error"]
    alone = evaluate(data, methods="timesignature", gap=4).accuracies["timesignature"]
    assert spacings["timesignature", 4] == alone.mean_error > spacings["timesignature", 12]
    small = evaluate(data, settings={"panel_size": 4}).accuracies["dial"]
    assert found.panel_sizes["mean_error"].item() == small.mean_error
    assert found.designs == {"dial": "one draw", "timesignature": "2 draws 12 h apart"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "2 or more"),
        ({"hold_out": "study"}, "share one study"),
        ({"hold_out": "tissue"}, "tissue"),
        ({"draws": 1, "gap": 4}, "two or more draws"),
        ({"gap": -1}, "positive"),
        ({"clock_prior": True}, "give the answer away"),
        ({"methods": "sundial"}, "no method 'sundial'"),
        ({"settings": {"alpha": 1}}, "no setting alpha"),
        ({"methods": "plsr", "panel_sizes": [4]}, "dial must be"),
    ],
)
def test_bad_options(data, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(data, **options)


def test_a_test_set_may_not_repeat_training_subjects(data):
    first = np.arange(len(data)) % 2 == 0
    with pytest.raises(InputError, match="share subjects"):
        evaluate(data.take(first), test=data.take(~first))
