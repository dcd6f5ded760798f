"""The samples of known phase that a method learns from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from genedial import __version__, circular
from genedial.cycle.draws import Draws, subject_codes
from genedial.data import Dataset
from genedial.errors import InputError
from genedial.quality import Quality, screen
from genedial.stats.harmonic import Waves, fit_waves
from genedial.stats.holdout import held_out_units

LEAST_SAMPLES = 8
_LEAST_TIMES = 3
_MUTANT = re.compile(r"KO(?![A-Z])|(?i:(?<![a-z])ko(?![a-z])|knock|mutant|-/-)")
_MOST_BUNCHED = 0.7  # the mean resultant length of times spread evenly over 11 hours


@dataclass(frozen=True)
class Training:
    """What a method learns from: samples of known phase, with one column per gene.

    ``limits`` are sentences for the model's card on what was left out to make it.
    """

    data: Dataset
    phase: np.ndarray
    period: float
    limits: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: Dataset, phase: np.ndarray, period: float) -> Self:
        """The samples whose phase is known, if there are enough of them round the cycle."""
        known = ~np.isnan(phase)
        if known.sum() < LEAST_SAMPLES:
            raise InputError(
                f"Training needs {LEAST_SAMPLES} or more samples of known time, and there are "
                f"{known.sum()}. Give a sheet (`samples=`), and name its column of times with "
                "`genedial.read(data, time_column=)`."
            )
        phase = circular.wrap(phase, period)
        distinct = len(np.unique(phase[known].round(6)))
        if distinct < _LEAST_TIMES or circular.resultant(phase[known], period) > _MOST_BUNCHED:
            raise InputError(
                f"The training times do not go round the {period:g} h cycle: it needs "
                f"{_LEAST_TIMES} or more different times, spread over half of it at least."
            )
        training = cls(data.merged(), phase, period)
        return training if known.all() else training.take(known)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, data=self.data.take(rows), phase=self.phase[rows])

    def keep(self, columns: np.ndarray) -> Self:
        """Only these columns."""
        return replace(self, data=self.data.keep(columns))

    def noting(self, limit: str) -> Self:
        return replace(self, limits=(*self.limits, limit))

    def draws(self) -> Draws:
        """The samples pooled by series. Their phases space them, so draw times are not needed."""
        return Draws.pooled(self.data.values, self.phase, self.data.series_codes())

    def waves(self, values: np.ndarray, *, means: int = 1) -> Waves:
        return fit_waves(values, self.phase, self.period, means=means)

    def most_rhythmic(self, size: int) -> Self:
        """At most so many genes."""
        if len(self.data.genes) <= size:
            return self
        from genedial.rhythm import rank_genes

        best = rank_genes(self.data, self.phase, period=self.period).index[:size]
        return self.keep(self.columns(best))

    def columns(self, genes: Iterable[str]) -> np.ndarray:
        """Where these genes are. ``Index.get_indexer`` would not be safe between threads."""
        place = {gene: column for column, gene in enumerate(self.data.genes.tolist())}
        return np.array([place[gene] for gene in genes], int)

    def units(self) -> np.ndarray:
        """What to hold out, as an integer per sample."""
        return held_out_units(subject_codes(self.data), self.data.values, self.phase)

    def card(self, **more: Any) -> dict[str, Any]:
        """What a model's card says of its training."""
        return {
            "made_with": f"genedial {__version__}",
            "studies": tuple(map(str, self.data.samples["study"].unique())),
            "subjects": int(subject_codes(self.data).max() + 1),
            "samples": len(self.phase),
            **more,
        }


def known_phases(data: Dataset, target: str | ArrayLike | None) -> np.ndarray:
    """The phases to learn or be judged against: given, or a column of the sheet. NaN is unknown."""
    if target is None or isinstance(target, str):
        return data.hours(target) if target else data.time
    phase = np.asarray(target, float)
    if phase.shape != (len(data),):
        raise InputError(f"There are {len(data)} samples but {phase.size} phases.")
    return phase


def timed_by(data: Dataset, phase: np.ndarray) -> Dataset:
    """The samples, with their phases standing in for times if the sheet has none."""
    if np.isnan(data.time).all():
        return replace(data, samples=data.samples.assign(time=phase))
    return data


def screened(data: Dataset, phase: np.ndarray, period: float, keep_suspects: bool) -> Quality:
    """The samples' quality, by their times or else their phases."""
    if period == circular.DAY:
        data.require_hours()
    return screen(timed_by(data, phase), period=period, keep_suspects=keep_suspects)


def trusted_phases(
    data: Dataset, target: str | ArrayLike | None, period: float, keep_suspects: bool
) -> tuple[np.ndarray, tuple[str, ...]]:
    """``known_phases``, with NaN for the samples that the screen names; and all notes so far."""
    phase = known_phases(data, target)
    quality = screened(data, phase, period, keep_suspects)
    notes = (*quality.notes, *_on_mutants(data), *data.notes)
    return np.where(quality.weights > 0, phase, np.nan), notes


def _on_mutants(data: Dataset) -> list[str]:
    columns = filter(data.sheet_has, ("condition", "genotype"))
    labels = [str(label) for column in columns for label in data.column(column).unique()]
    note = "trained the model too. `genedial.read(data, where=)` leaves out a broken clock."
    return [f"{label} {note}" for label in filter(_MUTANT.search, labels)][:3]


def reference_of(data: Dataset, target: str | ArrayLike | None) -> str | None:
    """What phase 0 means, where the target's name or the spelling of the times shows it."""
    if isinstance(target, str) and target.casefold() != "time":
        return target
    return "ZT" if data.zeitgeber else "clock" if data.on_clock else None
