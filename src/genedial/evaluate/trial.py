"""Fit a method in each fold, and gather its estimates for the held-out samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from genedial import circular, parallel
from genedial.clocks.draws import PhaseEstimate, statuses
from genedial.clocks.estimator import Clock
from genedial.clocks.matching import panel_of
from genedial.clocks.reading import read_phases
from genedial.data import Dataset
from genedial.evaluate.schedule import WHOLE_SERIES, Schedule
from genedial.evaluate.splits import Split


class Outcome(NamedTuple):
    """One method's estimates under one design, which ``design`` gives in words."""

    design: str
    estimate: PhaseEstimate


@dataclass(frozen=True)
class Trial:
    """What all methods share. A design of None is the one that the method needs.

    Only ``trusted`` samples train. All are tested, but for libraries with ``faults``.
    """

    data: Dataset
    truth: np.ndarray
    trusted: np.ndarray
    faults: np.ndarray
    splits: list[Split]
    designs: tuple[Schedule | None, ...]
    cohort: bool
    clock_prior: bool

    @property
    def tested(self) -> np.ndarray:
        """Which samples some fold holds out. Outcomes have a row for each, in the data's order."""
        return np.logical_or.reduce([split.test for split in self.splits])

    def run(self, clocks: Sequence[Clock], jobs: int) -> list[list[Outcome]]:
        """For each clock, its outcome under each design."""
        tasks, count = list(product(clocks, self.splits)), len(self.splits)
        folds = parallel.run(self._fold, tasks, jobs=jobs, label="Validating")
        by_clock = (folds[start : start + count] for start in range(0, len(folds), count))
        return [[self._joined(parts) for parts in zip(*own, strict=True)] for own in by_clock]

    def wall_clock(self, period: float) -> Outcome:
        """The draw time, plus how far the truth ran ahead of it among the training subjects."""
        time, parts = self.data.time, []
        for split in self.splits:
            ahead = (self.truth - time)[split.train & self.trusted & ~np.isnan(self.truth - time)]
            lead = circular.mean(ahead, period) if len(ahead) else np.nan
            phase = circular.wrap(time[split.test] + lead, period)
            status = statuses(len(phase), {"draw time unknown": np.isnan(phase)})
            parts.append(Outcome("the draw time alone", PhaseEstimate(phase, status)))
        return self._joined(parts)

    def _fold(self, task: tuple[Clock, Split]) -> list[Outcome]:
        clock, split = task
        train = split.train & self.trusted
        model = clock.model_of(self.data.take(train), self.truth[train])
        test = self.data.take(split.test)
        values, _ = panel_of(test, model)
        outcomes = []
        for design in self.designs:
            design = design or Schedule(model.draws_needed or WHOLE_SERIES)
            sample, draws = design.arrange(test, model.period)
            found = read_phases(
                model,
                replace(draws, values=values[sample]),
                faults=self.faults[split.test][sample],
                study=test.samples["study"].to_numpy()[sample] if self.cohort else None,
                clock_prior=self.clock_prior,
                any_spacing=design.gap is not None,
            )
            own = found.take(np.arange(len(test)))
            del own.columns["draws"]  # the design says that
            outcomes.append(Outcome(design.describe(model.period), own))
        return outcomes

    def _joined(self, folds: Sequence[Outcome]) -> Outcome:
        places = np.concatenate([np.flatnonzero(split.test) for split in self.splits])
        estimate = PhaseEstimate.join([fold.estimate for fold in folds]).take(np.argsort(places))
        return Outcome(folds[0].design, estimate)
