"""Tables whose columns already have types, as those of Parquet and R do."""

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.io.layout import arrange, plan
from genedial.io.limits import check
from genedial.io.matrix import Matrix
from genedial.io.numbers import parse_column
from genedial.io.raw import Options, Raw
from genedial.io.records import as_strings, from_long, is_long


def from_frame(table: pd.DataFrame, options: Options, name: object) -> Raw:
    """A wide or long table, with its rows' names in a column, read as one of text would be."""
    check("values", table.size, name)
    header = list(table.columns)
    if is_long(header):
        return from_long(table, options, name)
    top = [as_strings(column).tolist() for _, column in table.head(50).items()]
    layout = plan(header, [list(row) for row in zip(*top, strict=True)], options, name)
    numeric = sorted(set(range(len(header))) - set(layout.text))
    if not numeric:
        raise InputError(f"{name} has no column of numbers. Is it an expression table?")
    values = np.empty((len(numeric), len(table)))
    for row, position in enumerate(numeric):
        column = table.iloc[:, position]
        if column.dtype.kind in "fiu":
            values[row] = column.to_numpy(float, na_value=np.nan)
        else:
            values[row] = parse_column(as_strings(column), options.mark, name, header[position])
    labels = {i: as_strings(table.iloc[:, i]).tolist() for i in layout.text}
    return arrange(Matrix(values.T, [header[i] for i in numeric], labels), layout, name)


def with_names(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as its first columns, unless that only counts the rows."""
    table = table.set_axis([str(title) for title in table.columns], axis=1)
    index = table.index
    counted = index.name is None and index.dtype.kind in "iu" and (np.diff(index) == 1).all()
    if counted:
        return table.reset_index(drop=True)
    names = index.to_frame(index=False).set_axis([str(n or "") for n in index.names], axis=1)
    return pd.concat([names, table.reset_index(drop=True)], axis=1)
