"""Read an .h5ad that is larger than memory, a piece at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset, Scale
from genedial.data.scale import detect
from genedial.io.cells import Cells
from genedial.io.formats import h5ad
from genedial.io.identifiers import with_map
from genedial.io.raw import Options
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
    scale: Scale = "auto",
    species: str | None = None,
    housekeepers: Iterable[str] | None = None,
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
    gate: dict[str, Any] = {"scale": scale, "species": species}
    gate["housekeepers"] = None if housekeepers is None else list(housekeepers)
    how = Options(**options)
    if path.is_file() and not how.pseudobulk and h5ad.recognise(source := Source.at(path)):
        with h5ad.opened(source) as cells:
            yield from _pieces(cells, settled(path, how), size, where, gate, path.name)
    else:
        yield _numbered(read(path, **gate, **options)).where(where)


def _numbered(data: Dataset) -> Dataset:
    return replace(data, samples=data.samples.assign(**{POSITION: np.arange(len(data))}))


def _pieces(
    cells: Cells,
    options: Options,
    size: int,
    where: Mapping[str, object] | None,
    gate: dict[str, Any],
    study: str,
) -> Iterator[Dataset]:
    layer = cells.choose(options.layer)
    height, width = cells.matrices[layer][0].shape
    most = max(1, size // max(1, width))
    spread = cells.read(layer, np.linspace(0, height - 1, min(height, most)).round().astype(int))
    if gate["scale"] == "auto":
        gate["scale"] = detect(spread.values.to_numpy()) if spread.scale == "auto" else spread.scale
    # The whole sheet passes through the gate once, beside a stand-in for the values.
    sheet = cells.sheet(cells.obs)
    outline = replace(spread, values=pd.DataFrame(0.0, sheet.index, ["0"]), samples=sheet)
    del spread
    outline = with_sheet(replace(outline, symbols=None, study=study, notes=()), options)
    whole = _numbered(outline.to_dataset(scale="none", time_column=options.time_column))
    whole = whole.where(where)
    for chosen in _by_series(whole.series_codes(), most):
        samples = whole.samples.iloc[chosen]
        raw = replace(cells.read(layer, samples[POSITION].to_numpy()), samples=None)
        if options.gene_map:
            raw = with_map(raw, options.gene_map)
        piece = raw.to_dataset(**gate)
        del raw
        yield replace(piece, samples=samples, notes=(*outline.notes, *piece.notes))


def _by_series(series: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Ascending positions of at most ``most`` samples, unless one series has more."""
    order, ends = np.argsort(series, kind="stable"), np.bincount(series).cumsum()
    start = 0
    while start < len(order):
        fitting, following = ends.searchsorted([start + most, start], side="right")
        stop = ends[max(fitting - 1, following)]
        yield np.sort(order[start:stop])
        start = stop
