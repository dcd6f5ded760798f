"""A table as the bytes of a file."""

import gzip
import io
import json
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.io.grid import FORMULA
from genedial.io.numbers import is_number

BLOCK = 500_000  # cells formatted at once


def table_bytes(table: pd.DataFrame, name: str = "") -> bytes:
    """A table in the format that a file's name asks for. The index is not written.

    Parameters
    ----------
    name
        Ending in ``.csv``, ``.xlsx``, ``.parquet`` or ``.json``; anything else is TSV. A further
        ``.gz`` compresses it. TSV and CSV have eight significant digits, and whole numbers whole.
    """
    name = name.lower()
    if name.endswith(".gz"):
        return compressed(table_bytes(table, name.removesuffix(".gz")))
    if name.endswith(".xlsx"):
        return _xlsx(table)
    if name.endswith(".parquet"):
        try:
            return table.to_parquet(index=False)
        except ImportError:
            raise InputError(f"To write {name}, install genedial's `parquet` extra.") from None
    if name.endswith(".json"):
        keys = list(map(str, table.columns))
        records = [dict(zip(keys, row, strict=True)) for row in _rows(table)]
        return (json.dumps(records, ensure_ascii=False, default=str) + "\n").encode()
    return delimited(table, "," if name.endswith(".csv") else "\t", "%.8g")


def compressed(content: bytes) -> bytes:
    """Gzip, with no date in it, so that equal tables give equal files."""
    return gzip.compress(content, compresslevel=4, mtime=0)


def delimited(table: pd.DataFrame, separator: str, digits: str) -> bytes:
    """TSV or CSV, with floats in the %-format ``digits``."""
    header = separator.join(_texts(pd.Series(table.columns, dtype=object), separator))
    blocks = [f"{header}\n".encode()]
    columns = [column for _, column in table.items()]
    arrays = [
        column.to_numpy() if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu"
        else np.array(_texts(column, separator, digits), dtype=object)
        for column in columns
    ]  # fmt: skip
    forms = [_form(array, digits) for array in arrays]
    step = 1 + BLOCK // max(1, len(arrays))
    for start in range(0, len(table), step):
        pieces = (array[start : start + step] for array in arrays)
        rows = zip(*map(_cells, pieces, forms), strict=True)
        blocks.append(("\n".join(map(separator.join, rows)) + "\n").encode())
    return b"".join(blocks)


def _form(values: np.ndarray, digits: str) -> str | None:
    if values.dtype.kind != "f":
        return None if values.dtype.kind == "O" else "%d"
    whole = (values == np.floor(values)) & (np.abs(values) < 1e15)
    return "%.0f" if (whole | np.isnan(values)).all() else digits


def _cells(values: np.ndarray, form: str | None) -> list[str]:
    if form is None:
        return values.tolist()
    # One formatting operation for the whole column is several times faster than one per cell.
    text = "\t".join([form] * len(values)) % tuple(values.tolist())
    return text.replace("nan", "").split("\t")


def _texts(column: pd.Series, separator: str, digits: str = "%r") -> list[str]:
    """Any values as cells, quoted only where they must be."""
    cells = [
        value if isinstance(value, str) else digits % value if type(value) is float else str(value)
        for value in column.astype(object).where(column.notna(), "").tolist()
    ]
    if separator == ",":
        special = re.compile(f'\0{FORMULA}|[,"\r\n]')
    else:
        special = re.compile('\0"|[\t\r\n]')
    if not special.search("\0" + "\0".join(cells)):
        return cells
    return [_escaped(cell, separator) if special.search(f"\0{cell}") else cell for cell in cells]


def _escaped(cell: str, separator: str) -> str:
    if separator == "," and re.match(FORMULA, cell) and not is_number(cell):
        cell = f"'{cell}"
    return '"' + cell.replace('"', '""') + '"' if re.search(f'[{separator}"\r\n]', cell) else cell


def _rows(table: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    """Rows of Python values, with None for the missing and text for the infinite."""
    columns = []
    for _, column in table.items():
        cells = column.astype(object).where(column.notna(), None)
        if column.dtype.kind == "f":
            cells = cells.mask(column == np.inf, "inf").mask(column == -np.inf, "-inf")
        columns.append(cells.tolist())
    return zip(*columns, strict=True)


def _xlsx(table: pd.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    if len(table) >= 2**20 or table.shape[1] > 2**14:
        raise InputError(
            f"A table of {len(table):,} × {table.shape[1]:,} does not fit in a spreadsheet; "
            "write .tsv or .parquet."
        )
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for i, row in enumerate([tuple(map(str, table.columns)), *_rows(table)]):
            for j, value in enumerate(row):
                if isinstance(value, int | float) and not isinstance(value, bool):
                    sheet.write_number(i, j, value)
                elif value is not None:
                    sheet.write_string(i, j, str(value))  # never taken for a formula or a link
    return content.getvalue()
