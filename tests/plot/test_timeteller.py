import numpy as np
import pytest

import genedial
from genedial.clocks.chronotype import chronotypes
from genedial.cycle.draws import Draws
from genedial.plot import timeteller
from genedial.plot.chronotype import offset_against_genes
from genedial.report import page_of
from genedial.report import timeteller as report
from genedial.report.page import Page
from genedial.simulate import cohort


@pytest.fixture(scope="module")
def data():
    return cohort(genes=19, subjects=8).to_dataset()


@pytest.fixture(scope="module")
def model(data):
    return genedial.train(data, method="timeteller", jobs=1)


@pytest.fixture(scope="module")
def table(data, model):
    return genedial.predict(data, model).to_frame()


def test_likelihood_draws_the_curve_and_its_threshold(data, model):
    curves = model.curves(Draws.of(data))
    curve, threshold, time = timeteller.likelihood(curves, 3, time=36).lines
    np.testing.assert_array_equal(curve.get_ydata()[:-1], curves.loglik[3])
    assert threshold.get_ydata().max() == pytest.approx(curves.height[3] + np.log(0.35 * 2.4))
    assert time.get_xdata()[0] == 12


def test_many_groups_are_joined_and_no_sample_is_lost():
    groups = [None] * 3 + ["$a_{$"] * 2 + [f"g{each}" for each in range(45)]
    ax = timeteller.theta_by_group(np.linspace(0.002, 1, 50), groups, threshold=0.2)
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert (len(names), names[0], names[-1]) == (20, "(blank) (3)", "(others) (28)")
    assert sum(len(dots.get_offsets()) for dots in ax.collections) == 50
    ax.figure.draw_without_rendering()


def test_samples_without_a_phase_are_left_out():
    ax = timeteller.phase_against_theta([3, np.nan], [0.1, 1], ["a", "b"])
    assert np.vstack([dots.get_offsets() for dots in ax.collections]).tolist() == [[3, 0.1]]


def test_cycle_labels_each_training_time(model):
    ax = timeteller.cycle(model, 2)
    assert {text.get_text() for text in ax.texts} == {f"{hour} h" for hour in range(0, 24, 4)}
    assert len(ax.patches) == 6


def test_chronotypes_are_drawn_where_the_table_has_them(data, model, table):
    result = chronotypes(table, data, model.genes)
    dots = offset_against_genes(result).collections[-1].get_offsets()
    np.testing.assert_allclose(dots, result.table[["offset", "gene_shift"]])


def test_exhibits_render(data, model, table):
    exhibits = page_of(model).exhibits[1:] + page_of(genedial.predict(data, model)).exhibits[2:]
    names = ["cycle", "chronotypes", "theta", "phase-theta", "likelihoods"]
    assert [exhibit.name for exhibit in exhibits] == names
    svgs = [exhibit.inline_svg() for exhibit in exhibits]
    assert table["sample"][table["theta"].idxmax()] in svgs[-1]


def test_no_exhibits_when_a_panel_gene_is_missing(data, model):
    table = genedial.predict(data, model).table.assign(phase=np.nan, theta=np.nan)
    data = data.select(model.genes[1:])
    page = Page("", [], {})
    report.theta(page, table, data.samples, model.period)
    report.curves(page, model, data)
    assert page.exhibits == page_of(chronotypes(table, data, model.genes)).exhibits == []
