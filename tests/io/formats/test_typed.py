"""Parquet and R's files."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest

from genedial import InputError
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
