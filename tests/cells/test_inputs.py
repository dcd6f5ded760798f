import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import genedial
from genedial.cells import CellPhases
from genedial.simulate.cells import cells

anndata = pytest.importorskip("anndata")
NUMBERS = ["phase", "lower", "upper"]


@pytest.fixture(scope="module")
def made(mouse):
    return cells(60, subjects=2, cell_types=["liver", "kidney"], depth=1000, model=mouse)


@pytest.fixture
def adata(made):
    obs = made.samples.rename(columns={"subject": "donor"}).rename_axis(None)
    return anndata.AnnData(sparse.csr_matrix(made.counts), obs, pd.DataFrame(index=made.genes))


@pytest.fixture(scope="module")
def expected(made, mouse):
    return genedial.predict(made.to_dataset(), mouse)


def test_results_assign_into_obs_in_any_order_of_cells(adata, mouse, expected):
    found = genedial.predict(adata[::-1].copy(), mouse, by=["donor", "cell_type"])
    adata.obs[NUMBERS] = found.to_frame()[NUMBERS]
    np.testing.assert_allclose(adata.obs["phase"], expected.phase, atol=0.01)
    assert list(found.groups)[:7] == ["donor", "cell_type", *NUMBERS, "spread", "cells"]


def test_a_dense_table_and_a_streamed_file_give_the_same(adata, made, mouse, expected, tmp_path):
    dense = genedial.predict(adata.to_df(), mouse, samples=made.samples)
    pd.testing.assert_frame_equal(dense.table, expected.table, atol=1e-3)
    adata.write_h5ad(path := tmp_path / "cells.h5ad")
    pieces = list(genedial.io.read_chunks(path, size=100_000))
    assert len(pieces) > 3
    for given in (genedial.io.read_chunks(path, size=100_000), iter(pieces)):
        pd.testing.assert_frame_equal(genedial.predict(given, mouse).table, dense.table, atol=1e-3)


def test_the_matrix_is_never_made_dense(adata, mouse):
    many = adata[np.arange(10_000) % len(adata)].X
    data = genedial.as_dataset(anndata.AnnData(many, var=adata.var))
    tracemalloc.start()
    genedial.predict(data, mouse, jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < many.shape[0] * many.shape[1] * 3 and "values" not in vars(data)


def test_empty_cells_blank_labels_and_a_type_of_one_cell(adata, mouse):
    adata.X = sparse.diags((np.arange(len(adata)) > 0) * 1.0) @ adata.X
    adata.obs["cell_type"] = ["empty", "lone", None, None, *adata.obs["cell_type"][4:]]
    found = genedial.predict(adata, mouse, by="cell_type")
    assert found.table["status"][0] == "no sign of the time of day"
    assert found.groups["cells"].tolist() == [1, 1, 2, 116, 120]
    assert found.groups["spread"][:2].isna().all()


def test_deep_bulk_libraries_are_bulk_even_if_sparse(study, mouse):
    bulk = study("mouse-liver-hfd")
    padded = sparse.hstack([sparse.csr_matrix(bulk.counts), sparse.csr_matrix((len(bulk), 40_000))])
    var = pd.DataFrame(index=[*bulk.genes, *(f"silent{n}" for n in range(40_000))])
    adata = anndata.AnnData(padded.tocsr(), pd.DataFrame(index=bulk.samples.index), var)
    assert not isinstance(genedial.predict(adata, mouse), CellPhases)
    with pytest.raises(genedial.InputError, match="bulk samples"):
        genedial.predict(bulk, mouse, by="condition")


def test_what_cells_cannot_give_is_refused(adata, mouse):
    with pytest.raises(genedial.InputError, match="no column 'sex'"):
        genedial.predict(adata, mouse, by="sex")
    with pytest.raises(genedial.InputError, match="too few"):
        genedial.predict(genedial.as_dataset(adata).select(["Dbp", "Per1"]), mouse)
    with pytest.raises(genedial.InputError, match="pseudobulk"):
        genedial.predict(adata, mouse, cohort=True)
    adata.X, adata.uns["log1p"] = (adata.X * 3.3).log1p(), {"base": None}
    with pytest.raises(genedial.InputError, match="raw counts"):
        genedial.predict(adata, mouse)


def test_the_command_reads_a_10x_folder(cli, made, expected, tmp_path):
    made.write(tmp_path / "cells")
    groups, page = tmp_path / "groups.tsv", tmp_path / "cells.html"
    options = ["--by", "subject,cell_type", "--groups", groups, "--report", page]
    options += ["--compare", "cell_type", "--comparison", tmp_path / "types.tsv"]
    outcome = cli("predict", tmp_path / "cells", "--model", "mouse", *options)
    np.testing.assert_allclose(outcome.table["phase"], expected.phase, atol=0.01)
    np.testing.assert_allclose(
        pd.read_csv(groups, sep="\t")["phase"], expected.groups["phase"], 1e-3
    )
    assert page.read_text("utf-8").count("<svg") == 2
    compared = pd.read_csv(tmp_path / "types.tsv", sep="\t")["difference"]
    np.testing.assert_allclose(compared, expected.compare("cell_type")["difference"], atol=0.01)


def test_simulated_cells_are_not_written_over_a_study(made, tmp_path):
    (tmp_path / "samples.tsv").write_text("mine")
    with pytest.raises(genedial.InputError, match="new folder"):
        made.write(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_cells_that_were_given_to_no_donor_are_not_donors(adata, mouse):
    adata.obs["subject"] = adata.obs.pop("donor").where(np.arange(len(adata)) % 8 > 0)
    found = genedial.predict(adata, mouse, by="cell_type")
    assert found.groups["donors"].tolist() == [2, 2]
    assert found.compare("cell_type")["donors_first"].max() == 2


def test_batches_are_pools_where_no_donor_is_named(adata, mouse):
    adata.obs = adata.obs[["donor", "cell_type"]].rename(columns={"donor": "batch"})
    found = genedial.predict(adata, mouse)
    assert len(found.groups) == 4 and "No column names the donors" in " ".join(found.notes)
