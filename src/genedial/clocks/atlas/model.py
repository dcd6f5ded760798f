"""The atlas model."""

from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from genedial import circular
from genedial.clocks.atlas.knock_outs import KnockOuts
from genedial.clocks.atlas.reading import AtlasReader
from genedial.clocks.atlas.tissues import Tissue, Tissues
from genedial.clocks.dial.model import DialModel
from genedial.clocks.draws import STOPPED, PhaseEstimate
from genedial.clocks.model import Model
from genedial.clocks.stopped import as_stopped
from genedial.cycle.draws import Draws
from genedial.cycle.grid import grid_basis
from genedial.cycle.likelihood import Blocks, alike, lags, of_alike
from genedial.cycle.posterior import Calibration
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.genes import Match, match

BLOOD = "this is blood: use the model human-blood"
_MOST_MISSING = 0.2
_ADAPTED_SHARE = 0.5  # a few samples fit both readings loosely, and their errors differ
_NAMED = 0.25  # the reach from which a tissue is named
_CLEAR = 0.1  # the mean resultant length under which the clock genes give no phase
_FAMILIAR = 0.5  # the weight of the nearest tissue

_TWO_TIMES = (
    "the clock genes (clock_phase) and the tissue's other genes tell different times, as they do "
    "under feeding at the wrong hours or with a broken clock"
)
_UNFAMILIAR = "no tissue of the atlas is close, and the nearest is named"


