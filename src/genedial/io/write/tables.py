"""A table as the bytes of a file."""

import gzip
import io
import json
import re

import numpy as np
import pandas as pd

from genedial.data.cells import is_number
from genedial.errors import InputError
from genedial.io.table.text import FORMULA

_RUNS = re.compile(FORMULA)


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
        cells = table.astype(object).mask(table.isin([np.inf, -np.inf]), table.astype(str))
        records = cells.where(table.notna(), None).rename(columns=str).to_dict("records")
        return (json.dumps(records, ensure_ascii=False, default=str) + "\n").encode()
    if name.endswith(".csv"):
        inert = table.apply(lambda cells: cells.map(_inert) if cells.dtype.kind == "O" else cells)
        return delimited(inert.rename(columns=_inert), ",", "%.8g")
    return delimited(table, "\t", "%.8g")


def compressed(content: bytes) -> bytes:
    """Gzip, with no date in it, so that equal tables give equal files."""
    return gzip.compress(content, compresslevel=4, mtime=0)


def delimited(table: pd.DataFrame, separator: str, digits: str = "%r") -> bytes:
    """TSV or CSV, with whole numbers whole and other floats in the %-format ``digits``."""
    cells = pd.DataFrame(dict(enumerate(_spelled(column, digits) for _, column in table.items())))
    header = list(table.columns)
    return cells.to_csv(sep=separator, header=header, index=False, lineterminator="\n").encode()


def _spelled(column: pd.Series, digits: str) -> pd.Series:
    """Floats as text: a column in one operation takes a fraction of ``float_format``'s time."""
    if column.dtype.kind != "f":
        return column.reset_index(drop=True)
    values = column.to_numpy(float, na_value=np.nan)
    whole = (np.isnan(values) | ((values == np.floor(values)) & (np.abs(values) < 1e15))).all()
    text = f"{'%.0f' if whole else digits} " * len(values) % tuple(values.tolist())
    return pd.Series(text.replace("nan", "").split(" ")[:-1], dtype=object)


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run gains an apostrophe."""
    runs = isinstance(cell, str) and _RUNS.match(cell) and not is_number(cell)
    return f"'{cell}" if runs else cell


def _xlsx(table: pd.DataFrame) -> bytes:
    if len(table) >= 2**20 or table.shape[1] > 2**14:
        raise InputError(
            f"A table of {len(table):,} × {table.shape[1]:,} does not fit in a spreadsheet; "
            "write .tsv or .parquet."
        )
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter") as writer:
        # Text is never taken for a formula or a link. A blank is left to the library.
        writer.book.add_worksheet("Sheet1").add_write_handler(
            str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None
        )
        table.to_excel(writer, index=False, freeze_panes=(1, 0))
    return content.getvalue()
