import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from genedial import InputError, as_dataset

GENES = ["PER1", "PER2", "NR1D1", "DBP", "BMAL1"]
SHEET = pd.DataFrame({"time": [0.0, 8, 16], "subject": ["a", "a", "b"]}, index=["x", "y", "z"])


@pytest.fixture
def counts():
    return pd.DataFrame(np.arange(15.0).reshape(3, 5) * 10, index=SHEET.index, columns=GENES)


@pytest.fixture
def anndata():
    return pytest.importorskip("anndata")


def test_the_input_is_neither_changed_nor_shared(counts):
    before = counts.copy()
    as_dataset(counts, samples=SHEET, housekeepers=["DBP"])
    pd.testing.assert_frame_equal(counts, before)
    data = as_dataset(counts, scale="none")
    counts.iloc[0, 0] = 7
    assert data.values[0, 0] == 0
    assert not data.values.flags.writeable
    assert as_dataset(data) is data


def test_numbers_are_read_from_any_dtype(counts):
    mixed = counts.astype({"PER1": "Int64", "PER2": str, "DBP": np.float32, "BMAL1": object})
    mixed.loc["x", ["PER1", "PER2"]] = [pd.NA, " "]
    counts.loc["x", ["PER1", "PER2"]] = np.nan
    assert_array_equal(as_dataset(mixed).values, as_dataset(counts).values)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.assign(DBP=["1", "low", "2"]), "DBP of y, 'low'"),
        (lambda t: t.assign(DBP=[1, 2, -np.inf]), "DBP is infinite in z"),
        (lambda t: t.iloc[:0], "empty"),
        (lambda t: t.set_axis([""] * 5, axis=1), "genes have no names"),
        (lambda t: t.iloc[:, :0], "empty"),
        (lambda t: t * np.nan, "every cell is blank"),
        (lambda t: t.set_axis(["x", "y", "x "]), "More than one sample is named x"),
        (lambda t: t.set_axis(["x", None, "z"]), "number 2 has no name"),
        (lambda t: t.assign(Time=[0, 8, 16]), "Time would be read as a gene"),
        (lambda t: t.T, "wrong way round"),
        (lambda t: t.to_numpy(), "not ndarray"),
    ],
)
@pytest.mark.parametrize("sheet", [None, SHEET, SHEET.reset_index(names="Sample")])
def test_bad_input_gets_a_clear_message(counts, spoil, message, sheet):
    with pytest.raises(InputError, match=message):
        as_dataset(spoil(counts), samples=sheet)


def test_a_species_that_the_genes_contradict_is_refused(counts):
    with pytest.raises(InputError, match="gene names are human"):
        as_dataset(counts.iloc[:, :1].set_axis(["ENSG00000133794"], axis=1), species="mouse")


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_anndata_equals_a_dataframe(anndata, counts, form):
    annotated = anndata.AnnData(form(counts.to_numpy()), obs=SHEET.astype({"subject": "category"}))
    annotated.var_names = GENES
    data, expected = as_dataset(annotated), as_dataset(counts, samples=SHEET)
    pd.testing.assert_frame_equal(data.to_frame(), expected.to_frame())
    pd.testing.assert_frame_equal(data.samples, expected.samples)
    assert_array_equal(annotated.to_df(), counts)
    assert list(annotated.obs) == ["time", "subject"]


def test_anndata_makes_the_round_trip_through_a_file(anndata, counts, tmp_path):
    sheet = SHEET.assign(note=["<b>", None, "ok"])
    data = as_dataset(counts / 20 + 12, samples=sheet, scale="ct", symbols="abcde", species="mouse")
    data.to_anndata().write_h5ad(tmp_path / "data.h5ad")
    back = as_dataset(anndata.read_h5ad(tmp_path / "data.h5ad"))
    assert_array_equal(back.values, data.values)
    assert (back.species, back.names.tolist()) == ("mouse", list("abcde"))
    assert back.samples["series"].tolist() == ["a", "a", "b"]
    assert not back.sheet_has("series")


def test_scanpy_logs_are_brought_to_base_two(anndata, counts):
    logged = anndata.AnnData(np.log1p(counts), uns={"log1p": {"base": None}})
    assert_allclose(as_dataset(logged).values, np.log2(counts + 1))


def test_a_big_matrix_is_copied_once():
    frame = pd.DataFrame(np.random.default_rng(0).integers(500, size=(1000, 10_000)).astype(float))
    as_dataset(frame.iloc[:9])  # loads the gene table
    tracemalloc.start()
    as_dataset(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * frame.size * (8 + 4)  # the log values, and the counts
