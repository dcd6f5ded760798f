"""Training a TimeTeller model, and finding its Θ threshold from held-out subjects."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from genedial import parallel
from genedial.clocks.dial.estimator import healthy_reference
from genedial.clocks.draws import MOST_BUNCHED, POOR_ERROR, errors
from genedial.clocks.estimator import Clock
from genedial.clocks.model import Card
from genedial.clocks.reading import estimate
from genedial.clocks.timeteller.bins import bin_times
from genedial.clocks.timeteller.gaussians import STEADY_PER_DIMENSION, Gaussians
from genedial.clocks.timeteller.model import Floor, Normalise, TimeTellerModel, standardise
from genedial.clocks.training_set import Training
from genedial.cycle.draws import subject_codes
from genedial.errors import InputError, listing
from genedial.stats.holdout import grouped_folds

_FOLDS = 10
_LEAST_HELD_OUT = 19  # fewer samples have no 95th percentile
_LEAST_SERIES = 3
_WIDEST_GAP = 0.3  # of the cycle
_FEW_GENES, _USUAL_SIZE = 20, 10
# A sample that lacks a panel gene is lost, so a gene must be in this share of the samples.
_PRESENT_IF_GIVEN, _PRESENT_IF_CHOSEN = 0.8, 0.95


@dataclass(kw_only=True)
class TimeTeller(Clock):
    """Phase and the clock dysfunction Θ from one sample, by Gaussians in local projections.

    Parameters
    ----------
    panel_size
        How many genes to choose, by rhythmicity and synchronicity. By default the panel is all
        of the data's genes if there are at most 20, and else the best 10.
    normalise
        Standardise each ``sample`` across the panel, or each gene within a ``series``. The
        second carries across platforms, but needs a whole time course of every subject.
    floor
        The least log-likelihood that a projection can give.
    dimensions
        How many dimensions a projection has.
    bins
        The most training times to keep apart. Times off a common grid are gathered into bins.
    projection
        ``local``, one for each training time, or one ``global`` projection of all the samples.

    References
    ----------
    Vlachou et al., TimeTeller, Materials and Methods.

    Examples
    --------
    >>> data = genedial.simulate(subjects=8, genes=19).to_dataset()
    >>> genedial.clocks.TimeTeller().fit(data).score(data) > 0.8
    True
    """

    model_type = TimeTellerModel

    panel_size: Annotated[int, Field(ge=3, le=1000)] | None = None
    normalise: Normalise = "sample"
    floor: Floor = -5.0
    dimensions: Annotated[int, Field(ge=2, le=10)] = 3
    bins: Annotated[int, Field(ge=3, le=48)] = 12
    projection: Literal["local", "global"] = "local"

    def _usable(self, training: Training) -> Training:
        return training

    def _fit(self, training: Training) -> TimeTellerModel:
        model = self._model(training)
        reference = healthy_reference(training, model.genes)
        model = TimeTellerModel(**dict(model), reference=reference)
        units, unit, limits = subject_codes(training.data), "subjects", model.card.limits
        if self.normalise == "sample" and (training.units() != units).any():
            units, unit = training.units(), "samples"
            limits += ("All samples are of one subject, so the Θ threshold may not suit others.",)
        task, folds = partial(self._held_out, training), grouped_folds(units, _FOLDS, self.rng)
        theta, error = np.hstack(parallel.run(task, folds, jobs=self.jobs, label="Θ threshold"))
        if len(theta) < _LEAST_HELD_OUT:
            limits += (f"There is no Θ threshold: too few {unit} could be held out.",)
            return model.model_copy(update={"card": Card(limits=limits)})
        # The conformal rank: a new healthy sample exceeds it one time in 20, or less.
        threshold = float(np.sort(theta)[-((len(theta) + 1) // 20)])
        if threshold == 1:
            limits += (f"Held-out {unit} often have a flat likelihood, so no Θ is unusual.",)
        if error.mean() > POOR_ERROR * self.period:
            limits += (f"The model tells the time of held-out {unit} little better than chance.",)
        held_out = {
            f"Mean error, {unit} held out": f"{error.mean():.2f} h",
            "Median Θ": f"{np.median(theta):.3g}",
            "Θ threshold (95th percentile)": f"{threshold:.3g}",
        }
        card = Card(held_out=held_out, limits=limits)
        return model.model_copy(update={"theta_threshold": threshold, "card": card})

    def _held_out(self, training: Training, fold: np.ndarray) -> np.ndarray:
        """A fold's Θ and errors, in two rows, from a model whose panel was chosen without it."""
        if fold.all():
            return np.empty((2, 0))
        try:
            model = self._model(training.take(~fold))
        except InputError:  # what is left is too little to train on
            return np.empty((2, 0))
        test = training.keep(training.columns(model.genes)).take(fold)
        found = estimate(model, test.draws())
        theta = found.columns["theta"]
        return np.array([theta, errors(found.phase, test.phase, self.period)])[:, ~np.isnan(theta)]

    def _model(self, training: Training) -> TimeTellerModel:
        """A model without a threshold or a reference, whose card lists what limits it."""
        panel = self._panel(training)
        points, usable = self._standardised(panel)
        if lost := (~usable).sum():
            panel = panel.take(usable).noting(
                "Training samples left out, as they lack a panel gene or cannot be standardised: "
                f"{lost:,}."
            )
        label, local = self._bins(panel.phase), self.projection == "local"
        cycle = Gaussians.fit(points, panel.phase / self.period, label, self.dimensions, local)
        if np.bincount(label).min() < STEADY_PER_DIMENSION * self.dimensions:
            panel = panel.noting(
                "Some training times have few samples, and borrow covariance from the others."
            )
        if (gap := np.diff(cycle.knots, append=cycle.knots[0] + 1).max()) > _WIDEST_GAP:
            panel = panel.noting(
                f"Training times are up to {gap * self.period:.1f} h apart, and phases in such a "
                "gap are unreliable."
            )
        return TimeTellerModel.model_construct(
            genes=tuple(panel.data.genes),
            period=self.period,
            normalise=self.normalise,
            floor=self.floor,
            cycle=cycle,
            peaks=panel.waves(panel.data.values).peak,
            card=Card(limits=panel.limits),
        )

    def _panel(self, training: Training) -> Training:
        values, genes = training.data.values, training.data.genes
        size = self.panel_size or (_FEW_GENES if len(genes) <= _FEW_GENES else _USUAL_SIZE)
        least = _PRESENT_IF_CHOSEN if size < len(genes) else _PRESENT_IF_GIVEN
        usable = np.fmax.reduce(values) > np.fmin.reduce(values)
        usable &= 1 - np.isnan(values).mean(axis=0) >= least
        if (count := min(size, usable.sum())) <= self.dimensions:
            raise InputError(
                f"TimeTeller in {self.dimensions} dimensions needs {self.dimensions + 1} or more "
                f"panel genes that vary and are seldom missing, and has {count}."
            )
        if usable.all():
            return training.most_rhythmic(size)
        panel = training.keep(np.flatnonzero(usable)).most_rhythmic(size)
        note = f"Genes left out as constant or often missing: {listing(genes[~usable])}."
        return panel if size < len(genes) else panel.noting(note)

    def _standardised(self, panel: Training) -> tuple[np.ndarray, np.ndarray]:
        """The samples that can be standardised, and a mask of which those are."""
        draws = panel.draws()
        points = standardise(draws, self.normalise)
        usable = ~np.isnan(points).any(axis=1)
        if self.normalise == "series":
            whole = draws.sizes[draws.group] >= _LEAST_SERIES
            whole &= draws.bunching(self.period) <= MOST_BUNCHED
            if not whole.any():
                raise InputError(
                    f"normalise=series needs series of {_LEAST_SERIES} or more draws spread round "
                    "the cycle, and there is none. The sheet's subject or series column names them."
                )
            usable &= whole
        return points[usable], usable

    def _bins(self, phase: np.ndarray) -> np.ndarray:
        least = max(self.dimensions, 3)
        label = bin_times(phase / self.period, most=self.bins, least=least)
        if len(np.unique(label)) < 3:
            raise InputError(
                f"TimeTeller needs {least} or more samples with the whole panel at or near each of "
                f"3 or more times, and these {len(phase):,} do not give that."
            )
        return label
