"""Several tissues, several controls and two factors."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import genedial
from genedial import InputError, circular, rhythms
from genedial.simulate.cells import cells

TIME, CELL = np.tile(np.arange(0, 24, 4), 8), np.arange(48) // 12


@pytest.fixture
def tissues(timed, rng, wave):
    """Four tissues, each at its own level. Genes cycle alike in three, in two ways, or never."""
    values = rng.normal(0, 0.1, (48, 60)) + rng.normal(0, 1, (4, 60))[CELL]
    values[:, :20] += wave(TIME, 6, (CELL < 3)[:, None])
    values[:, 20:40] += wave(TIME, np.where(CELL < 2, 6, 15)[:, None])
    return timed(
        values,
        time=TIME,
        organ=np.array(list("ABCD"))[CELL],
        sex=np.resize(["F"] * 6 + ["M"] * 6, 48),
    )


def test_by_gives_each_group_the_answer_that_it_has_alone(tissues):
    result = rhythms(tissues, by="Organ")
    rows = result.table[result.table.organ == "C"].drop(columns="organ").reset_index(drop=True)
    pd.testing.assert_frame_equal(rows, rhythms(tissues.where(organ="C")).table)
    assert list(result.summary()["by"]) == list("ABCD") and result.describe()[3].startswith("D: ")


@pytest.mark.parametrize("options", [{"by": "organ"}, {"compare": "organ"}])
def test_the_wide_table_says_which_groups_share_a_rhythm(tissues, options):
    wide = rhythms(tissues, **options).wide()
    right = wide.shared == np.repeat(["A = B = C", "A = B; C = D", "none"], 20)
    assert right.to_numpy().reshape(3, 20).mean(axis=1).min() >= 0.75
    assert wide.cycles_in.groupby(np.arange(60) // 20).median().tolist() == [3, 4, 0]
    assert wide.peak_D[20:40].mean() == pytest.approx(15, abs=0.1)


def test_a_column_that_splits_the_samples_is_never_pooled_in_silence(tissues):
    with pytest.raises(InputError, match=r"differ by organ \(A, B, C, D\).*`by='organ'`"):
        rhythms(tissues)
    for options in ({"covariates": "organ"}, {"by": "organ"}):
        assert any("shared across sex (F, M)" in note for note in rhythms(tissues, **options).notes)


def test_a_covariate_excuses_only_the_column_that_repeats_it(tissues):
    sheet = tissues.own_sheet.assign(age=np.random.default_rng(0).uniform(20, 60, len(tissues)))
    data = genedial.as_dataset(tissues, samples=sheet)
    with pytest.raises(InputError, match="differ by organ"):
        rhythms(data, covariates="age")
    assert not any("across tissue" in note for note in rhythms(data, covariates="organ").notes)


def test_a_group_with_too_few_times_is_named_and_the_rest_answered(tissues):
    result = rhythms(tissues.take((CELL > 0) | (TIME < 8)), by="organ")
    assert list(result.parts) == list("BCD")
    assert any(note.startswith("No answer for A") for note in result.notes)


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        (["Cry_KO", "Bmal1_WT", "Bmal1_KO", "Cry_WT"], [(0, 3), (2, 1)]),
        (["CryKO", "CryWT", "Per wild-type", "Per null"], [(0, 1), (3, 2)]),
        (["WT_drug", "WT_vehicle", "KO_drug", "KO_vehicle"], [(0, 1), (2, 1), (3, 1)]),
        (["WT", "sham", "KO", "lesion"], None),
    ],
)
def test_each_group_meets_its_own_control(timed, rng, names, pairs):
    data = timed(rng.normal(size=(48, 1)), time=TIME, group=np.array(names)[CELL])
    if pairs is None:
        with pytest.raises(InputError, match="named like controls"):
            rhythms(data, compare="group")
    else:
        found = rhythms(data, compare="group").table[["condition", "reference"]]
        assert found.to_numpy().tolist() == [[names[a], names[b]] for a, b in pairs]


def test_two_factors_and_their_interaction_are_those_of_one_linear_model(timed, rng, wave):
    ko, fat = CELL % 2, CELL // 2
    noise = np.tile(rng.normal(0, 0.2, (12, 3)), (4, 1))  # as noisy in every cell
    values = wave(TIME, 4, 1 + np.c_[ko, fat, ko * fat]) + (ko * fat)[:, None] + noise
    data = timed(
        values, time=TIME, gene_type=np.where(ko, "KO", "WT"), diet=np.where(fat, "fat", "chow")
    )
    table = rhythms(data, compare=["gene_type", "diet"]).table
    assert table.condition.unique().tolist() == ["KO", "fat", "KO × fat"]
    terms, a, b = sm.add_constant(circular.to_unit(TIME)), ko - 0.5, fat - 0.5
    model = np.hstack([terms * factor[:, None] for factor in (a, b, a * b, np.ones(48))])
    for row, found in table.iterrows():
        effect, fit = row // 3, sm.OLS(values[:, row % 3], model).fit()
        assert found.level_change == pytest.approx(fit.params[3 * effect])
        test = fit.f_test(np.eye(12)[3 * effect + 1 : 3 * effect + 3])
        assert found.p_value == pytest.approx(test.pvalue, rel=1e-4)
    with pytest.raises(InputError, match="none of KO fat"):
        rhythms(data.take(CELL < 3), compare=["gene_type", "diet"])


def test_cells_of_one_animal_are_not_replicates():
    flat = cells(40, subjects=6, genes=1500, amplitude=0).to_dataset()
    assert len(rhythms(flat).hits()) <= 2
    counts = pd.DataFrame(flat.counts.toarray(), flat.samples.index, flat.genes)
    with pytest.raises(InputError, match=r"single cells.*`subject`"):
        rhythms(counts, samples=flat.samples[["time"]])
