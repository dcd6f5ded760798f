"""Read an .h5ad that is larger than memory, a piece at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from genedial.data import Dataset
from genedial.data.scale import resolve
from genedial.io.assembly.maps import with_map
from genedial.io.assembly.sheets import with_sheet
from genedial.io.formats import h5ad, tenx
from genedial.io.layout.annotated import Annotated
from genedial.io.layout.raw import Options, Raw
from genedial.io.reader import read, settled, with_genes
from genedial.io.source.file import Source

PIECE = 20_000_000
POSITION = "file_order"
MOST_DRAWS = 1000  # a longer series of sparse counts is a population of cells, not a time course
Pass = Callable[[], Iterator[Dataset]]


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
        if not (large := _large(file, size, Options(**options))):
            whole = _numbered(read(file, exclude=exclude, **options))
            data = with_genes(whole.where(where), genes)
            return lambda: iter([data])
        obs, layer, how, outline = large
        chosen = _numbered(outline).exclude(exclude).where(where)

        def stream() -> Iterator[Dataset]:
            with h5ad.opened(Source.at(file), obs) as cells:
                yield from (with_genes(p, genes) for p in _pieces(cells, layer, size, how, chosen))

        return stream

    return Chunks(plan)


def _large(path: Path, size: int, how: Options) -> tuple[Any, str, Options, Dataset] | None:
    """If this is an .h5ad of several pieces: its cells' names, layer, options and sheet."""
    if not path.is_file() or how.pseudobulk:
        return None
    if not h5ad.recognise(source := Source.at(path)) or tenx.recognise(source):
        return None
    with h5ad.opened(source) as cells:
        layer = cells.choose(how.layer, how.scale)
        if len(cells.obs) * cells.row_size(layer) <= size:
            return None
    how, named = settled(path, how)
    obs = cells.obs.set_axis(cells.obs.index.astype(str))
    raw = Raw(np.empty((len(obs), 0)), obs.index, [], obs, files=(path, *named), study=path.name)
    return cells.obs[[]], layer, how, with_sheet(raw.told(how), how).outline()


def _numbered(data: Dataset) -> Dataset:
    return replace(data, samples=data.samples.assign(**{POSITION: np.arange(len(data))}))


def _pieces(
    cells: Annotated, layer: str, size: int, options: Options, outline: Dataset
) -> Iterator[Dataset]:
    """``outline`` is the whole file's sheet: series, visits and elapsed times depend on it all."""

    def raws(pieces: list[np.ndarray]) -> Iterator[Raw]:
        for raw in cells.read(layer, pieces, options.scale):
            mapped = with_map(raw.told(options), options.gene_map)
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
        scale = resolve(spread.values.to_numpy(), spread.scale)
        del spread
    chosen, position = list(_by_series(series, most)), outline.samples[POSITION].to_numpy()
    for rows, raw in zip(chosen, raws([position[rows] for rows in chosen]), strict=True):
        piece = replace(raw, scale=scale).to_dataset(copy=False)
        notes = (*outline.notes, *piece.notes)
        yield replace(piece.with_sheet_of(outline.take(rows)), notes=notes, files=outline.files)


def _by_series(series: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Ascending positions of at most ``most`` samples, unless one series has more."""
    order, ends = np.argsort(series, kind="stable"), np.bincount(series).cumsum()
    start = 0
    while start < len(order):
        fitting, following = ends.searchsorted([start + most, start], side="right")
        stop = ends[max(fitting - 1, following)]
        yield np.sort(order[start:stop])
        start = stop
