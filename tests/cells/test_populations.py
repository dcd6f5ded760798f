from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import genedial
from genedial import circular
from genedial.cells.place import Place
from genedial.cells.ring import centred
from genedial.cells.scatter import CellScatter
from genedial.cycle.counts import UNIT, CountCurves, count_log_likelihood
from genedial.cycle.grid import STEPS
from genedial.simulate.cells import cells


def test_the_likelihood_is_poissons_when_nothing_is_overdispersed():
    rng, totals = np.random.default_rng(0), np.array([50.0, 900])
    curve, rates, counts = rng.normal(size=(2, 7)), rng.random(7) / 50, rng.poisson(2, (2, 7))
    curves, fold = CountCurves(np.arange(7), curve, np.ones(7), np.zeros(7)), np.exp(UNIT @ curve)
    expected = curves.expected(rates, 1.0, np.full(STEPS, 1 / STEPS))
    ours = count_log_likelihood(counts @ curves.loadings(7), totals, 1.0, expected)
    mean = totals[:, None, None] * rates * fold / fold.mean(axis=0)
    exact = stats.poisson.logpmf(counts[:, None], mean).sum(axis=2)
    np.testing.assert_allclose(ours - ours[:, :1], exact - exact[:, :1], atol=1e-3)


def test_planted_spreads_are_found_and_told_from_weak_cells(mouse):
    spread, amplitude = [0, 2, 3, 5.5, 1], [1, 1, 1, 1, 0.15]
    made = cells(400, subjects=5, spread=spread, amplitude=amplitude, model=mouse)
    found = genedial.predict(made.to_dataset(), mouse)
    np.testing.assert_allclose(found.groups["spread"][:3], spread[:3], atol=1)
    assert found.groups["call"][[0, 3, 4]].tolist() == ["in step", "out of step", "weak"]
    truth = made.samples["true_phase"].to_numpy()
    assert circular.on_arc(truth, found.table["lower"], found.table["upper"]).mean() > 0.85


@pytest.fixture(scope="module")
def mixed(mouse):
    """Hepatocytes, and cells with no clock that are soaked in their RNA."""
    options = {"amplitude": [[1.3], [0]], "ambient": 0.3, "genes": 2000, "model": mouse}
    return cells(150, subjects=4, cell_types=["liver", "lung"], **options).to_dataset()


def test_ambient_rna_lends_no_clock(mixed, mouse):
    found = genedial.predict(mixed, mouse, by=["subject", "cell_type"])
    calls = found.groups.groupby("cell_type")["call"].agg(set)
    assert calls["liver"] == {"in step"} and "in step" not in calls["lung"]
    assert any("ambient" in note for note in found.notes)


def test_types_that_the_sheet_does_not_name_are_found(mixed, mouse):
    found = genedial.predict(replace(mixed, samples=mixed.samples.drop(columns="cell_type")), mouse)
    liver = (mixed.samples["cell_type"] == "liver").to_numpy()
    assert ((found.table["tissue"] == "liver") == liver).mean() > 0.98
    assert circular.distance(found.phase, mixed.time)[liver].mean() < 1.5


@pytest.fixture(scope="module")
def trial(mouse):
    """Donors of one hour that differ by hours; the treated run 6 h later, and the sham do not."""
    phase = np.array([9, 11, 12, 8, 3, 5, 6, 2])
    data = cells(80, subjects=8, phase=phase, genes=1500, model=mouse).to_dataset()
    donor = np.repeat(np.arange(8), 80)
    sheet = {"condition": np.where(donor < 4, "none", "drug"), "treatment": donor % 2, "time": 10}
    data = genedial.as_dataset(data, samples=data.samples.assign(**sheet))
    return genedial.predict(data, mouse, by="condition")


def test_a_population_of_several_donors_counts_their_differences(trial):
    groups = trial.groups
    assert groups["donors"].tolist() == [4, 4] and groups["cells"].tolist() == [320, 320]
    assert circular.on_arc([10, 4], groups["lower"], groups["upper"]).all()
    assert (groups["spread"] > 1.3).all()


def test_comparisons_count_donors_and_not_cells(trial):
    real, sham = (trial.compare(name).set_index("measure") for name in ("condition", "treatment"))
    assert real.loc["shift", "lower"] < 6 < real.loc["shift", "upper"]
    assert 1e-5 < real.loc["shift", "p_value"] < 0.05 and real.loc["shift", "donors_first"] == 4
    assert sham.loc["shift", "p_value"] > 0.05
    with pytest.raises(genedial.InputError, match="two values"):
        trial.compare("subject")


def test_donors_of_one_hour_are_not_made_into_a_day(mouse):
    data = cells(40, subjects=8, phase=15, genes=1500, model=mouse, rng=1).to_dataset()
    assert circular.distance(genedial.predict(data, mouse).groups["phase"], 15).max() < 3


def test_donors_from_round_the_day_have_no_common_phase(mixed, mouse):
    groups = genedial.predict(mixed, mouse, by="cell_type").groups
    assert groups["phase"].isna().all() and groups["spread"][0] > 6


def test_pools_that_are_out_of_step_do_not_move_the_centre_of_a_ring():
    radius, angle = np.array([1, 1, 1, 0.6, 0.4, 0.3]), np.array([0, 1.3, 2.6, 3.5, 4.3, 5.2])
    true = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    noise = 0.1 * np.eye(2)
    places = [Place(point + 0.2, noise / 50, 0.6 * noise) for point in true]
    scatters = [
        CellScatter(noise + (1 - r**2) / 2 * np.eye(2), 400, noise, 0 * noise) for r in radius
    ]
    np.testing.assert_allclose([p.centre for p in centred(places, scatters)], true, atol=0.1)


def test_a_comparison_by_a_column_that_groups_no_cells_says_what_to_do(trial):
    with pytest.raises(genedial.InputError, match="`by=`"):
        trial.compare("true_phase")
