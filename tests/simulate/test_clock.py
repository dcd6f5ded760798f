import numpy as np
import pytest

from genedial import circular
from genedial.rhythm import rhythms
from genedial.simulate import CLOCK_GENES, clock, cohort

EXACT = {"noise_sd": 0, "subject_sd": 0, "chronotype_sd": 0, "genes": 19}


def swing(**options):
    """The range of Nr1d1's mean over a day, by level of knock-down."""
    made = cohort(times=range(0, 24, 2), **EXACT, **options)
    means = made.expression["Nr1d1"].groupby([made.samples.knockdown, made.samples.time]).mean()
    return means.groupby("knockdown").agg(np.ptp)


def test_peaks_and_fold_changes_are_like_those_of_a_mouse(study):
    real = rhythms(study("mouse-kidney-bmal1-ko").where(condition="WT")).table.set_index("gene")
    real, truth = real.loc[list(CLOCK_GENES)], cohort(genes=19).genes
    clear = real.q_value < 0.05
    assert clear.sum() >= 15
    assert circular.distance(truth.peak, real.peak)[clear].mean() < 1.5
    assert np.corrcoef(truth.amplitude, real.amplitude)[0, 1] > 0.8


def test_the_loops_oscillate_without_the_daily_signal(monkeypatch):
    clock.healthy_cycle()  # cached before the signal is cut
    monkeypatch.setattr(clock, "_SIGNAL", 0 * clock._SIGNAL)
    path = clock.run(20, np.ones((19, 1)), np.random.default_rng(0))[480:, 0, 0]
    power = np.abs(np.fft.rfft(path - path.mean(), 20_000))
    assert 20_000 * clock.STEP / power.argmax() == pytest.approx(24, abs=1)
    assert np.ptp(path[-48:]) > 2


def test_a_bmal1_knockdown_damps_the_clock_by_degrees():
    ranges = swing(knockdown=[0, 0.25, 0.5, 0.75, 1])
    assert (np.diff(ranges) < 0).all() and ranges[1.0] < 0.15 * ranges[0.0]


def test_a_knockdown_spreads_through_the_loops():
    made = cohort(knockdown=[0, 1], **EXACT)
    change = made.expression.groupby(made.samples.knockdown).mean().diff().iloc[1]
    assert (change[["Arntl", "Nr1d1", "Dbp"]] < -1).all()  # E-box targets lose their activator
    assert (change[["Npas2", "Cry1"]] > 0).all()  # RRE targets lose their repressor


def test_genes_outside_the_loops_do_not_feed_back():
    healthy, treated = (
        cohort(knockdown=k, knockdown_gene="wee1, Ciart", **EXACT) for k in (0, 0.75)
    )
    change = (treated.expression - healthy.expression).mean()
    np.testing.assert_allclose(change[["Wee1", "Ciart"]], -2, atol=0.25)
    assert (change.drop(["Wee1", "Ciart"]) == 0).all()
