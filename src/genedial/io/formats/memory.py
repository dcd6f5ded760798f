"""Values that are in memory already: a DataFrame, an AnnData or a Dataset."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset, Raw, cells
from genedial.errors import InputError
from genedial.io.formats.h5ad import from_annotated
from genedial.io.layout.annotated import Annotated
from genedial.io.layout.options import Options

_ONLY_VALUES = (
    "The table may hold only expression values: sample names belong in its index, and other "
    "facts in the sample sheet."
)


def load(data: Any, options: Options) -> Raw:
    """The values, which are still the caller's and must not be changed."""
    if isinstance(data, Dataset):
        return _from_dataset(data, options)
    if all(hasattr(type(data), part) for part in ("X", "obs", "var")):
        return from_annotated(Annotated.of(data), options)
    if not isinstance(data, pd.DataFrame):
        raise InputError(
            "Expression must be a path, a DataFrame (samples × genes, with their names), an "
            f"AnnData or a Dataset, not {type(data).__name__}."
        )
    data = data.T if options.genes_in == "rows" else data
    if (values := data.to_numpy()).dtype.kind not in "fiu":
        values = np.array([cells.numbers(c, advice=_ONLY_VALUES) for _, c in data.items()]).T
    return Raw(values.reshape(data.shape), data.index, data.columns, genes_in="columns")


def _from_dataset(data: Dataset, options: Options) -> Raw:
    """A Dataset's values are converted again only if they were left as they came."""
    restated = options.scale in ("ct", "none") or (data.sign_unknown and options.scale == "log2")
    again = data.scale == "none" or (data.scale == "log2" and restated)
    if not again and options.scale not in ("auto", "none", "log2", data.scale):
        raise InputError(
            f"This Dataset is in log2 already, so its scale cannot be {options.scale}."
        )
    if options.pseudobulk and data.counts is not None:
        return Raw(
            data.counts, data.samples.index, data.genes, data.own_sheet, symbols=data.symbols
        )
    if again and options.scale != "auto":
        notes = tuple(note for note in data.notes if not note.startswith("Scale:"))
        data = replace(data, scale="none", notes=notes)
    facts = {key: getattr(data, key) for key in ("species", "symbols", "notes", "files")}
    raw = Raw(None, data.samples.index, data.genes, genes_in="columns", origin=data, **facts)
    if data.sparse and not options.housekeepers:
        return replace(raw, matrix=data.counts, scale="counts")
    return replace(raw, matrix=data.values, scale="none" if data.scale == "none" else "log2")
