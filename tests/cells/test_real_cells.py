import numpy as np
import pandas as pd
import pytest

import genedial
from benchmarks.cells import MICROGLIA, scores, shuffled, unlabelled, with_curves_of
from genedial import circular


def test_cells_and_mice_are_placed(liver, found):
    median, _, held, width = scores(found.table, liver.time)
    assert median < 1.3 and held > 0.8 and width < 9
    assert scores(found.groups, found.groups["time"])[1] < 1.3
    assert set(found.groups["call"]) == {"in step"} and set(found.table["tissue"]) == {"liver"}
    assert np.median(circular.distance(found.table["clock_phase"], liver.time)) < 3.3


def test_cells_are_placed_when_their_mice_are_not_named(liver, mouse):
    found = genedial.predict(unlabelled(liver), mouse)
    median, _, held, width = scores(found.table, liver.time)
    assert median < 1.3 and held > 0.85 and width < 9
    assert found.groups["call"].tolist() == ["out of step"]


def test_the_hour_in_the_sheet_is_no_hint(liver, mouse, found):
    later = genedial.as_dataset(liver, samples=liver.samples.assign(time=liver.time + 7))
    np.testing.assert_allclose(genedial.predict(later, mouse).phase, found.phase)


def test_one_mouse_alone_is_not_spread_round_the_day(liver, mouse):
    found = genedial.predict(unlabelled(liver.where(subject="ZT06A")), mouse)
    assert circular.distance(found.phase, 6).mean() < 2 and circular.resultant(found.phase) > 0.95
    assert found.groups["spread_upper"].item() < 1.5


def test_two_mice_half_a_day_apart_are_not_one_at_the_hour_between(liver, mouse):
    both = liver.where(subject=["ZT00C", "ZT12A"])
    found = genedial.predict(unlabelled(both), mouse)
    assert scores(found.table, both.time)[0] < 2 and found.groups["call"].item() == "out of step"


def test_microglia_show_too_little(study, mouse):
    glia = study(MICROGLIA)
    found = genedial.predict(glia, mouse)
    _, _, held, width = scores(found.table, glia.time)
    assert held > 0.8 and width > 16 and found.groups["spread"].isna().all()
    assert "too little" in found.notes[0]


def test_shuffled_genes_get_no_phase(liver, mouse):
    found = genedial.predict(shuffled(liver.where(subject="ZT06A")), mouse)
    assert set(found.table["status"]) == {"unlike any tissue"}
    assert found.table["phase"].isna().all() and found.groups["phase"].isna().all()


def test_another_tissues_curves_widen_the_arcs(liver, mouse, found):
    wrong = genedial.predict(liver, with_curves_of(mouse, "hypothalamus"))
    _, _, held, width = scores(wrong.table, liver.time)
    assert held > 0.8 and width > scores(found.table, liver.time)[3]


def test_halves_of_one_mouse_do_not_differ_and_a_tenth_of_the_depth_adds_no_spread(liver, mouse):
    rng, one = np.random.default_rng(0), liver.where(subject="ZT12A")
    counts, thin = one.counts.copy(), np.arange(len(one)) % 2
    kept = np.repeat(np.where(thin, 0.1, 1), np.diff(counts.indptr))
    counts.data = rng.binomial(counts.data.astype(int), kept)
    anndata = pytest.importorskip("anndata")
    obs, var = one.samples.assign(thin=thin), pd.DataFrame(index=one.genes)
    groups = genedial.predict(anndata.AnnData(counts, obs, var), mouse, by="thin").groups
    assert circular.distance(*groups["phase"]) < 1.5 and (groups["spread"] < 1.5).all()
    assert groups["spread_upper"].is_monotonic_increasing
