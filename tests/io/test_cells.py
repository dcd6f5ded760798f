"""AnnData: whole, summed by group, and in pieces."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from genedial import InputError, read
from genedial.data.matrix import are_counts
from genedial.io import chunks, load, pseudobulk, read_chunks
from genedial.io.layout import blocks

anndata = pytest.importorskip("anndata")
STORED = pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
COUNTS = np.random.default_rng(0).poisson([0.5, 3, 80, 400], (30, 4)).astype(np.float32)
GENES = ["Per1", "Dbp", "Arntl", "Actb"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 20)


def annotated(values):
    obs = pd.DataFrame(index=[f"c{i}" for i in range(30)])
    obs["subject"] = pd.Categorical([f"m{i % 7}" for i in range(30)])
    obs["time"] = np.arange(30) // 15 * 12.0
    obs["sex"] = pd.Categorical(["F" if i % 7 < 3 else "M" for i in range(30)])
    obs["depth"] = np.arange(30)
    return anndata.AnnData(values, obs, pd.DataFrame(index=GENES))


@pytest.fixture
def saved(tmp_path):
    def save(adata):
        adata.write_h5ad(tmp_path / "x.h5ad")
        return tmp_path / "x.h5ad"

    return save


@STORED
def test_layers_and_raw_with_its_own_genes(form, saved):
    adata = annotated(form(COUNTS))
    adata.raw = adata
    adata = adata[:, :2].copy()
    adata.layers["twice"] = form(2 * COUNTS[:, :2])
    path = saved(adata)
    np.testing.assert_array_equal(load(path).values, COUNTS[:, :2])
    np.testing.assert_array_equal(load(path, layer="twice").values, 2 * COUNTS[:, :2])
    assert load(path, layer="raw").values.columns.tolist() == GENES
    with pytest.raises(InputError, match="it has X, twice, raw"):
        load(path, layer="counts")


def test_natural_logs_become_log2_once(saved):
    adata = annotated(np.log1p(COUNTS))
    adata.uns["log1p"] = {}
    path = saved(adata)
    np.testing.assert_allclose(read(path).values, np.log2(COUNTS + 1), rtol=1e-6)
    np.testing.assert_array_equal(read(path, scale="none").values, adata.X)


def test_a_dataset_survives_the_round_trip(saved):
    data = read(saved(annotated(COUNTS)))
    again = read(saved(data.to_anndata()))
    np.testing.assert_array_equal(again.values, data.values)
    assert again.time.tolist() == data.time.tolist()


@STORED
def test_pseudobulk_sums_the_counts_wherever_they_are(form, saved):
    adata = annotated(form(np.log1p(COUNTS)))
    adata.layers["counts"] = form(COUNTS)
    adata.obs.loc["c3", "subject"] = None
    keys = [adata.obs["subject"].astype(object).to_numpy(), adata.obs["time"].to_numpy()]
    expected = pd.DataFrame(COUNTS).groupby(keys, sort=False).sum()
    raw = load(saved(adata), pseudobulk=["subject", "Time"])
    np.testing.assert_array_equal(raw.values, expected)
    assert raw.values.index[0] == "m0_0"
    assert raw.samples.columns.tolist() == ["subject", "time", "sex", "cells"]
    assert raw.samples["cells"].sum() == 29
    in_memory = pseudobulk(adata, ["subject", "time"])
    np.testing.assert_array_equal(in_memory.values, raw.to_dataset().values)


def test_pseudobulk_refuses_logged_values():
    with pytest.raises(InputError, match="sums counts"):
        pseudobulk(annotated(np.log1p(COUNTS)), "subject")


@STORED
def test_pieces_give_the_whole_and_never_split_a_series(form, saved):
    path = saved(annotated(form(COUNTS)))
    whole, pieces = read(path), list(read_chunks(path, size=40))
    assert len(pieces) > 2
    assert max(map(len, pieces)) <= 10
    assert sum(piece.samples["series"].nunique() for piece in pieces) == 7
    sheet = pd.concat([piece.samples for piece in pieces])
    order = np.argsort(sheet.pop("file_order").to_numpy())
    np.testing.assert_array_equal(np.vstack([p.values for p in pieces])[order], whole.values)
    pd.testing.assert_frame_equal(sheet.iloc[order], whole.samples)


def test_the_scale_is_decided_once_and_conditions_span_the_pieces(saved):
    counts = COUNTS.copy()
    counts[1::7] = 1  # alone, this series would look like values between 0 and 1
    path = saved(annotated(counts))
    assert {piece.scale for piece in read_chunks(path, size=20)} == {"counts"}
    pieces = read_chunks(path, size=20, where={"subject": "m6"})
    assert [piece.samples["file_order"].tolist() for piece in pieces] == [[6, 13, 20, 27]]


def test_other_formats_are_one_piece(table, file):
    [piece] = read_chunks(file(table.to_csv()), size=1, scale="none")
    assert piece.samples["file_order"].tolist() == [0, 1, 2]


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_a_sparse_matrix_is_never_dense(form, saved, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 100_000)
    matrix = (sparse.random(4000, 1000, 0.01, form, None, 0) * 100).ceil()
    adata = anndata.AnnData(matrix)
    adata.obs["group"] = np.arange(4000) % 5
    path = saved(adata)
    tracemalloc.start()
    total = load(path, pseudobulk="group").values.to_numpy().sum()
    rows = sum(len(piece) for piece in read_chunks(path, size=200_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (total, rows) == (matrix.sum(), 4000)
    assert peak < 4000 * 1000 * 8 / 2


def test_natural_logs_are_rescaled_in_any_layer(saved):
    adata = annotated(np.log1p(COUNTS))
    adata.raw, adata.layers["logs"], adata.uns["log1p"] = adata, sparse.csr_matrix(adata.X), {}
    for layer in ("raw", "logs"):
        found = read(saved(adata), layer=layer).values
        np.testing.assert_allclose(found, np.log2(COUNTS + 1), rtol=1e-6)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix])
def test_sparse_counts_stay_sparse_and_a_population_may_be_split(form, saved, monkeypatch):
    monkeypatch.setattr(chunks, "MOST_DRAWS", 10)
    adata = annotated(form(np.log1p(COUNTS)))
    adata.layers["counts"], adata.obs["subject"] = form(COUNTS), "one"
    path = saved(adata)
    first = read_chunks(path, size=80, exclude=["c0"])
    next(first)
    pieces = list(first.again())
    assert len(list(first)) == 4
    assert read(path).sparse
    assert [piece.sparse for piece in pieces] == [True] * 5
    np.testing.assert_array_equal(sparse.vstack([p.counts for p in pieces]).toarray(), COUNTS[1:])


def test_a_sheet_of_donors_describes_their_cells(saved):
    sheet = pd.DataFrame({"subject": [f"m{i}" for i in range(7)], "age": range(7)})[::-1]
    data = read(saved(annotated(COUNTS)), samples=sheet)
    assert data.samples["age"].tolist() == [i % 7 for i in range(30)]


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("place", ["raw", "soupx", "UMIs"])
def test_cells_counts_are_found_wherever_they_are_kept(form, place, saved):
    counts = COUNTS * (np.random.default_rng(0).random(COUNTS.shape) < 0.4)
    adata = annotated(form(np.log1p(counts)))
    adata.layers["spliced"] = form(counts // 2)
    if place == "raw":
        adata.raw = annotated(form(counts))
    else:
        adata.layers[place] = form(counts)
    for data in (read(adata), read(saved(adata))):
        np.testing.assert_array_equal(sparse.csr_matrix(data.counts).toarray(), counts)
    assert read(adata, layer="X").counts is None


def test_counts_less_their_ambient_rna_are_counts_but_normalised_ones_are_not():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.geomspace(0.01, 8, 900) * rng.lognormal(0, 0.4, (60, 1)) / 4)
    counts[:, -1] = 40
    cleaned = counts * rng.uniform(0.8, 1, counts.shape)
    data = read(anndata.AnnData(sparse.csr_matrix(cleaned)))
    np.testing.assert_array_equal(data.counts.toarray(), cleaned)
    relative = counts / counts.sum(axis=1, keepdims=True)
    for values in (relative * np.median(counts.sum(axis=1)), np.log1p(1e4 * relative)):
        assert not are_counts(sparse.csr_matrix(values))


def test_raw_is_read_in_place_of_an_x_that_scanpy_has_scaled():
    logs = np.log1p(COUNTS)
    adata = annotated((logs - logs.mean(0)) / logs.std(0))
    adata.var["mean"], adata.var["std"] = logs.mean(0), logs.std(0)
    adata.raw, adata.uns["log1p"] = annotated(logs), {}
    np.testing.assert_allclose(read(adata).values, np.log2(COUNTS + 1), rtol=1e-6)
