"""The atlas model."""

from dataclasses import replace
from itertools import compress
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from genedial import circular
from genedial.clocks.atlas.reading import read
from genedial.clocks.atlas.tissues import Tissue, Tissues
from genedial.clocks.dial.model import DialModel
from genedial.clocks.draws import OK, PhaseEstimate
from genedial.clocks.model import Model
from genedial.cycle.draws import Draws
from genedial.cycle.grid import GRID
from genedial.cycle.likelihood import Blocks, lags
from genedial.cycle.posterior import Calibration
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.genes import Match

BLOOD = "this is blood: use the model human-blood"
_MOST_MISSING = 0.2
_ADAPTED_SHARE = 0.5  # a few samples fit both readings loosely, and their errors differ
_SERIES_AT_ONCE = 4000
_NAMED = 0.25  # the reach from which a tissue is named
_CLEAR = 0.1  # the mean resultant length under which the clock genes give no phase


class AtlasModel(Model):
    """Tissues' levels and rhythms, with a dial model of the clock genes to fall back on.

    Attributes
    ----------
    clock, atlas
        The dial model, and the tissues' tables.
    share
        The tables' share of the posterior for a whole transcriptome. The rest is the dial model's.

    Examples
    --------
    >>> atlas = genedial.load_model("mouse")
    >>> liver = atlas.tissue("liver")
    >>> "Dbp" in [liver.genes[gene] for gene in liver.strongest(10)]
    True
    """

    method: ClassVar[str] = "atlas"

    clock: DialModel
    atlas: Tissues
    calibration: Calibration
    share: Annotated[float, Field(gt=0, le=1)] = 1.0

    @model_validator(mode="after")
    def _check_genes(self) -> Self:
        clock = self.genes[: self.atlas.clock]
        if clock != self.clock.genes or len(self.genes) != len(self.atlas.offset):
            raise ValueError("the atlas and its genes do not match")
        return self

    @property
    def core(self) -> DialModel:
        return self.clock

    def core_columns(self) -> slice:
        return slice(len(self.clock.genes))

    @property
    def tissues(self) -> tuple[str, ...]:
        """The names of the atlas's tissues."""
        return self.atlas.names

    def tissue(self, name: str) -> Tissue:
        """One of ``tissues``, with the mean level of its studies."""
        names = [known.casefold() for known in self.tissues]
        if (wanted := name.casefold().replace("_", " ")) not in names:
            raise InputError(f"The atlas has no {name!r}; it has {listing(self.tissues, 40)}.")
        return self.atlas.named(names.index(wanted), self.genes)

    def tissue_of(self, values: np.ndarray) -> Tissue:
        """The blend of tissues nearest to these samples (× ``genes``), on their scale."""
        return self.atlas.nearest(values, self.genes)

    def narrowed(self, data: Dataset, *, orthologues: bool = False) -> Self:
        """Without the genes that a small panel lacks, so that they take no time or memory."""
        if len(data.genes) > len(self.genes) / 2:
            return self
        one = data.take(np.arange(1))
        _, match = one.panel(self.genes, species=self.species, orthologues=orthologues)
        kept = np.array(list(map(bool, match.columns)))
        kept[self.core_columns()] = True
        parts = {"genes": tuple(compress(self.genes, kept)), "atlas": self.atlas.keep(kept)}
        return self.model_copy(update=parts)

    def core_for(self, values: np.ndarray) -> DialModel:
        """``core``, turned to the time of these samples' tissue. The SCN's runs hours early."""
        size, reference = self.atlas.clock, self.clock.reference
        if (
            np.count_nonzero(~np.isnan(values[:, size:]).all(axis=0))
            < self.atlas.priors.enough_genes
        ):
            return self.clock
        own = [1, 1j] @ self.tissue_of(values).curve[:, :size]
        ahead = np.angle(np.vdot(own, [1, 1j] @ reference.cycle.curve[:2])) / (2 * np.pi)
        cycle = reference.cycle.model_copy(update={"curve": reference.cycle.advanced(ahead)})
        return self.clock.model_copy(
            update={"reference": reference.model_copy(update={"cycle": cycle})}
        )

    def estimate(self, draws: Draws) -> PhaseEstimate:
        """Each draw's phase and 90% arc, its nearest ``tissue``, and its ``clock_phase``."""
        return self._estimate(draws, clock_prior=False)

    def estimate_with_clock(self, draws: Draws) -> PhaseEstimate:
        return self._estimate(draws, clock_prior=True)

    def estimate_cohort(self, draws: Draws, *, clock_prior: bool) -> tuple[PhaseEstimate, str]:
        alone = self._estimate(draws, clock_prior=clock_prior)
        found, outcome = self.core_for(draws.values).estimate_cohort(
            self._clock_draws(draws), clock_prior=clock_prior, alone=alone
        )
        status = np.where(alone.status == BLOOD, BLOOD, found.status)
        return replace(found, status=status, notes=alone.notes), outcome

    def adapted(self, draws: Draws, phase: np.ndarray) -> Model:
        from genedial.clocks.atlas.adaptation import adapt_atlas

        clock = self.clock.adapted(self._clock_draws(draws), phase)
        seen = np.isnan(draws.values).mean(axis=0) < _MOST_MISSING
        seen[self.core_columns()] = np.isin(self.clock.genes, clock.genes)
        if np.count_nonzero(seen) - len(clock.genes) < self.atlas.priors.enough_genes:
            return clock
        atlas = adapt_atlas(self.atlas, self.genes, draws.values, phase / self.period, seen)
        genes = tuple(compress(self.genes, seen))
        calibration = self.calibration.model_copy(update={"levels": (0.85, 0.85, 0.85)})
        parts = {"genes": genes, "clock": clock, "atlas": atlas, "calibration": calibration}
        return self.model_copy(update=parts | {"share": _ADAPTED_SHARE})

    def _clock_draws(self, draws: Draws) -> Draws:
        return replace(draws, values=draws.values[:, self.core_columns()])

    def _estimate(self, draws: Draws, *, clock_prior: bool) -> PhaseEstimate:
        # A panel takes less memory than its posteriors, so a large study is read in parts.
        if (
            len(draws.sizes) > _SERIES_AT_ONCE
            and len(self.genes) <= len(self.clock.genes) + self.atlas.priors.least_genes
        ):
            order = np.argsort(draws.group, kind="stable")
            ends = np.cumsum(draws.sizes)[_SERIES_AT_ONCE - 1 : -1 : _SERIES_AT_ONCE]
            parts = [
                self._estimate(draws.take(rows), clock_prior=clock_prior)
                for rows in np.split(order, ends)
            ]
            return PhaseEstimate.join(parts).take(np.argsort(order))
        panel = self._clock_draws(draws)
        reading = read(self.atlas, draws, self.period, self.clock.reference.cycle.noise)
        reach = self.share * reading.reach[:, None]
        fallback = np.zeros(reading.logs.shape)
        if len(thin := np.flatnonzero(reach[draws.group, 0] < 1)):
            for rows, posterior in self.clock.posteriors(panel.take(thin)):
                fallback[draws.group[thin[rows[:, 0]]]] = posterior
        of_all = of_clock = fallback
        if reach.any():
            of_all, of_clock = (
                reach * self.calibration.posterior(logs) + (1 - reach) * fallback
                for logs in (reading.logs, reading.clock_logs)
            )
        measured = np.count_nonzero(~np.isnan(draws.values), axis=1)
        named = (reading.reach[draws.group] >= _NAMED) & (measured > len(self.clock.genes))
        has_clock = self.clock.has_enough(panel.values)
        arcs = self.clock.model_copy(update={"calibration": self.calibration})
        found = (arcs if reach.any() else self.clock).estimate_from(
            panel, _blocks(draws, of_all), clock_prior=clock_prior, enough=has_clock | named
        )
        nearest = np.array(self.tissues, object)[reading.weights.argmax(axis=1)[draws.group]]
        nearest[~(named & (reading.weights.max(axis=1) > 0)[draws.group])] = None
        blood = nearest == "blood"
        clock_phase = np.where(has_clock, self._clock_phase(draws, of_clock), np.nan)
        columns = {**found.columns, "clock_phase": clock_phase}
        columns = {name: np.where(blood, np.nan, column) for name, column in columns.items()}
        columns["tissue"] = nearest
        columns["clock_phase"] = columns.pop("clock_phase")
        status = np.where(blood, BLOOD, found.status)
        notes = reading.notes(draws.group[named & has_clock & (status == OK)], len(draws))
        return PhaseEstimate(found.phase, status, columns, notes)

    def _clock_phase(self, draws: Draws, posterior: np.ndarray) -> np.ndarray:
        resultant, phase = posterior @ circular.to_unit(GRID, 1.0), np.empty(len(draws))
        first = np.where(np.hypot(*resultant.T) < _CLEAR, np.nan, circular.from_unit(resultant, 1))
        for rows, start in _blocks(draws, first):
            phase[rows] = start[:, None] * self.period + lags(draws.time[rows])
        return circular.wrap(phase, self.period)

    def describe_match(self, match: Match) -> str:
        """Only the clock genes, since every platform lacks some of the others."""
        clock = match.first(len(self.clock.genes))
        said = self.clock.describe_match(clock).replace(" genes", " clock genes", 1)
        present = np.array([[0.0 if columns else np.nan for columns in clock.columns]])
        if self.clock.has_enough(present)[0]:
            return said
        return f"{said} They are too few for a clock_phase, or to show that the clock runs."

    def describe(self) -> list[str]:
        _, *held_out = super().describe()
        named = sorted({self.tissues[place] for place in self.atlas.tissue}, key=str.casefold)
        made = (
            f"An atlas of {len(self.genes):,} genes, {len(self.clock.genes)} of them clock genes, "
            f"from {self.card.samples:,} samples. It can name {', '.join(named)}."
        )
        return [made, *held_out]

    def to_frame(self) -> pd.DataFrame:
        """The clock genes; ``tissue`` gives the rest."""
        return self.clock.to_frame()


def _blocks(draws: Draws, per_series: np.ndarray) -> Blocks:
    """The rows of the series of each size, beside those series' entries."""
    order, starts = np.argsort(draws.group, kind="stable"), np.cumsum(draws.sizes) - draws.sizes
    for size in np.unique(draws.sizes):
        same = draws.sizes == size
        yield order[starts[same, None] + np.arange(size)], per_series[same]
