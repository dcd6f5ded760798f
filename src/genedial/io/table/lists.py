"""Small tables of text: sample sheets, clinical tables, maps and lists of genes."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from genedial.data.columns import as_list
from genedial.data.titles import GENE, SAMPLE, SYMBOL, find
from genedial.errors import InputError, listing
from genedial.io.source.file import Source
from genedial.io.source.workbook import SAMPLE_SHEET, worksheet
from genedial.io.table.text import TextTable
from genedial.io.table.typed import as_strings, is_parquet, is_rdata, parquet_table, r_tables


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a sample sheet or a clinical table, as text, a spreadsheet, Parquet or an R file.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    DataFrame
        Every cell as text, so that ``001`` and ``NA`` stay as they are. Blank cells are missing.

    Examples
    --------
    >>> import tempfile
    >>> genedial.simulate(subjects=4).write(folder := tempfile.mkdtemp())
    >>> genedial.io.read_table(f"{folder}/samples.tsv").columns[0]
    'sample'
    """
    source = worksheet(Source.at(path))
    if is_parquet(source):
        table = parquet_table(source).apply(as_strings)
    elif is_rdata(source):
        tables = r_tables(source)
        names = [name for name in tables if SAMPLE_SHEET.search(name)] or list(tables)
        if len(names) > 1:
            raise InputError(f"{source} holds the tables {listing(names)}. Save one on its own.")
        table = tables[names[0]].apply(as_strings)
    else:
        table = TextTable(source.lines(), source).frame()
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


def read_lines(path: str | Path) -> list[str]:
    """The lines of a text or a worksheet, whatever its compression and encoding."""
    return list(worksheet(Source.at(path)).lines())


def gene_list(genes: Iterable[str] | Path) -> list[str]:
    """One gene, several, or those that a file lists."""
    return read_genes(genes) if isinstance(genes, Path) else as_list(genes)


def read_genes(path: str | Path) -> list[str]:
    """Read a list of genes: one per line, all on one line, or the gene column of a table.

    Parameters
    ----------
    path
        A text or a workbook.

    Returns
    -------
    list of str

    Examples
    --------
    >>> import tempfile
    >>> genedial.simulate(subjects=4).write(folder := tempfile.mkdtemp())
    >>> len(genedial.io.read_genes(f"{folder}/expression.tsv")) > 10
    True
    """
    lines = [line for line in read_lines(path) if line.strip(" \t,;") and line[0] not in "#`"]
    rows = [[cell.strip(" \"'") for cell in re.split("[\t,;]", line)] for line in lines]
    if rows and find(rows[0], SYMBOL, GENE, "x"):  # R heads a saved vector with x
        table = TextTable(lines, path, at_header=True).frame()
        column = find(table.columns, SYMBOL, GENE, "x") or table.columns[0]
        genes = table.iloc[:, list(table.columns).index(column)].tolist()
    else:
        genes = [gene for row in rows for cell in row for gene in cell.split()]
    if not any(genes):
        raise InputError(f"{path} lists no genes.")
    return list(dict.fromkeys(filter(None, genes)))
