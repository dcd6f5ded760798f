"""What was understood of an input, and how good its samples are."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Data, Dataset, as_dataset
from genedial.data.columns import as_list
from genedial.errors import InputError, listing
from genedial.genes import gene_share, match
from genedial.io import Raw, load, write_folder
from genedial.io.reader import chosen as with_choices
from genedial.quality.result import Quality
from genedial.quality.screening import screen, screen_libraries
from genedial.result import Result

CLOCK_GENES = ("BMAL1", "NPAS2", "PER1", "PER2", "PER3", "CRY1", "CRY2", "NR1D1", "NR1D2", "DBP")
_PLANT_CLOCK = ("CCA1", "LHY", "RVE8", "PRR9", "PRR7", "PRR5", "TOC1", "GI", "ELF4", "LUX")
_IDENTIFIERS = {
    "Ensembl genes": r"ENS[A-Z]*G\d+.*",
    "transcripts": r"ENS[A-Z]*T\d+.*|[NX][MR]_\d+.*",
    "probes": r".*_(at|st)|ILMN_\d+|A_\d+_P\d+",
    "numbers": r"\d+",
}


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Result):
    """How an input was read. ``table`` is the summary, as ``property value``.

    Attributes
    ----------
    data
        The data as analyses get them or, if the scale is ambiguous, unconverted.
    quality
        The screen of its samples. If the scale is ambiguous, only libraries are judged.
    notes
        What has to be settled before an analysis, and what was assumed.
    raw
        A file's own values, for the samples of ``data``; None if no file was read.
    """

    figure = "quality:overview"
    page = "quality:inspection_page"

    data: Dataset
    quality: Quality
    notes: tuple[str, ...]
    raw: Raw | None = None

    @cached_property
    def table(self) -> pd.DataFrame:  # type: ignore[override]
        return pd.DataFrame(self._facts.items(), columns=["property", "value"], dtype=object)

    def describe(self) -> list[str]:
        size = (
            "There are {samples:,} samples × {genes:,} genes. Scale: {scale}. "
            "Samples with a time: {timed_samples:,}."
        )
        return [size.format_map(self._facts), *self.quality.describe()]

    def summary(self) -> dict[str, Any]:
        """The size, orientation, scale, identifiers, design, missing values and suspects."""
        return dict(self._facts)

    def write(self, folder: str | Path) -> None:
        """Write the clean folder form, which reads back to the same data with no options.

        A folder that holds an input, or a table that the user wrote or edited, is refused.
        """
        if self.raw is None:
            raise InputError("Only a file can be written as a folder; see `io.write_folder`.")
        if len(self.data.genes) < len(self.raw.genes):
            raise InputError("A folder keeps every gene, which library sizes need: omit `genes=`.")
        folder = Path(folder).expanduser()
        raw = self.raw
        tables = [*folder.glob("expression.*"), *folder.glob("samples.*")]
        if {path.resolve() for path in tables} & {path.resolve() for path in raw.files}:
            raise InputError(f"{folder} holds an input of this run; name a new folder.")
        facts = {key: getattr(raw, key) for key in ("symbols", "scale", "species", "housekeepers")}
        write_folder(folder, raw.values, self.data.own_sheet, **facts)

    @cached_property
    def _facts(self) -> dict[str, Any]:
        data, raw = self.data, self.raw
        scale = raw.scale if raw else data.scale
        values = raw.matrix if raw else data.values if data.counts is None else data.counts
        if isinstance(values, np.ndarray):
            blank = np.isnan(values).sum(axis=0)
            lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        else:
            blank, lowest, highest = np.zeros(1), values.min(), values.max()
        times = data.time[~np.isnan(data.time)]
        wanted = _PLANT_CLOCK if data.find_species() == "arabidopsis" else CLOCK_GENES
        clock = match(wanted, data.names, available_species=data.species)
        return {
            "format": raw.format if raw else "memory",
            "samples": len(data),
            "genes": len(data.genes),
            "genes_in": raw.genes_in if raw else "columns",
            "scale": "ambiguous" if scale == "auto" else scale,
            "lowest": float(lowest),
            "highest": float(highest),
            "missing_values": int(blank.sum()),
            "genes_with_missing": int((blank > 0).sum()),
            "sample_names": listing(data.samples.index, 4),
            "gene_names": listing(data.genes, 4),
            "identifiers": _identifiers(data.genes),
            "species": data.find_species() or "unknown",
            "repeated_names": int(data.names.duplicated().sum()),
            "clock_genes": f"{len(wanted) - len(clock.missing)} of {len(wanted)}",
            "timed_samples": len(times),
            "times": listing((f"{time:g}" for time in np.unique(times)), 12),
            "subjects": data.samples.groupby(["study", "subject"]).ngroups,
            "series": int(data.series_codes().max()) + 1,
            "studies": data.samples["study"].nunique(),
            "sheet_columns": listing(self.data.own_sheet, 30),
            "suspects": listing(data.samples.index[self.quality.suspect], 12),
        }


def inspect(
    data: str | PathLike | Data,
    *,
    where: Mapping[str, object] | None = None,
    exclude: Iterable[str] | None = None,
    genes: Iterable[str] | Path | None = None,
    **options: Any,
) -> Inspection:
    """Describe an input as analyses understand it, and screen its samples.

    Parameters
    ----------
    data
        A file or folder, even one whose scale is ambiguous; or a Dataset, DataFrame or AnnData.
    where, exclude, genes, **options
        As for ``read``.

    Returns
    -------
    Inspection

    Examples
    --------
    >>> seen = genedial.quality.inspect(genedial.simulate(subjects=4).to_dataset())
    >>> seen.summary()["samples"], int(seen.quality.suspect.sum())
    (24, 0)
    """
    raw, ambiguities, unwanted = None, list[str](), as_list(exclude)
    if isinstance(data, str | PathLike):
        raw, whole, ambiguities = _read(load(Path(data), exclude=unwanted, **options))
        unwanted = [n for n in unwanted if n not in raw.left_out or n in whole.samples.index]
    else:
        whole = as_dataset(data, **options)
    chosen = with_choices([whole], where, unwanted, genes)
    if raw and len(chosen) < len(whole):
        raw = raw.take(whole.samples.index.isin(chosen.samples.index))
    units = _unit_warning(chosen)
    if ambiguities:
        quality = screen_libraries(chosen)
    else:
        quality = screen(chosen, period=None if units else circular.DAY)
    return Inspection(chosen, quality, (*ambiguities, *units, *chosen.notes), raw)


def _read(raw: Raw) -> tuple[Raw, Dataset, list[str]]:
    """The file with its scale, its Dataset, and the ambiguity if the scale cannot be told."""
    try:
        data = raw.to_dataset()
    except InputError as error:
        if raw.scale != "auto":
            raise
        # If this works, it was the scale that stood in the way.
        return raw, replace(replace(raw, scale="none").to_dataset(), notes=raw.notes), [str(error)]
    return replace(raw, scale=data.scale), data, []  # type: ignore[arg-type]


def _unit_warning(data: Dataset) -> list[str]:
    """What the jobs that need hours would say of these times."""
    try:
        data.require_hours()
    except InputError as error:
        return [str(error)]
    return []


def _identifiers(names: pd.Index) -> str:
    """The kinds of name that make up a tenth or more of the genes."""
    polled = names[:: 1 + len(names) // 2000].tolist()
    kinds = [next((k for k, p in _IDENTIFIERS.items() if re.fullmatch(p, n)), "") for n in polled]
    rest = [name for name, kind in zip(polled, kinds, strict=True) if not kind]
    other = "symbols" if rest and gene_share(rest) >= 0.3 else "other names"
    counts = Counter(kind or other for kind in kinds)
    return ", ".join(kind for kind, count in counts.most_common() if 10 * count >= len(polled))