class AtlasModel(Model):
    """Tissues' levels and rhythms, with a dial model of the clock genes to fall back on.

    Attributes
    ----------
    clock, atlas
        The dial model, and the tissues' tables.
    share
        The tables' share of the posterior for a whole transcriptome. The rest is the dial model's.
    knock_outs
        What a broken clock looks like, where that is known for the species.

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
    knock_outs: KnockOuts | None = None

    @model_validator(mode="after")
    def _check_genes(self) -> Self:
        clock = self.genes[: self.atlas.clock]
        if clock != self.clock.genes or len(self.genes) != len(self.atlas.offset):
            raise ValueError("the atlas and its genes do not match")
        return self

    @property
    def core(self) -> DialModel:
        return self.clock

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
        how: dict = {"available_species": data.species, "species": self.species}
        find: Any = partial(match, available=data.names, orthologues=orthologues, **how)
        kept = np.arange(len(self.clock.genes))
        # A panel's few housekeepers say nothing of its tissue, and are slow to look up.
        others = len(data.genes) - len(kept) + len(find(self.clock.genes).missing)
        if others > self.atlas.priors.least_genes:
            kept = np.union1d(kept, np.flatnonzero(list(map(bool, find(self.genes).columns))))
        parts = {"genes": tuple(self.genes[i] for i in kept), "atlas": self.atlas.keep(kept)}
        return self.model_copy(update=parts)

    def core_for(self, values: np.ndarray) -> DialModel:
        """``core``, turned to the time of these samples' tissue. The SCN's runs hours early."""
        size, cycle = self.atlas.clock, self.healthy.cycle
        if np.isfinite(values[:, size:]).any(axis=0).sum() < self.atlas.priors.enough_genes:
            return self.clock
        own = [1, 1j] @ self.tissue_of(values).curve[:, :size]
        ahead = np.angle(np.vdot(own, [1, 1j] @ cycle.curve[:2])) / (2 * np.pi)
        return self.clock.referring(cycle=cycle.turned(ahead))

    def estimate_cohort(self, draws: Draws, *, clock_prior: bool) -> tuple[PhaseEstimate, str]:
        alone = self.estimate(draws, clock_prior=clock_prior)
        found, outcome = self.core_for(draws.values).estimate_cohort(
            self._clock_draws(draws), clock_prior=clock_prior, alone=alone
        )
        status = np.where(alone.status == BLOOD, BLOOD, found.status)
        found, single = replace(found, status=status), draws.sizes[draws.group] == 1
        return as_stopped(found, alone.status == STOPPED, single, self.period), outcome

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

    def estimate(self, draws: Draws, *, clock_prior: bool = False) -> PhaseEstimate:
        """Each draw's phase and 90% arc, its nearest ``tissue``, and its ``clock_phase``."""
        size, period = len(self.clock.genes), self.period
        measured = np.count_nonzero(~np.isnan(draws.values), axis=1)
        clock_phase, nearest = np.zeros(len(draws)), np.full(len(draws), None)
        named, apart, stopped, unfamiliar = np.zeros((4, len(draws)), bool)

        def posteriors() -> Blocks:
            """A block at a time, so that a large study never has them all in memory."""
            reader = None
            for rows, present in alike(draws):
                values, lag = draws.values[rows], lags(draws.time[rows] / period)
                reach, genes = self._reach(present), np.asarray(present.any(axis=0))
                of_all = of_clock = np.zeros(1)
                if (share := self.share * reach) < 1:
                    logs = of_alike(self.healthy.cycle, values[..., :size], lag, present[:, :size])
                    of_all = of_clock = self.clock.calibration.posterior(logs)
                if reach:
                    if reader is None or (reader.present != genes).any():
                        reader = AtlasReader(self.atlas, self.clock, self.knock_outs, genes)
                    read = reader.read(values, lag)
                    of_all = (1 - share) * of_all + share * self.calibration.posterior(read.logs)
                    of_clock = (1 - share) * of_clock + share * self.calibration.posterior(
                        read.clock_logs
                    )
                if reach >= _NAMED:
                    named[rows], top = measured[rows] > size, read.weights.max(axis=1)[:, None]
                    names = np.array(self.tissues, object)[read.weights.argmax(axis=1), None]
                    nearest[rows] = np.where(named[rows] & (top > 0), names, nearest[rows])
                    apart[rows], stopped[rows] = read.apart[:, None], read.stopped[:, None]
                    unfamiliar[rows] = (top > 0) & (top < _FAMILIAR)
                mean = of_clock @ grid_basis(1).T
                first = np.where(np.hypot(*mean.T) < _CLEAR, np.nan, circular.from_unit(mean, 1))
                clock_phase[rows] = circular.wrap(first[:, None] + lag, 1) * period
                yield rows, of_all

        panel, arcs = self._clock_draws(draws), self.clock
        has_clock = arcs.has_enough(panel.values)
        if self._reach(~np.isnan(draws.values)):
            arcs = arcs.model_copy(update={"calibration": self.calibration})
        found = arcs.estimate(panel, posteriors(), clock_prior=clock_prior, also=named)
        clock_phase[~has_clock] = np.nan
        found.columns.update(tissue=nearest, clock_phase=clock_phase)
        if not named.any():
            return found
        found.status[blood := nearest == "blood"] = BLOOD
        for name in ("lower", "upper", "clock_phase"):
            found.columns[name][blood] = np.nan
        findings = {_TWO_TIMES: apart & has_clock & ~stopped, _UNFAMILIAR: unfamiliar}
        counts = {what: np.sum(mask & named & found.told) for what, mask in findings.items()}
        notes = [f"In {n:,} of {len(draws):,} samples {what}." for what, n in counts.items() if n]
        found = replace(found, notes=tuple(notes))
        return as_stopped(found, stopped & named, draws.sizes[draws.group] == 1, period)

    def _reach(self, present: np.ndarray) -> float:
        """How far to trust the fullest draw's other genes: from 0 for a handful of them, to 1."""
        others, priors = present[:, self.atlas.clock :].sum(axis=1).max(), self.atlas.priors
        return min(max(others - priors.least_genes, 0) / priors.enough_genes, 1)

    def describe_match(self, match: Match) -> str:
        """Only the clock genes, since every platform lacks some of the others."""
        clock = match.first(len(self.clock.genes))
        said = self.clock.describe_match(clock).replace(" genes", " clock genes", 1)
        if self.clock.has_enough(np.where([list(map(bool, clock.columns))], 0, np.nan))[0]:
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
