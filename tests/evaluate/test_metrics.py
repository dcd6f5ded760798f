import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genedial.evaluate import accuracy
from genedial.evaluate.comparisons import compare


@pytest.mark.parametrize(
    ("name", "count", "median", "nauc"),
    [
        ("GSE39445", 213, 1.814, 0.8330),
        ("GSE48113", 286, 1.707, 0.8155),
        ("GSE56931", 249, 1.357, 0.8539),
        ("GSE113883", 153, 1.471, 0.8490),
    ],
)
def test_the_papers_own_predictions_give_its_figures(shared, name, count, median, nauc):
    table = pd.read_csv(shared / "expected" / "timesignature-published-predictions.tsv", sep="\t")
    rows = table.query("study == @name and train == 0")
    found = accuracy(rows["pred_timesignature"], rows["time"], rows["subject"])
    assert found.samples == count and found.median_error == pytest.approx(median, abs=0.001)
    assert found.nauc == pytest.approx(nauc, abs=0.0006) and found.p_value < 0.01


def test_errors_go_round_midnight_and_a_blank_counts_as_chance():
    found = accuracy([23.5, np.nan, 3, 5], [0.5, 4, 1, np.nan])
    assert (found.samples, found.blank, found.mean_error, found.within_2h) == (3, 1, 3, 2 / 3)


def test_intervals_resample_subjects_and_not_draws():
    bias = np.random.default_rng(0).uniform(0, 4, 10)
    once = accuracy(bias, np.zeros(10)).intervals["mean_error"]
    repeated = accuracy(bias.repeat(30), np.zeros(300), np.arange(10).repeat(30))
    assert repeated.intervals["mean_error"] == pytest.approx(once)


def test_the_null_is_calibrated_for_subjects_with_offsets_of_their_own():
    rng, subject = np.random.default_rng(0), np.arange(8).repeat(6)
    truth = np.tile(np.arange(0, 24, 4), 8)
    turned = (truth + rng.uniform(0, 24, 8)[subject] for _ in range(40))
    p = [accuracy(phase, truth, subject, jobs=1).p_value for phase in turned]
    assert stats.kstest(p, "uniform").pvalue > 0.05


def test_comparisons_agree_with_scipy_on_subjects_means():
    loss = np.random.default_rng(0).exponential(size=(3, 6, 2, 4))
    index = pd.MultiIndex.from_product([list("abc"), range(6), ["day", "night"], range(4)])
    rows = index.to_frame(index=False, name=["study", "person", "condition", "draw"])
    rows = rows.assign(subject=np.arange(18).repeat(8), method="m", loss=loss.ravel())
    found, means = compare(rows).set_index("groups")["p_value"], loss.mean(axis=(2, 3))
    assert found["all"] == pytest.approx(stats.kruskal(*means).pvalue)
    assert found["a against b"] == pytest.approx(stats.mannwhitneyu(*means[:2]).pvalue)
    paired = loss.mean(axis=3).reshape(18, 2).T
    assert found["day against night"] == pytest.approx(stats.wilcoxon(*paired).pvalue)
