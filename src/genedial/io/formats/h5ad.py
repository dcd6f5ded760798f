"""AnnData's .h5ad."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError
from genedial.io.layout.annotated import Annotated
from genedial.io.layout.options import Options
from genedial.io.layout.pseudobulk import summed
from genedial.io.source.file import Source, library_errors


def recognise(source: Source) -> bool:
    return source.start.startswith(b"\x89HDF\r\n\x1a\n")


def load(source: Source, options: Options) -> Raw:
    with opened(source, names=not options.pseudobulk) as cells:
        return from_annotated(cells, options)


def from_annotated(cells: Annotated, options: Options) -> Raw:
    """All rows of the chosen matrix, or their sums, which need no room for the whole."""
    if options.pseudobulk:
        return summed(cells, options.pseudobulk, options.layer)
    layer = cells.choose(options.layer, options.scale)
    return next(cells.read(layer, [np.arange(len(cells.obs))], options.scale))


@contextmanager
def opened(
    source: Source, obs: pd.DataFrame | None = None, names: bool = True
) -> Iterator[Annotated]:
    """The file's annotations, with its matrices left on disk; anndata would load the layers.

    ``obs`` saves reading it again, and without ``names`` its cells are only numbered.
    """
    with library_errors(source, "AnnData", "anndata"):
        import h5py
        from anndata.io import read_elem, sparse_dataset

        with h5py.File(source.file(), "r") as file:
            if not {"obs", "var"} <= set(file):
                raise InputError(f"{source} is HDF5, but not AnnData: it has no obs and var.")
            places = {"X": "X", **{name: f"layers/{name}" for name in file.get("layers", ())}}
            var = read_elem(file["var"])
            matrices = {}
            for name, place in {**places, "raw": "raw/X"}.items():
                if (stored := file.get(place)) is not None:
                    matrix = sparse_dataset(stored) if isinstance(stored, h5py.Group) else stored
                    matrices[name] = matrix, read_elem(file["raw/var"]) if name == "raw" else var
            marks = [key for key in ("log1p", "genedial") if f"uns/{key}" in file]
            uns = {key: read_elem(file["uns"][key]) for key in marks}
            if not names and len(titles := file["obs"].attrs.get("column-order", ())):
                obs = pd.DataFrame({title: read_elem(file["obs"][title]) for title in titles})
            yield Annotated(source, read_elem(file["obs"]) if obs is None else obs, matrices, uns)
