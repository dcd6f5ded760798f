"""What was understood of an input, even one whose scale cannot be told."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Data, Dataset, Raw
from genedial.errors import InputError, listing
from genedial.genes import gene_share, match
from genedial.genes.clock import PLANT_CLOCK
from genedial.io.assembly.loading import load
from genedial.io.reader import chosen, still_to_exclude
from genedial.io.write.files import write_files
from genedial.io.write.folder import folder_files
from genedial.result import Result

CLOCK_GENES = ("BMAL1", "NPAS2", "PER1", "PER2", "PER3", "CRY1", "CRY2", "NR1D1", "NR1D2", "DBP")
_IDENTIFIERS = {
    "Ensembl genes": r"ENS[A-Z]*G\d+.*",
    "transcripts": r"ENS[A-Z]*T\d+.*|[NX][MR]_\d+.*",
    "probes": r".*_(at|st)|ILMN_\d+|A_\d+_P\d+",
    "numbers": r"\d+",
}


@dataclass(frozen=True, eq=False, repr=False)
class Reading(Result):
    """How an input was read. ``table`` is the summary, as ``property value``.

    Attributes
    ----------
    data
        The data as analyses get them or, if the scale is ambiguous, unconverted.
    raw
        The input's own values, for the samples of ``data``. Their scale is ``auto`` if ambiguous.
    notes
        What has to be settled before an analysis, and what was assumed.
    """

    data: Dataset
    raw: Raw
    notes: tuple[str, ...]

    @cached_property
    def table(self) -> pd.DataFrame:  # type: ignore[override]
        return pd.DataFrame(self.summary().items(), columns=["property", "value"], dtype=object)

    def describe(self) -> list[str]:
        return [
            f"There are {len(self.data):,} samples × {len(self.data.genes):,} genes. Scale: "
            f"{self._facts['scale']}. Samples with a time: {self._facts['timed_samples']:,}."
        ]

    def summary(self) -> dict[str, Any]:
        """The size, orientation, scale, identifiers, design and missing values."""
        return dict(self._facts)

    def write(self, folder: str | Path) -> None:
        """Write the clean folder form, which reads back to the same data with no options.

        A folder that holds an input, or a table that the user wrote or edited, is refused.
        """
        write_files(self.files(folder))

    def files(self, folder: str | Path) -> dict[Path, bytes]:
        """The files that ``write`` would make."""
        raw, folder = self.raw, Path(folder).expanduser()
        if len(self.data.genes) < len(raw.genes):
            raise InputError("A folder keeps every gene, which library sizes need: omit `genes=`.")
        tables = [*folder.glob("expression.*"), *folder.glob("samples.*")]
        if {path.resolve() for path in tables} & {path.resolve() for path in raw.files}:
            raise InputError(f"{folder} holds an input of this run; name a new folder.")
        facts = {key: getattr(raw, key) for key in ("symbols", "scale", "species", "housekeepers")}
        return folder_files(folder, raw.values, self.data.own_sheet, facts)

    @cached_property
    def _facts(self) -> dict[str, Any]:
        data, raw = self.data, self.raw
        if hasattr(values := raw.matrix, "nnz"):
            blank, lowest, highest = np.zeros(1), values.min(), values.max()
        else:
            blank = np.isnan(values).sum(axis=0)
            lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        times = data.time[~np.isnan(data.time)]
        wanted = PLANT_CLOCK if data.find_species() == "arabidopsis" else CLOCK_GENES
        clock = match(wanted, data.names, available_species=data.species)
        return {
            "format": raw.format,
            "samples": len(data),
            "genes": len(data.genes),
            "genes_in": raw.genes_in,
            "scale": "ambiguous" if raw.scale == "auto" else data.scale,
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
            "sheet_columns": listing(data.own_sheet, 30),
        }


def inspect(
    data: Data,
    *,
    where: Mapping[str, object] | None = None,
    exclude: Iterable[str] | None = None,
    genes: Iterable[str] | Path | None = None,
    **options: Any,
) -> Reading:
    """Describe an input as analyses understand it. ``genedial.inspect`` screens it too.

    Parameters
    ----------
    data
        A file or folder, even one whose scale is ambiguous; or a Dataset, DataFrame or AnnData.
    where, exclude, genes, **options
        As for ``read``.

    Returns
    -------
    Reading

    Examples
    --------
    >>> genedial.io.inspect(genedial.simulate(subjects=4).to_dataset()).summary()["samples"]
    24
    """
    raw, problems = load(data, exclude=exclude, **options), []
    try:
        whole = raw.to_dataset()
        raw = raw if raw.origin else replace(raw, scale=whole.scale)  # type: ignore[arg-type]
    except InputError as error:
        if raw.scale != "auto":
            raise
        # If this works, it was the scale that stood in the way.
        whole = replace(raw, scale="none").to_dataset()
        whole, problems = replace(whole, notes=whole.notes[:-1]), [str(error)]
    part = chosen([whole], where, still_to_exclude(exclude, raw.left_out, [whole]), genes)
    if len(part) < len(whole):
        raw = raw.take(whole.samples.index.isin(part.samples.index))
    try:
        part.require_hours()
    except InputError as error:
        problems.append(str(error))
    return Reading(part, raw, (*problems, *part.notes))


def _identifiers(names: pd.Index) -> str:
    """The kinds of name that make up a tenth or more of the genes."""
    polled = names[:: 1 + len(names) // 2000].tolist()
    kinds = [next((k for k, p in _IDENTIFIERS.items() if re.fullmatch(p, n)), "") for n in polled]
    rest = [name for name, kind in zip(polled, kinds, strict=True) if not kind]
    other = "symbols" if rest and gene_share(rest) >= 0.3 else "other names"
    counts = Counter(kind or other for kind in kinds)
    return ", ".join(kind for kind, count in counts.most_common() if 10 * count >= len(polled))
