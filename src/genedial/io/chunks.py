"""Read an .h5ad that is larger than memory, a piece at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from genedial.data import Dataset, Raw
from genedial.data.matrix import dense
from genedial.data.recognition import Distribution, resolve
from genedial.data.sheet import Sheet
from genedial.io.assembly.loading import settled
from genedial.io.assembly.maps import with_map
from genedial.io.assembly.sheets import with_sheet
from genedial.io.formats import guess, h5ad
from genedial.io.layout.annotated import Annotated
from genedial.io.layout.options import Options
from genedial.io.reader import chosen, read
from genedial.io.source.file import Source

PIECE = 20_000_000
POSITION = "file_order"
MOST_DRAWS = 1000  # a longer series of sparse counts is a population of cells, not a time course
Pass = Callable[[], Iterator[Dataset]]
Samples = TypeVar("Samples", bound=Sheet)


class Chunks(Iterator[Dataset]):
    """One pass over the pieces of an input. Nothing is read until the first is asked for."""

    def __init__(self, plan: Callable[[], Pass]) -> None:
        self._plan = plan
        self._pieces: Iterator[Dataset] | None = None

    def __next__(self) -> Dataset:
        self._pieces = self._pieces or self._plan()()
        return next(self._pieces)

    def again(self) -> "Chunks":
        """A fresh pass, which reads neither the sheet nor an input of one piece a second time."""
        return Chunks(self._plan)


def read_chunks(
    path: str | Path,
    *,
    size: int = PIECE,
    where: Mapping[str, object] | None = None,
    exclude: Iterable[str] | None = None,
    genes: Iterable[str] | Path | None = None,
    **options: Any,
) -> Chunks:
    """Read data in pieces that never split a time course.

    A large .h5ad, dense or sparse, is never in memory whole; anything else is one piece. The
    scale is decided once, from samples spread over the file. Each piece's sheet has the column
    ``file_order``, by which results can be put back in the order of the file.

    Parameters
    ----------
    path, where, exclude, genes, **options
        As for ``read``.
    size
        About how many values a piece may hold, at 8 bytes each. Sparse counts stay sparse, and
        their zeros take no room.

    Returns
    -------
    Chunks
        An iterator of Datasets; ``again()`` gives another.

    Examples
    --------
    >>> import tempfile
    >>> genedial.simulate(subjects=4).write(folder := tempfile.mkdtemp())
    >>> sum(len(piece) for piece in genedial.io.read_chunks(folder))
    24
    """

    @cache
    def plan() -> Pass:
        """Read what every pass needs: the sheet of a large file, or the whole of a small one."""
        file = Path(path).expanduser()
        if not (large := _large(file, size, how := Options(**options))):
            data = chosen([_numbered(read(file, exclude=exclude, **options))], where, None, genes)
            return lambda: iter([data])
        (layer, obs), (how, named) = large, settled(how, file)
        bare = with_sheet(how.applied_to(Raw(None, obs.index, [], obs, study=file.name)), how)
        sheet = _numbered(bare.sheet()).exclude(exclude).where(where)
        sheet = replace(sheet, notes=(*sheet.notes, *bare.notes))

        def stream() -> Iterator[Dataset]:
            with h5ad.opened(Source.at(file), obs[[]]) as cells:
                for piece in _pieces(cells, layer, size, how, sheet):
                    yield chosen([replace(piece, files=(file, *named))], None, None, genes)

        return stream

    return Chunks(plan)


def _large(path: Path, size: int, how: Options) -> tuple[str, pd.DataFrame] | None:
    """The layer to read, and ``obs``, if this is an .h5ad of several pieces."""
    if not path.is_file() or how.pseudobulk or guess(source := Source.at(path)) != "h5ad":
        return None
    with h5ad.opened(source) as cells:
        layer = cells.choose(how.layer, how.scale)
        obs = cells.obs.set_axis(cells.obs.index.astype(str))
        return (layer, obs) if len(obs) * cells.row_size(layer) > size else None


def _numbered(data: Samples) -> Samples:
    return replace(data, samples=data.samples.assign(**{POSITION: np.arange(len(data))}))


def _pieces(
    cells: Annotated, layer: str, size: int, options: Options, outline: Sheet
) -> Iterator[Dataset]:
    """``outline`` is the whole file's sheet: series, visits and elapsed times depend on it all."""

    def raws(pieces: list[np.ndarray]) -> Iterator[Raw]:
        for raw in cells.read(layer, pieces, options.scale):
            mapped = with_map(options.applied_to(raw), options.gene_map)
            yield replace(mapped, samples=None, time_column=None)

    series, scale = outline.series_codes(), options.scale
    width = cells.matrices[layer][0].shape[1]
    if cells.stays_sparse(layer) and scale in ("auto", "counts") and not options.housekeepers:
        most = max(1, int(size / cells.row_size(layer) / 4))  # with room for indices and a copy
        if np.bincount(series).max() > MOST_DRAWS:
            series = np.arange(len(series))
    else:
        most = max(1, size // width)
        spread = next(raws([np.unique(np.linspace(0, len(cells.obs) - 1, most).astype(int))]))
        scale = resolve(Distribution(dense(spread.matrix)), spread.scale)
        del spread
    parts, position = list(_by_series(series, most)), outline.samples[POSITION].to_numpy()
    for rows, raw in zip(parts, raws([position[rows] for rows in parts]), strict=True):
        piece = replace(raw, scale=scale).to_dataset(copy=False)
        yield replace(
            piece, notes=(*outline.notes, *piece.notes), **outline.take(rows).sheet_fields
        )


def _by_series(series: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Ascending positions of at most ``most`` samples, unless one series has more."""
    order, ends = np.argsort(series, kind="stable"), np.bincount(series).cumsum()
    start = 0
    while start < len(order):
        fitting, following = ends.searchsorted([start + most, start], side="right")
        stop = ends[max(fitting - 1, following)]
        yield np.sort(order[start:stop])
        start = stop
