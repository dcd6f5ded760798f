"""A table with typed columns, laid out as one of text would be."""

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError
from genedial.io.layout.long import from_long, is_long
from genedial.io.layout.options import Options
from genedial.io.layout.wide import arrange, plan
from genedial.io.source.limits import check
from genedial.io.table.matrix import Parsed
from genedial.io.table.numbers import parse_column
from genedial.io.table.typed import as_strings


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
    columns = [parse_column(table.iloc[:, i], options.decimal, name, header[i]) for i in numeric]
    labels = {i: as_strings(table.iloc[:, i]).tolist() for i in layout.text}
    return arrange(Parsed(np.array(columns).T, [header[i] for i in numeric], labels), layout, name)
