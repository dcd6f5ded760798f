"""What every phase method must do."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_val_score

import genedial
from genedial import circular
from genedial.clocks import METHODS, make_clock
from genedial.simulate import cohort

pytestmark = pytest.mark.parametrize("method", METHODS)


def phases(data, model, **options):
    return genedial.predict(data, model, **options).table.set_index("sample")["phase"]


def assert_same(found, expected):
    assert expected.notna().all()
    assert (circular.distance(found[expected.index], expected) < 1e-6).all()


def test_tells_the_time_of_new_subjects(trained, unseen, method):
    table = genedial.predict(unseen, trained(method)).to_frame()
    assert " ".join(table.columns[:7]) == "sample phase lower upper offset genes_used status"
    assert (table["status"] == "ok").all() and table["phase"].between(0, 24).all()
    assert circular.distance(table["phase"], unseen.hours("phase")).mean() < 1
    assert table["offset"].to_numpy() == pytest.approx(
        circular.difference(table["phase"], unseen.time).to_numpy()
    )


def test_a_saved_model_comes_back_whole(trained, unseen, method, tmp_path):
    genedial.save_model(trained(method), tmp_path / "a.json")
    loaded = genedial.load_model(tmp_path / "a.json")
    assert loaded.model_dump() == trained(method).model_dump()
    pd.testing.assert_series_equal(phases(unseen, loaded), phases(unseen, trained(method)))


def test_the_hour_of_the_draws_is_not_used(trained, unseen, method):
    later = replace(unseen, samples=unseen.samples.assign(time=unseen.time + 7.3))
    assert_same(phases(later, trained(method)), phases(unseen, trained(method)))


def test_the_order_of_genes_and_samples_is_no_matter(trained, unseen, method):
    frame = unseen.to_frame().sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    shuffled = genedial.as_dataset(frame, samples=unseen.samples)
    assert_same(phases(shuffled, trained(method)), phases(unseen, trained(method)))


def test_other_subjects_in_the_file_are_no_matter(trained, unseen, method):
    odd = cohort(subjects=3, genes=60, platform_sd=2, knockdown=1, study="odd", rng=2).to_dataset()
    odd = replace(odd, samples=odd.samples.rename(index="odd {}".format).assign(study="unseen"))
    odd = replace(
        odd, samples=odd.samples.assign(series="odd " + odd.samples["series"].astype(str))
    )
    assert_same(
        phases(genedial.combine([odd, unseen]), trained(method)), phases(unseen, trained(method))
    )


def test_too_few_genes_give_no_phase_and_spare_the_others(trained, unseen, method):
    values = unseen.values.copy()
    values[:6, 2:] = np.nan
    table = genedial.predict(unseen.with_values(values), trained(method)).table
    assert table["phase"][:6].isna().all() and (table["status"][:6] != "ok").all()
    assert table["phase"][6:].notna().all()


def test_jobs_do_not_change_the_model(trained, training, method):
    alone = genedial.train(training, method=method, jobs=1)
    assert alone.model_dump() == trained(method).model_dump()


def test_scikit_learn_can_drive_it(training, method):
    pytest.importorskip("anndata")
    folds = GroupKFold(2).split(training.values, groups=training.samples["subject"])
    clock, adata = clone(make_clock(method)), training.to_anndata()
    assert cross_val_score(clock, adata, training.time, cv=folds, error_score="raise").min() > 0.85


def test_the_input_is_left_as_it_was(training, method):
    frame = training.to_frame()
    data = genedial.as_dataset(frame, samples=training.samples)
    genedial.predict(data, genedial.train(data, method=method))
    pd.testing.assert_frame_equal(frame, training.to_frame())
    assert np.array_equal(data.values, training.values)


def test_an_unknown_setting_is_named(training, method):
    with pytest.raises(genedial.InputError, match="no setting colour"):
        genedial.train(training, method=method, colour="red")
