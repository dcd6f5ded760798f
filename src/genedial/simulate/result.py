"""What a simulation of bulk samples returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from genedial.data import Dataset, Scale
from genedial.errors import listing
from genedial.io import as_dataset, protect, table_bytes, write_files, write_folder


@dataclass(frozen=True, eq=False)
class Cohort:
    """Simulated expression, with the truth behind it.

    Attributes
    ----------
    expression
        Samples × genes: log2 values, or counts.
    samples
        By sample: ``time``, ``subject``, ``series``, ``study``, ``condition``, and the true
        ``phase`` (hours), ``chronotype`` (hours ahead) and ``knockdown``. With an outcome, also
        ``duration`` (years) and ``event``.
    genes
        By gene: its ``kind`` (``clock``, ``driven`` or ``flat``), and the ``peak`` (hours),
        ``amplitude`` and ``mesor`` (log2) that it has under a healthy clock.
    scale
        ``log2`` or ``counts``.
    """

    expression: pd.DataFrame
    samples: pd.DataFrame
    genes: pd.DataFrame
    scale: Scale
    species: str | None

    def to_frame(self) -> pd.DataFrame:
        """A copy of the expression values."""
        return self.expression.copy()

    def to_dataset(self) -> Dataset:
        """The cohort, ready for analysis."""
        return as_dataset(
            self.expression, samples=self.samples, scale=self.scale, species=self.species
        )

    def write(self, folder: str | Path) -> None:
        """Write ``expression.tsv``, ``samples.tsv`` and, from ``genes``, ``truth.tsv``.

        An earlier simulation in the folder is replaced, but other data never are.
        """
        truth = {Path(folder, "truth.tsv"): table_bytes(self.genes.reset_index())}
        protect(truth.items(), [])
        write_folder(folder, self.expression, self.samples, scale=self.scale, species=self.species)
        write_files(truth)

    def summary(self) -> dict[str, Any]:
        """The cohort's size."""
        return {
            "samples": len(self.samples),
            "subjects": self.samples["subject"].nunique(),
            "genes": len(self.genes),
            "rhythmic_genes": int((self.genes["kind"] != "flat").sum()),
            "conditions": self.samples["condition"].unique().tolist(),
        }

    @property
    def notes(self) -> tuple[str, ...]:
        size = self.summary()
        return (
            f"Simulated {size['samples']:,} samples of {size['subjects']:,} subjects "
            f"({listing(size['conditions'])}) and {size['genes']:,} genes, of which "
            f"{size['rhythmic_genes']:,} follow the clock.",
        )
