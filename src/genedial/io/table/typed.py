"""Tables whose columns already have types, as those of Parquet and R do."""

import numpy as np
import pandas as pd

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
