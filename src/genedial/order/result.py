"""What ordering returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.dial.model import DialModel
from genedial.clocks.training import train
from genedial.cycle.cohort.fit import Coverage
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.order.cycling import timed
from genedial.parallel import Rng
from genedial.result import Result

FDR = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Ordering(Result):
    """The result of ``order``.

    Attributes
    ----------
    table
        As from ``predict``: ``sample phase lower upper offset genes_used status``, and more.
    in_cohort
        Which samples were placed by a cohort that goes round the cycle.
    time_reference
        What phase 0 means; None if the origin and the direction are unknown.
    coverage
        ``round``; ``bunched``, if each sample was read alone; or ``unknown``.
    p_value
        Of the test that there is a cycle.
    width
        The hours that hold nine in ten of the phases; NaN if their arcs are too wide to say.
    clock_genes, own_genes
        The genes that placed the samples: those known beforehand, and those that were learned.
    rhythms
        The table of ``genedial.rhythms``, if it was asked for.
    """

    figure = "order:dial"
    page = "order:page"

    table: pd.DataFrame
    data: Dataset
    in_cohort: np.ndarray
    period: float
    time_reference: str | None
    coverage: Coverage
    outcome: str
    p_value: float
    width: float
    clock_genes: tuple[str, ...]
    own_genes: tuple[str, ...]
    rhythms: pd.DataFrame | None
    notes: tuple[str, ...]

    @property
    def phase(self) -> np.ndarray:
        """Hours after ``time_reference``; NaN where ``status`` says why there is none."""
        return self.table["phase"].to_numpy()

    def describe(self) -> list[str]:
        told = self.table.dropna(subset="phase")
        widths = circular.arc_length(told["lower"], told["upper"], self.period)
        answer = [
            f"The cohort {self.outcome}.",
            f"{len(told):,} of {len(self.table):,} samples have a phase"
            + (
                f", and the typical 90% arc is {np.median(widths):.1f} h wide."
                if len(told)
                else "."
            ),
            f"Phases are in hours (time reference: {self.time_reference})."
            if self.time_reference
            else "The origin and the direction are unknown: phases give the order and spacing of "
            "the samples, not the time of day.",
            f"The test that the genes follow a cycle, or any part of one, gives "
            f"p = {self.p_value:.2g}.",
        ]
        if self.own_genes:
            answer.append(
                f"{len(self.own_genes):,} of the cohort's own genes sharpened the phases."
            )
        if self.rhythms is not None and not self.in_cohort.any():
            answer.append("No gene was tested: the samples may cover too little of the cycle.")
        elif self.rhythms is not None:
            hits = self.hits()["gene"]
            named = f": {listing(hits, 5)}" if len(hits) else ""
            answer.append(
                f"{len(hits):,} of {self.rhythms['p_value'].count():,} genes cycle at {FDR:.0%} "
                f"FDR, each on phases inferred without it{named}."
            )
        return answer

    def hits(self) -> pd.DataFrame:
        """The rows of ``rhythms`` that pass the false discovery rate, strongest first."""
        if self.rhythms is None:
            raise InputError("No gene was tested; ask for that with `rhythms=True`.")
        return self.rhythms[self.rhythms["q_value"] <= FDR].sort_values("p_value", kind="stable")

    def summary(self) -> dict[str, Any]:
        return {
            "samples": len(self.table),
            "statuses": self.table["status"].value_counts().to_dict(),
            "time_reference": self.time_reference,
            "coverage": self.coverage,
            "p_value": self.p_value,
            "width": self.width,
            "clock_genes": list(self.clock_genes),
            "own_genes": list(self.own_genes),
            **({} if self.rhythms is None else {"rhythmic": len(self.hits())}),
        }

    def to_model(self, *, rng: Rng = 0, jobs: int = -1) -> DialModel:
        """A dial model of this tissue and platform, trained on the inferred phases.

        Parameters
        ----------
        rng, jobs
            The seed and the threads of its folds.

        Returns
        -------
        DialModel
            For ``predict``, ``check`` and ``save_model``.

        Examples
        --------
        >>> cohort = genedial.simulate(subjects=24, draws=1, genes=19).to_dataset()
        >>> genedial.order(cohort.to_frame(), "mouse").to_model().time_reference
        'ZT'
        """
        if not self.in_cohort.any():
            raise InputError(f"No model can be made: the cohort {self.outcome}.")
        cohort = timed(self.data, self.phase).take(self.in_cohort)
        if self.clock_genes or self.own_genes:
            cohort = cohort.keep(
                np.flatnonzero(cohort.genes.isin(self.clock_genes + self.own_genes))
            )
        reference = self.time_reference or "an unknown origin and direction"
        model = train(cohort, time_reference=reference, period=self.period, rng=rng, jobs=jobs)
        assert isinstance(model, DialModel)
        # Training took the inferred phases for the truth, so their own error comes on top.
        told = self.table[self.in_cohort]
        half = np.median(circular.arc_length(told["lower"], told["upper"], self.period)) / 2
        scatter = float(np.hypot(model.calibration.scatter, half / self.period / 1.645))
        limit = "Trained on inferred phases, so it shares any error that the whole cohort had."
        return model.model_copy(
            update={
                "calibration": model.calibration.model_copy(update={"scatter": scatter}),
                "card": model.card.model_copy(
                    update={"held_out": {}, "limits": (limit, *model.card.limits)}
                ),
            }
        )
