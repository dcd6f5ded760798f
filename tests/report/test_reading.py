"""What a reader is shown, and in what order."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genedial
from genedial.plot import marks, quality, style
from genedial.report import page_of
from genedial.report.page import Page
from genedial.simulate import cohort


@pytest.fixture(scope="module")
def data():
    return cohort(subjects=6, genes=30).to_dataset()


def test_a_page_skips_what_is_empty_and_puts_its_caveats_before_its_figures():
    def plot(present):
        """How to
        read it.

        For programmers.
        """
        style.need(present, "Nothing.")
        return style.axes(None)

    table = pd.DataFrame({"kept": [0, 1], "blank": np.nan, "unsaid": ""})
    page = Page("", [], {"Full": table, "Empty": table[:0], "Absent": None}, ["Beware."])
    page.draw("first", plot, False)
    page.draw("second", plot, True, note="More.")
    assert [(e.name, e.caption) for e in page.exhibits] == [("second", "How to read it. More.")]
    html = page.to_html()
    assert "<th>kept</th></tr>" in html and "<td>0</td>" in html and html.count("<table>") == 1
    assert html.index("Beware.") < html.index("<figure>")


def test_an_arc_runs_on_past_midnight():
    ax = style.axes(None)
    marks.intervals(ax, [0], [[23, 21, 2]], period=24)
    assert [bar.get_segments()[0][:, 0].tolist() for bar in ax.collections] == [[21, 26], [-3, 2]]


def test_a_group_keeps_its_colour_in_any_order():
    for groups in ["WT", "KO"], ["KO", "WT"]:
        marks.scatter(ax := style.axes(None), [0, 1], [0, 1], groups)
        assert [dots.get_label() for dots in ax.collections] == ["KO", "WT"]


@pytest.mark.parametrize("span", [(17, 22), (0.3, 40), (1e-6, 90)])
def test_the_numbers_of_a_log_axis_do_not_overprint(span):
    ax = style.axes(None)
    style.log_axis(ax.xaxis, *span)
    ax.figure.draw_without_rendering()
    shown = [
        t for t in ax.get_xticklabels(which="both") if span[0] <= t.get_position()[0] <= span[1]
    ]
    boxes = [text.get_window_extent() for text in shown]
    assert len(boxes) > 2 and all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_correlations_keep_each_series_together(data):
    rows = quality.panels(genedial.quality.screen(data))["correlations"][2]
    assert np.count_nonzero(np.diff(data.series_codes()[rows])) == 5


@pytest.mark.parametrize("draws", [None, 1])
def test_pooled_phases_are_said_to_agree_by_construction(data, draws):
    offsets = page_of(genedial.predict(data, "mouse", draws=draws)).exhibits[1]
    assert ("by construction" in offsets.caption) == (draws is None)


@pytest.mark.parametrize("p_value", [0.01, 0.6])
def test_the_best_method_is_not_said_to_win_a_tie(data, p_value):
    result = genedial.evaluate(data, methods="dial,plsr", gap=12, folds=2)
    result = replace(result, comparisons=result.comparisons.assign(p_value=p_value))
    assert ("not shown to beat" in page_of(result).answer[0]) == (p_value > 0.05)
