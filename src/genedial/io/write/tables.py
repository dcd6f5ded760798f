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

_CELLS_AT_ONCE = 2**20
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
    header = _texts(pd.Series(table.columns, dtype=object), separator)
    blocks, step = [separator.join(header)], 1 + _CELLS_AT_ONCE // max(len(header), 1)
    columns = [
        cells.to_numpy() if _is_numeric(cells) else np.array(_texts(cells, separator), object)
        for _, cells in table.items()
    ]
    forms = [_form(cells, digits) for cells in columns]
    for start in range(0, len(table), step):
        block = map(_spelled, (cells[start : start + step] for cells in columns), forms)
        blocks.append("\n".join(map(separator.join, zip(*block, strict=True))))
    return "\n".join([*blocks, ""]).encode()


def _is_numeric(cells: pd.Series) -> bool:
    return isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiu"


def _form(cells: np.ndarray, digits: str) -> str | None:
    if cells.dtype.kind != "f":
        return None if cells.dtype.kind == "O" else "%d"
    whole = np.isnan(cells) | ((cells == np.floor(cells)) & (np.abs(cells) < 1e15))
    return "%.0f" if whole.all() else digits


def _spelled(cells: np.ndarray, form: str | None) -> list[str]:
    """Numbers as text. One operation for a column takes half the time of ``to_csv``."""
    if form is None:
        return cells.tolist()
    return (f"{form} " * len(cells) % tuple(cells.tolist())).replace("nan", "").split(" ")[:-1]


def _texts(cells: pd.Series, separator: str) -> list[str]:
    texts = list(map(str, cells.astype(object).where(cells.notna(), "").tolist()))
    special = re.compile(f'["\r\n{separator}]')
    if not special.search("".join(texts)):
        return texts
    return ['"' + t.replace('"', '""') + '"' if special.search(t) else t for t in texts]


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
