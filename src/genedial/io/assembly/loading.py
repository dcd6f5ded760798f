"""One input, with its map and its sheet, as it was written."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from genedial.data import Data, Raw
from genedial.data.columns import as_list
from genedial.errors import InputError, listing
from genedial.io.assembly import folder
from genedial.io.assembly.maps import with_map
from genedial.io.assembly.sheets import read_sheet, with_sheet
from genedial.io.assembly.stacking import stack
from genedial.io.formats import FORMATS, guess, memory
from genedial.io.layout.options import Options
from genedial.io.layout.pseudobulk import summed_cells
from genedial.io.layout.units import with_ambiguity
from genedial.io.source.file import Source
from genedial.io.source.workbook import worksheet


def load(data: Data, *, exclude: Iterable[str] | None = None, **options: Any) -> Raw:
    """Read what an input holds, and leave its values as they are.

    Parameters
    ----------
    data, **options
        As for ``read``, but the values may be on any scale.
    exclude
        Samples that the file names exactly so, dropped before they sway anything.

    Returns
    -------
    Raw

    Examples
    --------
    >>> import tempfile
    >>> genedial.simulate(subjects=4).write(folder := tempfile.mkdtemp())
    >>> len(genedial.io.load(folder).names)
    24
    """
    path = Path(data).expanduser() if isinstance(data, str | PathLike) else None
    how, named = settled(Options(**options), path)
    if path is None:
        raw = replace(memory.load(data, how), format="memory")
    elif not path.is_dir():
        raw = replace(_file(path, how), study=path.name)
    elif table := folder.member(path, "expression"):
        raw = replace(folder.with_facts(_file(table, how), path), study=path.resolve().name)
    else:
        raw = stack([_file(part, how) for part in folder.parts(path, how.format)], path)
    # An AnnData is summed as it is read, since it need not fit in memory.
    summed = raw.format in ("h5ad", "memory") and raw.scale == "counts"
    raw = how.applied_to(replace(raw, files=(*raw.files, *named)))
    if exclude and not raw.origin and 0 < sum(out := raw.names.isin(as_list(exclude))) < len(out):
        raw = replace(raw.take(~out), left_out=tuple(raw.names[out]))
        raw = raw.noting(f"Left out as asked: {listing(raw.left_out)}.")
    raw = with_sheet(with_map(raw, how.gene_map), how)
    return summed_cells(raw, how.pseudobulk) if how.pseudobulk and not summed else raw


def settled(how: Options, path: Path | None) -> tuple[Options, list[Path]]:
    """The options with the sample sheet read, and the files that they name."""
    if how.format not in (None, *FORMATS):
        raise InputError(f"The format must be one of {listing(FORMATS, 20)}; not {how.format!r}.")
    sheet = how.samples
    if sheet is None and path and path.is_dir():
        sheet = folder.member(path, "samples")
    named = [Path(n) for n in (sheet, how.gene_map, how.plate_map) if isinstance(n, str | Path)]
    named += [how.housekeepers] if isinstance(how.housekeepers, Path) else []
    files = [file for file in map(Path.expanduser, named) if file.exists()]  # GPL570 is none
    return replace(
        how, samples=read_sheet(sheet) if isinstance(sheet, str | Path) else sheet
    ), files


def _file(path: Path, options: Options) -> Raw:
    stored = Source.at(path)
    source = worksheet(stored, options.layer, values=True)
    if source is not stored:
        options = replace(options, layer=None)  # it has named the worksheet
    format = options.format or guess(source)
    raw = FORMATS[format][1](source, options)
    if 0 in raw.matrix.shape:
        raise InputError(f"{path} holds no values.")
    raw = with_ambiguity(raw, [source.sheet, path.name])
    return replace(raw, format=format, files=(path, *raw.files))
