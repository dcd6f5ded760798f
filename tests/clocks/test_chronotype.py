import numpy as np
import pandas as pd
import pytest
from scipy import stats

import genedial
from genedial import InputError, circular
from genedial.clocks.chronotype import chronotypes
from genedial.simulate import cohort

GENES = ["g0", "g1", "g2"]


def people(ahead, times=(0, 4, 8, 12, 16, 20), noise=0.5, period=24):
    """A table of noisy phases, and exact cosines, for clocks that run this far ahead."""
    time = np.tile(times, len(ahead)).astype(float)
    phase = time + np.repeat(ahead, len(times))
    names = [f"s{row}" for row in range(len(time))]
    subject = np.repeat([f"p{each:04}" for each in range(len(ahead))], len(times))
    values = 8 + np.cos(2 * np.pi * (phase[:, None] / period - np.arange(3) / 3))
    sheet = pd.DataFrame({"sample": names, "time": time, "subject": subject})
    data = genedial.as_dataset(pd.DataFrame(values, names, GENES), samples=sheet, scale="log2")
    phase += np.random.default_rng(0).normal(0, noise, len(phase))
    return pd.DataFrame({"sample": names, "phase": circular.wrap(phase, period)}), data


def test_offset_and_interval_match_students_t():
    table, data = people([-2, 0, 11.9])
    found = chronotypes(table, data, GENES).to_frame().iloc[2]
    offsets = (table["phase"] - data.time)[12:] % 24
    interval = stats.t.interval(0.9, 5, offsets.mean(), stats.sem(offsets))
    assert circular.distance([found["lower"], found["upper"]], interval).max() < 0.01
    assert found["lower"] < found["offset"] < found["upper"]
    assert found["consistency"] == pytest.approx(1 - stats.circvar(offsets, 24))


@pytest.mark.parametrize(("times", "period"), [((0, 3, 7, 15, 16), 24), ((0, 4, 8), 12)])
def test_gene_shifts_are_exact_for_cosines(times, period):
    result = chronotypes(*people([-2, 0, 2], times, period=period), GENES, period=period)
    np.testing.assert_allclose(result.table["gene_shift"], [-2, 0, 2], atol=1e-9)
    np.testing.assert_allclose(result.gene_shifts.T, [[-2, 0, 2]] * 3, atol=1e-9)


def test_intervals_hold_the_truth_nine_times_in_ten():
    table = chronotypes(*people(np.ones(1000), noise=1), GENES).table
    assert ((table["lower"] < 1) & (table["upper"] > 1)).mean() == pytest.approx(0.9, abs=0.03)


def test_random_phases_seldom_give_a_chronotype():
    table = chronotypes(*people(np.zeros(1000), noise=100), GENES).table
    assert table["offset"].notna().mean() < 0.12
    assert set(table["status"][table["offset"].isna()]) == {"no consistent offset"}


def test_pooled_draws_take_the_models_own_interval():
    table, data = people([-1, 0, 1], noise=0)
    bare = chronotypes(table, data, GENES).table
    assert set(bare["status"]) == {"pooled draws give no interval"}
    assert bare[["lower", "upper", "consistency"]].isna().all(axis=None)
    arcs = table.assign(lower=(table["phase"] - 2) % 24, upper=(table["phase"] + 2) % 24)
    found = chronotypes(arcs, data, GENES).table
    np.testing.assert_allclose(found[["lower", "upper"]], [[-3, 1], [-2, 2], [-1, 3]], atol=1e-9)


def test_too_few_or_bunched_draws():
    table, data = people([-1, 0, 1], times=(8, 10, 12))
    table.loc[[0, 3, 4, 5], "phase"] = np.nan
    result = chronotypes(table, data, [*GENES, "absent"])
    assert list(result.table["draws"]) == [2, 0, 3]
    assert list(result.table["offset"].isna()) == [True, True, False]
    assert result.table["gene_shift"].isna().all()
    assert [status.split()[0] for status in result.table["status"]] == ["needs", "needs", "too"]
    assert result.summary()["gene_correlation"] is None


def test_untimed_samples_give_none():
    table, data = people([0, 1])
    result = chronotypes(table, data.to_frame(), GENES)
    assert result.describe()[0].startswith("No subject has a chronotype: needs 3")


def test_rows_must_be_the_datas():
    table, data = people([0, 1])
    with pytest.raises(InputError, match="same order"):
        chronotypes(table[::-1], data, GENES)


def test_simulated_chronotypes_are_recovered():
    model = genedial.train(cohort(genes=19).to_dataset(), method="timeteller", jobs=1)
    data = cohort(genes=19, subjects=20, chronotype_sd=2, rng=1).to_dataset()
    found = chronotypes(genedial.predict(data, model).table, data, model.genes).table
    truth = data.samples.groupby("subject")["chronotype"].first()[found["subject"]].to_numpy()
    assert np.abs(found["offset"] - truth).mean() < 0.7
    assert np.corrcoef(found["gene_shift"], truth)[0, 1] > 0.95
