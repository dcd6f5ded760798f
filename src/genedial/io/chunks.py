"""Read an .h5ad that is larger than memory, a piece at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.data.scale import resolve
from genedial.data.sheet import complete
from genedial.errors import InputError, listing
from genedial.io.cells import Cells
from genedial.io.formats import h5ad
from genedial.io.identifiers import with_map
from genedial.io.raw import Options, Raw
from genedial.io.reader import read, settled
from genedial.io.sheets import with_sheet
from genedial.io.source import Source

PIECE = 20_000_000
POSITION = "file_order"


def read_chunks(
    path: str | Path,
    *,
    size: int = PIECE,
    where: Mapping[str, object] | None = None,
    **options: Any,
) -> Iterator[Dataset]:
    """Read data in pieces that never split a series. The options are those of ``read``.

    A large .h5ad, dense or sparse, is never in memory whole; anything else is one piece. The
    scale is decided once, from samples spread over the file. Each piece's sheet has the column
    ``file_order``, by which results can be put back in the order of the file.

    Parameters
    ----------
    size
        About how many values a piece may hold, at 8 bytes each. A larger series is one piece.
    where
        Keep only the samples that meet these conditions, as ``Dataset.where`` takes them.
    """
    path = Path(path).expanduser()
    how = Options(**options)
    if path.is_file() and not how.pseudobulk and h5ad.recognise(source := Source.at(path)):
        with h5ad.opened(source) as cells:
            layer = cells.choose(how.layer)
            most = max(1, size // max(1, cells.matrices[layer][0].shape[1]))
            if len(cells.obs) > most:
                yield from _pieces(cells, layer, most, settled(path, how), where)
                return
    yield _numbered(read(path, **options)).where(where)


def _numbered(data: Dataset) -> Dataset:
    return replace(data, samples=data.samples.assign(**{POSITION: np.arange(len(data))}))


def _pieces(
    cells: Cells, layer: str, most: int, options: Options, where: Mapping[str, object] | None
) -> Iterator[Dataset]:
    def raws(pieces: list[np.ndarray]) -> Iterator[Raw]:
        for raw in cells.read(layer, pieces, options.scale):
            mapped = with_map(raw.told(options), options.gene_map)
            yield replace(mapped, samples=None, time_column=None)

    outline = _outline(cells.obs, options, Path(str(cells.name)).name).where(where)
    spread = next(raws([np.linspace(0, len(cells.obs) - 1, most).round().astype(int)]))
    scale = resolve(spread.values.to_numpy(), spread.scale)
    del spread
    sheets = [outline.samples.iloc[chosen] for chosen in _by_series(outline.series_codes(), most)]
    for sheet, raw in zip(sheets, raws([s[POSITION].to_numpy() for s in sheets]), strict=True):
        piece = replace(raw, scale=scale).to_dataset(copy=False)
        notes = (*piece.notes, *outline.notes)
        yield replace(piece, samples=sheet, notes=notes, defaulted=outline.defaulted)


def _outline(obs: pd.DataFrame, options: Options, study: str) -> Dataset:
    """The whole file's sheet, with no genes: series, visits and elapsed times depend on it all."""
    names = obs.index.astype(str)
    raw = with_sheet(Raw(pd.DataFrame(index=names), samples=obs.set_axis(names)), options)
    names = raw.values.index.rename("sample")
    if names.has_duplicates:
        raise InputError(f"More than one sample is named {listing(names[names.duplicated()])}.")
    table, defaulted, notes, _ = complete(
        raw.samples, names, time_column=options.time_column, study=study
    )
    said = (*raw.notes, *notes)
    nothing = np.empty((len(names), 0))
    return _numbered(Dataset(nothing, pd.Index([]), table, notes=said, defaulted=defaulted))


def _by_series(series: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Ascending positions of at most ``most`` samples, unless one series has more."""
    order, ends = np.argsort(series, kind="stable"), np.bincount(series).cumsum()
    start = 0
    while start < len(order):
        fitting, following = ends.searchsorted([start + most, start], side="right")
        stop = ends[max(fitting - 1, following)]
        yield np.sort(order[start:stop])
        start = stop
