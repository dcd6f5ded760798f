"""scikit-learn's conventions, and the shape of the results."""

import numpy as np
import pytest
import sklearn
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import genedial
import genedial.report
from genedial.clocks import Dial, TimeSignature


@pytest.fixture(scope="module")
def table(training):
    return training.to_frame(), training.time, training.samples["subject"].to_numpy()


def test_a_frame_with_groups_gives_what_an_anndata_gives(training, unseen, table):
    pytest.importorskip("anndata")
    from_frame, from_anndata = Dial().fit(*table), Dial().fit(training.to_anndata())
    assert from_frame.model_.card.subjects == 12
    assert from_frame.model_.calibration.levels == pytest.approx(
        from_anndata.model_.calibration.levels
    )
    found = from_frame.predict(unseen.to_frame())
    assert found == pytest.approx(from_anndata.predict(unseen.to_anndata()))
    assert found == pytest.approx(from_frame.predict(unseen.values))


def test_a_pipeline_may_drop_the_names(table):
    X, y, groups = table
    pipeline = make_pipeline(FunctionTransformer(np.asarray), Dial())
    scores = [cross_val_score(c, X, y, groups=groups, cv=GroupKFold(2)) for c in (pipeline, Dial())]
    assert scores[0] == pytest.approx(scores[1]) and scores[0].min() > 0.85


def test_a_dataset_can_be_split(training, table):
    X, y, groups = table
    found = cross_val_score(Dial(), training, groups=groups, cv=GroupKFold(2))
    splits = GroupKFold(2).split(X, y, groups)
    expected = [Dial().fit(training.take(a)).score(training.take(b)) for a, b in splits]
    assert found == pytest.approx(expected) and found.min() > 0.85


def test_groups_are_routed_to_fit(table):
    X, y, groups = table
    with sklearn.config_context(enable_metadata_routing=True):
        options = {"params": {"groups": groups}, "cv": GroupKFold(2), "return_estimator": True}
        fitted = cross_validate(Dial(), X, y, **options)["estimator"]
    assert [clock.model_.card.subjects for clock in fitted] == [6, 6]


def test_routed_groups_give_a_two_draw_method_its_series(training, table):
    X, y, groups = table
    clock, folds = TimeSignature(alpha=0.5, penalty=0.1), GroupKFold(2)
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_val_score(clock, X, y, params={"groups": groups}, cv=folds)
    splits = folds.split(X, groups=groups)
    expected = [clock.fit(training.take(a)).score(training.take(b)) for a, b in splits]
    assert found == pytest.approx(expected) and found.min() > 0.85


def test_a_searched_estimator_serves_as_a_model(table, unseen, tmp_path):
    X, y, groups = table
    search = GridSearchCV(Dial(), {"panel_size": np.array([3, 30])}, cv=GroupKFold(2))
    best = search.fit(X, y, groups=groups).best_estimator_
    genedial.save_model(best, tmp_path / "best.json")
    assert len(best.model_.genes) == search.best_params_["panel_size"]
    assert np.array_equal(
        *(genedial.predict(unseen, m).phase for m in (best, tmp_path / "best.json"))
    )


@pytest.mark.parametrize("use", [Dial.predict, Dial.score, lambda c, X: genedial.predict(X, c)])
@pytest.mark.parametrize("error", [NotFittedError, genedial.InputError])
def test_use_before_fit_says_so(unseen, use, error):
    with pytest.raises(error, match="not fitted"):
        use(Dial(), unseen)


def test_results_have_the_common_members(trained, unseen):
    frame, sheet = unseen.to_frame(), unseen.samples
    prediction = genedial.predict(frame, trained(), samples=sheet)
    assert sheet.assign(found=prediction.to_frame()["phase"])["found"].notna().all()
    for result in (
        prediction,
        prediction.chronotypes(),
        genedial.evaluate(frame, samples=sheet, folds=2),
    ):
        assert len(repr(result)) < 300 and "<table" in result._repr_html_()
        assert result.summary() and result.plot().axes[0].has_data()
        assert result.describe()[0] in genedial.report.page_of(result).answer
