import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.duration.hazard_regression import PHReg

import genedial
from genedial import InputError, circular
from genedial.rhythm import rhythms
from genedial.simulate import cohort


def read_phase(made):
    """Each sample's phase, by least squares on the true waves."""
    truth = made.genes.dropna()
    waves = circular.to_unit(truth.peak.to_numpy()) * truth.amplitude.to_numpy()[:, None]
    centred = (made.expression[truth.index] - truth.mesor).to_numpy()
    return circular.from_unit(np.linalg.lstsq(waves, centred.T)[0].T)


def test_the_seed_changes_the_subjects_but_not_the_genes():
    a, again, b = cohort(), cohort(), cohort(rng=1, genes=500)
    pd.testing.assert_frame_equal(a.expression, again.expression)
    pd.testing.assert_frame_equal(a.genes, b.genes.head(200))
    assert not np.allclose(a.samples.phase, b.samples.phase)
    assert (a.expression.mean() - b.expression.mean()).abs().max() < 0.4


def test_a_platform_adds_one_offset_to_each_gene():
    offsets = cohort(study="simulated", platform_sd=1.5).expression - cohort().expression
    assert offsets.std().max() < 1e-3
    assert offsets.mean().std() == pytest.approx(1.5, abs=0.2)


def test_the_truth_table_is_what_a_cosinor_finds():
    made = cohort(subjects=40, chronotype_sd=0, times=range(0, 24, 2))
    found, flat = rhythms(made.to_dataset()).table.set_index("gene"), made.genes.kind == "flat"
    assert circular.distance(found.peak, made.genes.peak)[~flat].mean() < 0.3
    assert (found[["amplitude", "mesor"]] - made.genes[["amplitude", "mesor"]]).abs().max(
        axis=None
    ) < 0.15
    assert (found.p_value[flat] < 0.05).mean() < 0.1


@pytest.mark.parametrize(
    "design",
    [
        {"chronotype_sd": 4},
        {"jitter": 1, "shift": -7},
        {"period": 30, "times": range(-20, 100, 9)},
        {"random_times": True, "draws": 1, "subjects": 900},
    ],
)
def test_expression_follows_the_true_phase(design):
    made = cohort(**design)
    sheet = made.samples
    assert circular.distance(read_phase(made), sheet.phase).mean() < 0.6
    stated = sheet.time * 24 / design.get("period", 24) + design.get("shift", 0) + sheet.chronotype
    assert circular.distance(stated, sheet.phase).max() < 1e-9


@given(subjects=st.integers(1, 7), draws=st.integers(1, 6), replicates=st.integers(1, 3))
def test_any_design_has_the_samples_asked_for(subjects, draws, replicates):
    made = cohort(
        subjects=subjects, draws=draws, replicates=replicates, knockdown=[0, 0.5], genes=19
    )
    sheet = made.samples
    assert sheet.index.is_unique and np.isfinite(made.expression).all(axis=None)
    assert sheet.groupby("condition").subject.nunique().to_dict() == {
        "control": subjects,
        "Bmal1_kd50": subjects,
    }
    assert (sheet.groupby("subject").time.nunique() == draws).all()
    assert (sheet.groupby(["subject", "time"]).size() == replicates).all()


def test_subjects_take_turns_at_the_times():
    assert cohort(draws=1).samples.time.value_counts().tolist() == [2] * 6
    assert (cohort(draws=2).samples.groupby("subject").time.agg(np.ptp) == 12).all()


def test_counts_follow_the_log_values():
    counts, logs = cohort(counts=True).expression, cohort().expression
    assert (counts.dtypes == np.int64).all() and counts.min(axis=None) >= 0
    assert np.corrcoef(np.log2(counts + 1).to_numpy().ravel(), logs.to_numpy().ravel())[0, 1] > 0.97


def test_the_outcome_has_the_hazard_ratio_asked_for():
    sheet = cohort(subjects=1500, draws=1, genes=19, knockdown=[0, 1], hazard_ratio=2.5).samples
    fit = PHReg(sheet.duration, sheet[["knockdown"]], sheet.event).fit()
    assert np.exp(fit.params[0]) == pytest.approx(2.5, rel=0.12)


@pytest.mark.parametrize("counts", [False, True])
def test_a_written_cohort_reads_back_the_same(tmp_path, counts):
    made = cohort(counts=counts, jitter=0.5, knockdown=[0, 0.9], subjects=3)
    made.write(tmp_path)
    read, direct = genedial.read(tmp_path), made.to_dataset()
    np.testing.assert_allclose(read.values, direct.values, rtol=1e-6)
    np.testing.assert_allclose(read.time, direct.time)
    np.testing.assert_array_equal(read.series_codes(), direct.series_codes())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subjects": 0}, "subjects must be at least 1"),
        ({"genes": 5}, "at least 19"),
        ({"knockdown": 80}, "from 0 to 1"),
        ({"knockdown": []}, "knockdown must"),
        ({"noise_sd": np.nan}, "noise_sd"),
        ({"knockdown_gene": "Actb"}, "Cannot knock down"),
        ({"draws": 7}, "too few"),
        ({"times": [0, 1e5]}, "400 cycles"),
        ({"subjects": 10**9}, "at most"),
        ({"hazard_ratio": 0}, "hazard_ratio"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        cohort(**options)


@pytest.mark.parametrize(
    ("model", "tissue"), [("mouse", "liver"), ("human-tissue", "muscle"), ("arabidopsis", "leaf")]
)
def test_a_tissue_of_an_atlas_is_recognised_and_read(model, tissue):
    made = cohort(subjects=4, tissue=tissue, model=model, counts=True)
    table = genedial.predict(made.to_dataset(), model, draws=1).to_frame()
    assert table["tissue"].mode().item() == tissue
    assert circular.distance(table["phase"], made.samples["phase"]).mean() < 1.5


def test_a_tissues_flat_genes_move_together():
    made = cohort(subjects=30, tissue="kidney", genes=500, subject_sd=0)
    flat = made.expression.loc[:, made.genes["kind"] == "flat"]
    shares = np.linalg.eigvalsh(np.corrcoef(flat.T))[::-1] / flat.shape[1]
    assert 0.3 < shares[:5].sum() < 0.5  # independent genes would give 0.07
