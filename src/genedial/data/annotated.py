"""AnnData in and out. Only ``to_anndata`` imports the package, which is optional."""

import re
from typing import Any

import numpy as np
import pandas as pd

from genedial.data.columns import spelling
from genedial.data.matrix import is_sparse_counts
from genedial.errors import InputError

_COUNTS = re.compile(r"(raw[_.]?|umi[_.]?)?counts?|raw|umis?", re.IGNORECASE)
_SYMBOL_COLUMNS = ("symbol", "gene_symbol", "gene_symbols", "gene_name", "feature_name")


def is_anndata(data: object) -> bool:
    """Whether this has an AnnData's parts."""
    return all(hasattr(type(data), part) for part in ("X", "obs", "var"))


def matrix_of(data: Any, scale: str) -> tuple[Any, tuple[str, ...]]:
    """``X``, or the raw counts that scanpy's users keep beside a normalised one; and any note."""
    matrix, notes = data.X, ()
    if hasattr(matrix, "to_memory"):  # sparse, and still on disk
        matrix = matrix.to_memory()
    if not record_of(data) and scale in ("auto", "counts") and not is_sparse_counts(matrix):
        for name in filter(_COUNTS.fullmatch, data.layers):
            if is_sparse_counts(counts := data.layers[name]):
                return counts, (
                    f"X is normalised, so the raw counts of the layer {name!r} were read.",
                )
    if matrix is None:
        raise InputError("The AnnData has no X. Put the layer to analyse there.")
    return matrix, notes


def symbols_of(data: Any) -> pd.Series | None:
    """The symbols in ``var``, unless its index holds Ensembl ids, which are surer."""
    column = next(filter(None, (spelling(data.var, name) for name in _SYMBOL_COLUMNS)), None)
    ensembl = data.var_names.astype(str).str.match(r"ENS(MUS)?G\d").any()
    return None if column is None or (ensembl and not record_of(data)) else data.var[column]


def record_of(data: Any) -> dict[str, Any]:
    """What ``to_anndata`` wrote down, so that nothing is converted twice."""
    return dict(data.uns.get("genedial", {}))


def log_base(data: Any) -> float | None:
    """The base of scanpy's ``log1p``, if that has been applied."""
    return (data.uns["log1p"].get("base") or np.e) if "log1p" in data.uns else None


def rebase(values: np.ndarray, data: Any) -> tuple[str, ...]:
    """Bring any layer that holds scanpy's ``log1p`` to base 2, in place; a note if it did."""
    # The mark of a log stays in uns whichever layer is read, and when counts are put back in X.
    base = log_base(data) if values.size else None
    if not base or np.fmax.reduce(values, axis=None) >= 25 or not (values[:100] % 1 > 0).any():
        return ()
    values *= np.log2(base)
    return ("scanpy's log1p was rescaled to base 2.",)


def to_anndata(data: Any) -> Any:
    """An AnnData of copies of a Dataset's parts."""
    try:
        from anndata import AnnData
    except ImportError:
        raise InputError("AnnData needs genedial's `anndata` extra.") from None
    obs = data.own_sheet.set_axis(data.samples.index.astype(object))
    for name in obs.columns[[kind.kind == "O" for kind in obs.dtypes]]:
        obs[name] = obs[name].map(str, na_action="ignore").astype("category")  # as HDF5 needs
    var = pd.DataFrame(index=data.genes.astype(object))
    if data.symbols is not None:
        var["symbol"] = data.symbols.to_numpy(object)
    layers = {} if data.counts is None else {"counts": data.counts.copy()}
    record = {"scale": "none" if data.scale == "none" else "log2", "species": data.species or ""}
    return AnnData(data.values.copy(), obs=obs, var=var, layers=layers, uns={"genedial": record})
