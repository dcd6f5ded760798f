"""AnnData in and out. Only ``to_anndata`` imports the package, which is optional."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from genedial.data.columns import spelling
from genedial.errors import InputError

if TYPE_CHECKING:
    from genedial.data.dataset import Dataset

MOST_DENSE = 500_000_000  # values: 4 GB
_SYMBOL_COLUMNS = ("symbol", "gene_symbol", "gene_symbols", "gene_name", "feature_name")


def is_anndata(data: object) -> bool:
    """Whether this has an AnnData's parts."""
    return all(hasattr(type(data), part) for part in ("X", "obs", "var"))


def values_of(data: Any) -> np.ndarray:
    """A dense copy of ``X``."""
    matrix = data.X
    if matrix is None:
        raise InputError("The AnnData has no X. Put the layer to analyse there.")
    if hasattr(matrix, "to_memory"):  # sparse, and still on disk
        matrix = matrix.to_memory()
    if not hasattr(matrix, "nnz"):
        return np.array(matrix, np.float64)
    if data.n_obs * data.n_vars > MOST_DENSE:
        raise InputError(
            f"{data.n_obs:,} × {data.n_vars:,} sparse values are over the limit of {MOST_DENSE:,} "
            "for a dense matrix. Sum single cells by sample first, or take fewer genes."
        )
    return matrix.astype(np.float64, copy=False).toarray()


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


def to_anndata(data: "Dataset") -> Any:
    """See ``Dataset.to_anndata``."""
    try:
        from anndata import AnnData
    except ImportError:
        raise InputError("AnnData needs genedial's `anndata` extra.") from None
    obs = data.samples.drop(columns=list(data.defaulted))
    obs.index = obs.index.astype(object)
    for name in obs.columns[[kind.kind == "O" for kind in obs.dtypes]]:
        obs[name] = obs[name].map(str, na_action="ignore").astype("category")  # as HDF5 needs
    var = pd.DataFrame(index=data.genes.astype(object))
    if data.symbols is not None:
        var["symbol"] = data.symbols.to_numpy(object)
    record = {"scale": "none" if data.scale == "none" else "log2", "species": data.species or ""}
    return AnnData(data.values.copy(), obs=obs, var=var, uns={"genedial": record})
