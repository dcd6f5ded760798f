"""Parquet and R's files."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from genedial import InputError, read
from genedial.io import load

R = """
m <- as.matrix(read.csv("t.csv", row.names=1))
saveRDS(m, "matrix.rds"); saveRDS(as.data.frame(t(m)), "turned.rds", compress="xz")
frame <- data.frame(gene=factor(rownames(m)), m, row.names=NULL); save(frame, file="frame.rda")
whole <- matrix(c(1L, NA, 3L, 4L), 2, dimnames=list(c("Per1", "Dbp"), c("a", "b")))
save(m, whole, file="two.rda"); saveRDS(unname(m), "bare.rds")
"""


@pytest.mark.parametrize(
    "shape",
    [
        lambda t: t,
        lambda t: t.reset_index(),
        lambda t: t.T,
        lambda t: t.astype("Float64"),
        lambda t: t.reset_index().melt("gene", var_name="sample"),
    ],
)
def test_parquet(shape, table, file, same):
    pytest.importorskip("pyarrow")
    same(load(file(shape(table).to_parquet())), table)


def test_files_that_r_wrote(table, tmp_path, same):
    pytest.importorskip("rdata")
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    table.columns = ["a", "b", "c"]
    table.to_csv(tmp_path / "t.csv")
    subprocess.run(["Rscript", "-e", R], cwd=tmp_path, check=True)
    for name in "matrix.rds", "turned.rds", "frame.rda":
        same(load(tmp_path / name), table)
    whole = pd.DataFrame({"a": [1, None], "b": [3, 4]}, ["Per1", "Dbp"])
    same(load(tmp_path / "two.rda", layer="whole"), whole)
    for name, message in ("two.rda", "m, whole.*`layer="), ("bare.rds", "row and column names"):
        with pytest.raises(InputError, match=message):
            load(tmp_path / name)


def test_a_missing_extra_is_named(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata", None)
    with pytest.raises(InputError, match="`rdata` extra"):
        load(file(b"X\n\0\0\0\3"))


def test_a_table_in_an_r_list_with_rs_own_missing_value(table, tmp_path, same):
    rdata = pytest.importorskip("rdata")
    missing = np.array([0x7FF00000000007A2], np.uint64).view(float)[0]
    values = table.rename_axis(None)
    values.iloc[1, 1] = missing
    sheet = pd.DataFrame({"time": [0.0, 8, 16]}, table.columns)
    for frame in (values, sheet):  # the library cannot write pandas 3's own strings
        frame.index = frame.index.astype(object)
    rdata.write_rds(path := tmp_path / "x.rds", {"study": {"counts": values, "samples": sheet}})
    same(load(path), table)
    data = read(path, samples=path, scale="none")
    assert data.time.tolist() == [0, 8, 16]
    assert not any("blank" in note for note in data.notes)
