"""Tables whose columns already have types, as those of Parquet and R do."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.io.source.file import Source, library_errors
from genedial.io.source.limits import check


def is_parquet(source: Source) -> bool:
    return source.start.startswith(b"PAR1\x15")  # PAR1 alone is also a gene's alias


def parquet_table(source: Source) -> pd.DataFrame:
    """The file's table, with any index as its first columns."""
    with library_errors(source, "Parquet", "parquet"):
        from pyarrow.parquet import ParquetFile

        with ParquetFile(source.file()) as file:
            check("values", file.metadata.num_rows * file.metadata.num_columns, source)
            return with_names(file.read().to_pandas())


def is_rdata(source: Source) -> bool:
    return re.match(rb"(RD[XA][23]\n)?(X\n\0\0\0[\2\3]|A\n[23]\n)", source.start) is not None


def r_tables(source: Source) -> dict[str, pd.DataFrame]:
    """The data frames and named matrices of an .rds or .rda, by their names in R."""
    check("bytes to unpack at once", source.size, source)
    with library_errors(source, "an R file", "rdata"), warnings.catch_warnings(action="ignore"):
        import rdata

        classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _r_dates}
        read = rdata.read_rda if source.start.startswith(b"RD") else rdata.read_rds
        tables = dict(_tables_in(read(source.file(), constructor_dict=classes), ""))
    if not tables:
        raise InputError(
            f"{source} holds no data frame, and no matrix with row and column names. "
            "In R, save the matrix itself, such as exprs(x) or assay(x)."
        )
    return tables


def _r_dates(days: Any, _: object) -> np.ndarray:
    return (
        pd.to_datetime(np.ma.filled(days * 1.0, np.nan), unit="D").strftime("%Y-%m-%d").to_numpy()
    )


def _tables_in(value: Any, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    if getattr(value, "ndim", 0) == 2 and len(getattr(value, "coords", ())) == 2:
        value = value.to_pandas().rename_axis(index=None)  # a matrix with dimnames
    if isinstance(value, pd.DataFrame):
        yield name, with_names(value)
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _tables_in(item, f"{name}${key}".lstrip("$"))


def with_names(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as its first columns, unless that only counts the rows."""
    table = table.set_axis([str(title) for title in table.columns], axis=1)
    index = table.index
    counted = index.name is None and index.dtype.kind in "iu" and (np.diff(index) == 1).all()
    if counted:
        return table.reset_index(drop=True)
    names = index.to_frame(index=False).set_axis([str(n or "") for n in index.names], axis=1)
    return pd.concat([names, table.reset_index(drop=True)], axis=1)


def as_strings(column: pd.Series) -> pd.Series:
    """A typed column as text: missing is blank, and 3.0 is 3."""
    text = column.astype(str).astype(object).where(column.notna(), "")
    return text.str.removesuffix(".0") if column.dtype.kind == "f" and len(text) else text
