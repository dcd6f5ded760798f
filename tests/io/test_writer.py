import gzip
import json
import os
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from genedial import InputError
from genedial.io import read_table, table_bytes, write_files

NAMES = ["=1+1", "'=1", "+/+", "@a,b", "-1.5", "001", "NA", '"q"', 'a"b', "a\tb", "a\nb", "<b>é"]
TABLE = pd.DataFrame({"sample": NAMES, "phase": [np.nan, *np.arange(11) / 4], "n": range(12)})


@pytest.mark.parametrize("name", ["x.tsv", "x.csv", "x.CSV.gz", "x.xlsx", "x.parquet"])
def test_names_come_back_as_spelled(name, file):
    if "parquet" in name:
        pytest.importorskip("pyarrow")
    found = read_table(file(table_bytes(TABLE, name)))
    assert found["sample"].tolist() == NAMES
    np.testing.assert_array_equal(found["phase"].astype(float), TABLE["phase"])


def test_a_spreadsheet_never_gets_a_formula(file):
    cells = load_workbook(file(table_bytes(TABLE, "x.xlsx"), "x.xlsx")).active
    assert (cells["A2"].value, cells["A2"].data_type, cells["B4"].value) == ("=1+1", "s", 0.25)
    csv = pd.read_csv(file(table_bytes(TABLE, "x.csv")), keep_default_na=False)
    assert csv["sample"].tolist()[:5] == ["'=1+1", "''=1", "'+/+", "'@a,b", "-1.5"]


def test_tsv_is_what_pandas_writes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=50) * 10.0 ** rng.integers(-20, 9, 50)})
    table = table.assign(name="=nan", yes=True, n=pd.array([1, None] * 25), blank=np.nan)
    table.loc[:2, "x"] = [np.nan, np.inf, -np.inf]
    expected = table.to_csv(sep="\t", index=False, float_format="%.8g", lineterminator="\n")
    assert table_bytes(table).decode() == expected
    assert gzip.decompress(table_bytes(table, "x.tsv.gz")).decode() == expected
    assert table_bytes(table[:0]) == b"x\tname\tyes\tn\tblank\n"
    assert table_bytes(pd.DataFrame({"n": [123456789.0]})) == b"n\n123456789\n"


def test_json_has_nulls_and_every_digit():
    table = pd.DataFrame({"gene": ["é", None], "p": [1.2345e-14, np.nan]})
    expected = [{"gene": "é", "p": 1.2345e-14}, {"gene": None, "p": None}]
    assert json.loads(table_bytes(table, "x.json")) == expected


def test_a_table_too_large_for_a_spreadsheet_is_refused():
    with pytest.raises(InputError, match="does not fit"):
        table_bytes(pd.DataFrame({"n": range(2**20)}), "x.xlsx")


def test_a_failure_leaves_everything_as_it_was(file, tmp_path):
    old = file("old")
    with pytest.raises(InputError, match=r"Cannot write .*under"):
        write_files({old: b"new", tmp_path / "a" / "b.txt": b"new", old / "under": b"new"})
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_a_failure_while_renaming_is_rolled_back(file, tmp_path, monkeypatch):
    old, rename = file("old"), Path.replace

    def failing(self, target):
        if target.name == "last":
            raise OSError(28, "No space left on device")
        return rename(self, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(InputError, match="last: No space left"):
        write_files({old: b"new", tmp_path / "new": b"new", tmp_path / "last": b"new"})
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_permissions_are_normal_or_kept_and_links_stay_links(file, tmp_path):
    usual, private, link = file("", "usual"), file("", "private"), tmp_path / "link"
    private.chmod(0o600)
    link.symlink_to(private)
    write_files({link: b"new", tmp_path / "new": b""})
    assert (link.is_symlink(), private.read_text()) == (True, "new")
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    assert (tmp_path / "new").stat().st_mode == usual.stat().st_mode
    assert len(list(tmp_path.iterdir())) == 4


def test_standard_output_and_pipes(capfd, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    end = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    os.write(1, b"before ")
    write_files({Path("/dev/stdout"): b"table", pipe: b"piped"})
    assert (capfd.readouterr().out, os.read(end, 9)) == ("before table", b"piped")
    os.close(end)
