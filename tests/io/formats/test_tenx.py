import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from genedial import InputError, read
from genedial.io import load, read_chunks

COUNTS = np.array([[0, 3, 1, 900], [2, 0, 0, 800], [5, 1, 0, 700]])
FEATURES = [
    ("ENSMUSG00000020893", "Per1", "Gene Expression"),
    ("ENSMUSG00000059824", "Dbp", "Gene Expression"),
    ("ENSMUSG00000055116", "Bmal1", "Gene Expression"),
    ("CD3", "CD3", "Antibody Capture"),
]
BARCODES = ["AAAC-1", "AAAG-1", "AAAT-1"]


@pytest.fixture
def library(file):
    def write(prefix, counts=COUNTS, barcodes=BARCODES):
        mmwrite(text := io.BytesIO(), sparse.coo_matrix(counts.T))
        file("".join("\t".join(row) + "\n" for row in FEATURES), f"{prefix}features.tsv.gz")
        file("\n".join(barcodes), f"{prefix}barcodes.tsv.gz")
        return file(text.getvalue(), f"{prefix}matrix.mtx.gz")

    return write


def assert_cells(data):
    assert (data.sparse, data.samples.index.tolist()) == (True, BARCODES)
    assert data.names.tolist() == ["Per1", "Dbp", "Bmal1"]
    np.testing.assert_array_equal(data.counts.toarray(), COUNTS[:, :3])


def test_a_folder_or_its_matrix_gives_sparse_counts_of_genes(library):
    path = library("cells/")
    assert_cells(read(path))
    assert_cells(data := read(path.parent))
    assert sorted(data.files) == sorted(path.parent.iterdir())


def test_the_filtered_cells_of_cell_ranger_are_read(library, tmp_path):
    library("outs/raw_feature_bc_matrix/", np.vstack([COUNTS] * 2), [*BARCODES, *"abc"])
    library("outs/filtered_feature_bc_matrix/")
    assert_cells(read(tmp_path / "outs"))


@pytest.mark.parametrize("place", ["{}_", "{}/", "{}/filtered_feature_bc_matrix/"])
def test_several_libraries_take_a_sheet_of_libraries(place, library, tmp_path):
    library(place.format("day"))
    library(place.format("night"), 2 * COUNTS)
    sheet = pd.DataFrame({"sample": ["night", "day"], "time": [18, 6]})
    data = read(tmp_path, samples=sheet)
    assert data.samples.index[3] == "night_AAAC-1"
    assert data.time.tolist() == [6] * 3 + [18] * 3
    sums = load(tmp_path, samples=sheet, pseudobulk="library")
    assert sums.matrix.tolist() == [[7, 4, 1], [14, 8, 2]]
    assert sums.to_dataset().time.tolist() == [6, 18]


@pytest.mark.parametrize("version", [2, 3])
def test_hdf5(version, tmp_path):
    h5py = pytest.importorskip("h5py")
    keys = ["features/id", "features/name", "features/feature_type"]
    keys, width = (keys, 4) if version == 3 else (["genes", "gene_names"], 3)
    matrix = sparse.csc_matrix(COUNTS[:, :width].T)
    with h5py.File(path := tmp_path / "cells.h5", "w") as file:
        group = file.create_group("matrix" if version == 3 else "mm10")
        for key in ("data", "indices", "indptr", "shape"):
            group[key] = getattr(matrix, key)
        group["barcodes"] = np.array(BARCODES, "S")
        for key, cells in zip(keys, zip(*FEATURES[:width], strict=True), strict=False):
            group[key] = np.array(cells, "S")
    assert_cells(read(path))
    assert_cells(next(read_chunks(path, size=1)))


def test_missing_or_mismatched_lists_are_named(library):
    path = library("", barcodes=BARCODES[:2])
    with pytest.raises(InputError, match="2 barcodes are listed"):
        read(path)
    path.with_name("barcodes.tsv.gz").unlink()
    with pytest.raises(InputError, match=r"needs its barcodes\.tsv"):
        read(path)


def test_real_cells(shared):
    data = read(shared / "data/mouse-liver-cells-droin")
    assert (data.counts.shape, data.counts.nnz) == ((3600, 14811), 3312571)
    assert (data.samples["subject"].nunique(), len(set(data.time))) == (6, 4)
