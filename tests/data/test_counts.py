import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import genedial
from genedial.data import Raw

GENES = pd.Index(["Per1", "Dbp", "Arntl", "Arntl", "Actb"])
COUNTS = np.array([[10, 0, 5, 7, 900], [0, 30, 0, 0, 400], [4, 4, 60, 0, 100]])
NAMES = pd.Index(["a", "b", "c"])


def both():
    frame = pd.DataFrame(COUNTS, NAMES, GENES)
    return [genedial.as_dataset(frame), Raw(sparse.csc_array(COUNTS), NAMES, GENES).to_dataset()]


def plain(counts):
    return counts.toarray() if sparse.issparse(counts) else counts


@pytest.mark.parametrize("data", both(), ids=["dense", "sparse"])
def test_counts_follow_their_samples_and_genes(data):
    part = data.select(["Dbp"]).exclude("A")
    np.testing.assert_array_equal(plain(part.counts), [[30], [4]])
    np.testing.assert_array_equal(part.library_sizes, [430, 168])
    np.testing.assert_array_equal(plain(part.whole.counts), COUNTS[1:])
    np.testing.assert_allclose(part.values[:, 0], np.log2([30e6 / 430 + 1, 4e6 / 168 + 1]))
    assert data.with_values(data.values + 1).counts is None


@pytest.mark.parametrize("data", both(), ids=["dense", "sparse"])
def test_the_reads_of_two_rows_of_one_gene_add_up(data):
    wanted = np.log2(1e6 * np.array([12, 0, 60]) / COUNTS.sum(axis=1) + 1)
    np.testing.assert_allclose(data.panel(["Bmal1"])[0][:, 0], wanted)
    np.testing.assert_allclose(data.merged().values[:, 2], wanted)
    np.testing.assert_array_equal(plain(data.merged().counts)[:, 2], [12, 0, 60])


def test_sparse_counts_stay_sparse():
    sheet = pd.DataFrame({"sample": NAMES, "tissue": ["fat", "liver", "liver"]})
    data = genedial.as_dataset(both()[1], samples=sheet).where({"tissue!": "fat"}).merged()
    data.panel(["Per1"])
    assert list(data.samples.index) == ["b", "c"]
    assert data.counts.format == "csr"
    assert "values" not in vars(data)


def test_combined_studies_keep_their_counts():
    first = both()[0]
    together = genedial.combine([first, first.select(["Actb"])])
    np.testing.assert_array_equal(together.counts[:, -1], [900, 400, 100] * 2)
    assert np.isnan(together.counts[3:, 0]).all()


def test_a_row_of_zeros_does_not_dilute_its_gene():
    frame = pd.DataFrame([[7.5, 0, 3.1], [5.5, 0, 4.2]], columns=["Dbp", "Dbp", "Per1"])
    np.testing.assert_array_equal(genedial.as_dataset(frame).panel(["Dbp"])[0][:, 0], [7.5, 5.5])
