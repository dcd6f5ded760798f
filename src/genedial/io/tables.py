"""Small tables of text: sample sheets, clinical tables, maps and lists of genes."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from genedial.errors import InputError, listing
from genedial.io.columns import GENE, SAMPLE, SYMBOL, find
from genedial.io.formats import parquet
from genedial.io.grid import Grid
from genedial.io.records import as_strings
from genedial.io.source import Source
from genedial.io.workbook import as_text


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a sample sheet or a clinical table, as text, a spreadsheet or Parquet.

    Returns
    -------
    DataFrame
        Every cell as text, so that ``001`` and ``NA`` stay as they are. Blank cells are missing.
    """
    source = as_text(Source.at(path))
    if parquet.recognise(source):
        table = parquet.frame(source).apply(as_strings)
    else:
        table = Grid(source.lines(), source).frame()
    names = list(table.columns)
    if names[0] == "" and not find(names, SAMPLE) and (table.iloc[:, 0] != "").any():
        names[0] = "sample"  # R and pandas write the names of rows under a blank
    table.columns = pd.Index([name or f"column {i}" for i, name in enumerate(names, 1)])
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"{source} has more than one column named {listing(twice)}.")
    blank = (table == "").to_numpy()
    kept = [bool(name) or not blank[:, i].all() for i, name in enumerate(names)]
    return table.where(~blank, np.nan).loc[:, kept]


def read_genes(path: str | Path) -> list[str]:
    """Read a list of genes: one per line, all on one line, or the gene column of a table."""
    source = as_text(Source.at(path))
    lines = [line for line in source.lines() if line.strip(" \t,;") and line[0] not in "#`"]
    rows = [[cell.strip(" \"'") for cell in re.split("[\t,;]", line)] for line in lines]
    if rows and find(rows[0], SYMBOL, GENE, "x"):  # R heads a saved vector with x
        table = Grid(lines, source, at_header=True).frame()
        column = find(table.columns, SYMBOL, GENE, "x") or table.columns[0]
        genes = table.iloc[:, list(table.columns).index(column)].tolist()
    else:
        genes = [gene for row in rows for cell in row for gene in cell.split()]
    if not any(genes):
        raise InputError(f"{source} lists no genes.")
    return list(dict.fromkeys(filter(None, genes)))
