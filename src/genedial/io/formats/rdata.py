"""R's own files, .rds and .rda, that hold a matrix or a data frame."""

import re
import warnings
from typing import Any

import pandas as pd

from genedial.errors import InputError, listing
from genedial.io.layout.frames import from_frame
from genedial.io.layout.raw import Options, Raw
from genedial.io.source.file import Source, library_errors
from genedial.io.source.limits import check
from genedial.io.table.typed import with_names


def recognise(source: Source) -> bool:
    return re.match(rb"(RD[XA][23]\n)?(X\n\0\0\0[\2\3]|A\n[23]\n)", source.start) is not None


def load(source: Source, options: Options) -> Raw:
    check("bytes to unpack at once", source.size, source)
    with library_errors(source, "an R file", "rdata"), warnings.catch_warnings(action="ignore"):
        import rdata

        saved = source.start.startswith(b"RD")
        content = (rdata.read_rda if saved else rdata.read_rds)(source.file())
        objects = content if isinstance(content, dict) else {source.stem: content}
        found = {str(name): _table(value) for name, value in objects.items()}
    tables = {name: table for name, table in found.items() if table is not None}
    if not tables:
        raise InputError(
            f"{source} holds no data frame, and no matrix with row and column names. "
            "In R, save the matrix itself, such as exprs(x) or assay(x)."
        )
    name = options.layer or (next(iter(tables)) if len(tables) == 1 else None)
    if name not in tables:
        raise InputError(f"{source} holds the tables {listing(tables)}. Name one with `layer=`.")
    return from_frame(tables[name], options, source)


def _table(value: Any) -> pd.DataFrame | None:
    if getattr(value, "ndim", 0) == 2 and len(getattr(value, "coords", ())) == 2:
        value = value.to_pandas().rename_axis(index=None)  # a matrix with dimnames
    return with_names(value) if isinstance(value, pd.DataFrame) else None
