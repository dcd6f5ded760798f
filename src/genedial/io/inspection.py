"""What was understood of a file."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.genes import gene_share, match
from genedial.io.layout.raw import Raw
from genedial.io.reader import load
from genedial.io.write.folder import write_folder

CLOCK_GENES = ("BMAL1", "NPAS2", "PER1", "PER2", "PER3", "CRY1", "CRY2", "NR1D1", "NR1D2", "DBP")
_IDENTIFIERS = {
    "Ensembl genes": r"ENS[A-Z]*G\d+.*",
    "transcripts": r"ENS[A-Z]*T\d+.*|[NX][MR]_\d+.*",
    "probes": r".*_(at|st)|ILMN_\d+|A_\d+_P\d+",
    "numbers": r"\d+",
}


@dataclass(frozen=True, eq=False)
class Inspection:
    """How a file was read.

    Attributes
    ----------
    raw
        The file's own values, for the samples of ``data``.
    data
        The data as analyses get them or, if the scale is ambiguous, unconverted.
    notes
        What was assumed, and what has to be settled before an analysis.
    """

    raw: Raw
    data: Dataset
    notes: tuple[str, ...]

    def summary(self) -> dict[str, Any]:
        """The size, orientation, scale, identifiers, design and missing values."""
        data, values = self.data, self.raw.values.to_numpy()
        blank, times = np.isnan(values), data.time[~np.isnan(data.time)]
        clock = match(CLOCK_GENES, data.names, available_species=data.species)
        return {
            "format": self.raw.format,
            "samples": len(data),
            "genes": len(data.genes),
            "genes_in": self.raw.genes_in,
            "scale": "ambiguous" if self.raw.scale == "auto" else self.raw.scale,
            "lowest": float(np.fmin.reduce(values, axis=None)),
            "highest": float(np.fmax.reduce(values, axis=None)),
            "missing_values": int(blank.sum()),
            "genes_with_missing": int(blank.any(axis=0).sum()),
            "sample_names": listing(data.samples.index, 4),
            "gene_names": listing(data.genes, 4),
            "identifiers": _identifiers(data.genes),
            "species": data.find_species() or "unknown",
            "repeated_names": int(data.names.duplicated().sum()),
            "clock_genes": f"{len(CLOCK_GENES) - len(clock.missing)} of {len(CLOCK_GENES)}",
            "timed_samples": len(times),
            "times": listing((f"{time:g}" for time in np.unique(times)), 12),
            "subjects": data.samples.groupby(["study", "subject"]).ngroups,
            "series": int(data.series_codes().max()) + 1,
            "studies": data.samples["study"].nunique(),
            "sheet_columns": listing(self._sheet(), 30),
        }

    def to_frame(self) -> pd.DataFrame:
        """The summary as a table: ``property value``."""
        return pd.DataFrame(self.summary().items(), columns=["property", "value"], dtype=object)

    def write(self, folder: str | Path) -> None:
        """Write the clean folder form, which reads back to the same data with no options."""
        raw = self.raw
        if len(self.data.genes) < raw.values.shape[1]:
            raise InputError("A folder keeps every gene, which library sizes need: omit --genes.")
        write_folder(
            folder,
            raw.values,
            self._sheet(),
            symbols=raw.symbols,
            scale=raw.scale,
            species=raw.species,
            housekeepers=raw.housekeepers,
        )

    def _sheet(self) -> pd.DataFrame:
        return self.data.samples.drop(columns=list(self.data.defaulted))


def inspect(
    path: str | Path,
    *,
    where: Mapping[str, object] | None = None,
    genes: Iterable[str] | None = None,
    **options: Any,
) -> Inspection:
    """Describe a file as ``read`` understands it, even if its scale is ambiguous.

    ``where`` and ``genes`` are as for ``Dataset.where`` and ``Dataset.select``; the other options
    are those of ``read``.
    """
    raw, doubts = load(path, **options), []
    try:
        data = raw.to_dataset()
        raw = replace(raw, scale=data.scale)  # type: ignore[arg-type]
    except InputError as error:
        if raw.scale != "auto":
            raise
        # If this works, it was the scale that stood in the way.
        data = replace(replace(raw, scale="none").to_dataset(), notes=raw.notes)
        doubts.append(str(error))
    if where:
        names = data.samples.index
        data = data.where(where)
        raw = raw.take(names.isin(data.samples.index))
    if genes is not None:
        data = data.select(genes)
    return Inspection(raw, data, (*data.notes, *doubts))


def _identifiers(names: pd.Index) -> str:
    """The kinds of name that make up a tenth or more of the genes."""
    polled = names[:: 1 + len(names) // 2000].tolist()
    kinds = [next((k for k, p in _IDENTIFIERS.items() if re.fullmatch(p, n)), "") for n in polled]
    rest = [name for name, kind in zip(polled, kinds, strict=True) if not kind]
    other = "symbols" if rest and gene_share(rest) >= 0.3 else "other names"
    counts = Counter(kind or other for kind in kinds)
    return ", ".join(kind for kind, count in counts.most_common() if 10 * count >= len(polled))
