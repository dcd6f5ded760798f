"""Read an .h5ad that is larger than memory, a piece at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset, as_dataset
from genedial.data.scale import resolve
from genedial.io.assembly.maps import with_map
from genedial.io.assembly.sheets import with_sheet
from genedial.io.formats import h5ad
from genedial.io.layout.annotated import Annotated
from genedial.io.layout.raw import Options, Raw
from genedial.io.reader import read, settled, with_genes
from genedial.io.source.file import Source

PIECE = 20_000_000
POSITION = "file_order"


def read_chunks(
    path: str | Path,
    *,
    size: int = PIECE,
    where: Mapping[str, object] | None = None,
    exclude: Iterable[str] | None = None,
    genes: Iterable[str] | Path | None = None,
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
    """
    path = Path(path).expanduser()
    how = Options(**options)
    if path.is_file() and not how.pseudobulk and h5ad.recognise(source := Source.at(path)):
        with h5ad.opened(source) as cells:
            layer = cells.choose(how.layer)
            most = max(1, size // max(1, cells.matrices[layer][0].shape[1]))
            if len(cells.obs) > most:
                how, named = settled(path, how)
                outline = _outline(cells.obs, how, path.name).exclude(exclude).where(where)
                for piece in _pieces(cells, layer, most, how, outline):
                    yield with_genes(replace(piece, files=(path, *named)), genes)
                return
    yield with_genes(_numbered(read(path, **options)).exclude(exclude).where(where), genes)


def _numbered(data: Dataset) -> Dataset:
    return replace(data, samples=data.samples.assign(**{POSITION: np.arange(len(data))}))


def _pieces(
    cells: Annotated, layer: str, most: int, options: Options, outline: Dataset
) -> Iterator[Dataset]:
    def raws(pieces: list[np.ndarray]) -> Iterator[Raw]:
        for raw in cells.read(layer, pieces, options.scale):
            mapped = with_map(raw.told(options), options.gene_map)
            yield replace(mapped, samples=None, time_column=None)

    spread = next(raws([np.linspace(0, len(cells.obs) - 1, most).round().astype(int)]))
    scale = resolve(spread.values.to_numpy(), spread.scale)
    del spread
    sheets = [outline.samples.iloc[chosen] for chosen in _by_series(outline.series_codes(), most)]
    for sheet, raw in zip(sheets, raws([s[POSITION].to_numpy() for s in sheets]), strict=True):
        piece = replace(raw, scale=scale).to_dataset(copy=False)
        facts = {name: getattr(outline, name) for name in ("defaulted", "in_hours", "on_clock")}
        yield replace(piece, samples=sheet, notes=(*piece.notes, *outline.notes), **facts)


def _outline(obs: pd.DataFrame, options: Options, study: str) -> Dataset:
    """The whole file's sheet, with no values: series, visits and elapsed times depend on it all."""
    obs = obs.set_axis(obs.index.astype(str))
    raw = Raw(np.zeros((len(obs), 1)), obs.index, ["any"], obs, "none", options.time_column)
    data = replace(with_sheet(raw, options), study=study).to_dataset()
    unscaled = as_dataset(pd.DataFrame({"any": [0.0]}), scale="none").notes
    return _numbered(replace(data, notes=tuple(n for n in data.notes if n not in unscaled)))


def _by_series(series: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Ascending positions of at most ``most`` samples, unless one series has more."""
    order, ends = np.argsort(series, kind="stable"), np.bincount(series).cumsum()
    start = 0
    while start < len(order):
        fitting, following = ends.searchsorted([start + most, start], side="right")
        stop = ends[max(fitting - 1, following)]
        yield np.sort(order[start:stop])
        start = stop
