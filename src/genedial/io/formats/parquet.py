"""Parquet."""

import pandas as pd

from genedial.io.frames import from_frame, with_names
from genedial.io.limits import check
from genedial.io.raw import Options, Raw
from genedial.io.source import Source, library_errors


def recognise(source: Source) -> bool:
    return source.start.startswith(b"PAR1\x15")  # PAR1 alone is also a gene's alias


def load(source: Source, options: Options) -> Raw:
    return from_frame(frame(source), options, source)


def frame(source: Source) -> pd.DataFrame:
    """The file's table, with any index as its first columns."""
    with library_errors(source, "Parquet", "parquet"):
        from pyarrow.parquet import ParquetFile

        with ParquetFile(source.file()) as file:
            check("values", file.metadata.num_rows * file.metadata.num_columns, source)
            return with_names(file.read().to_pandas())
