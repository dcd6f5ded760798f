"""Training a TimeTeller model."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from genedial import circular, parallel
from genedial.clocks.draws import Draws
from genedial.clocks.estimator import Clock, Training
from genedial.clocks.folds import deal, subject_codes
from genedial.clocks.model import Card
from genedial.clocks.timeteller.bins import bin_times
from genedial.clocks.timeteller.cycle import Cycle
from genedial.clocks.timeteller.model import Floor, Normalise, TimeTellerModel, standardise
from genedial.errors import InputError, listing

_FEW_GENES = 20
_PANEL_SIZE = 10
_FOLDS = 10
_STEADY = 8


@dataclass(kw_only=True)
class TimeTeller(Clock):
    """TimeTeller."""

    model_type = TimeTellerModel

    panel_size: Annotated[int, Field(ge=3, le=1000)] | None = None
    normalise: Normalise = "sample"
    floor: Floor = -5.0
    dimensions: Annotated[int, Field(ge=2, le=10)] = 3
    bins: Annotated[int, Field(ge=3, le=48)] = 12
    projection: Literal["local", "global"] = "local"

    def _fit(self, training: Training) -> TimeTellerModel:
        model = self._model(training)
        folds = deal(subject_codes(training.data), _FOLDS, self.rng)
        task = partial(self._held_out, training)
        theta = np.concatenate(parallel.run(task, folds, jobs=self.jobs, label="Θ threshold"))
        theta = theta[~np.isnan(theta)]
        threshold = float(np.quantile(theta, 0.95, method="higher")) if len(theta) >= 19 else None
        return model.model_copy(update={"theta_threshold": threshold})

    def _held_out(self, training: Training, fold: np.ndarray) -> np.ndarray:
        try:
            model = self._model(training.take(~fold))
        except InputError:
            return np.full(fold.sum(), np.nan)
        test = training.keep(training.data.genes.get_indexer(model.genes)).take(fold)
        return model.estimate(Draws.of(test.data)).columns["theta"]

    def _panel(self, training: Training) -> Training:
        training = training.complete()
        count = len(training.data.genes)
        size = self.panel_size or (count if count <= _FEW_GENES else _PANEL_SIZE)
        if size >= count:
            return training
        from genedial.rhythm import rank_genes

        best = rank_genes(training.data, training.phase).index[:size]
        return training.keep(training.data.genes.get_indexer(best))

    def _model(self, training: Training) -> TimeTellerModel:
        if not len(training.phase):
            raise InputError("none")
        training = self._panel(training)
        points = standardise(Draws.of(training.data), self.normalise)
        usable = ~np.isnan(points).any(axis=1)
        phase = training.phase[usable]
        design = np.column_stack([circular.to_unit(phase, self.period), np.ones(len(phase))])
        cosinor = np.linalg.lstsq(design, training.data.values[usable])[0]
        return TimeTellerModel(
            genes=tuple(training.data.genes),
            period=self.period,
            normalise=self.normalise,
            floor=self.floor,
            cycle=self._cycle(points[usable], phase / self.period),
            peaks=circular.from_unit(cosinor.T, self.period),
        )

    def _cycle(self, points: np.ndarray, share: np.ndarray) -> Cycle:
        label = bin_times(share, most=self.bins, least=self.dimensions + 1)
        masks = [label == index for index in np.unique(label)]
        if len(masks) < 3:
            raise InputError("TimeTeller needs more samples at three or more times.")
        masks.sort(key=lambda mask: circular.mean(share[mask], 1))
        groups = [points[mask] for mask in masks]
        views = groups if self.projection == "local" else [points]
        projections = np.array(
            [np.linalg.svd(view, full_matrices=False).Vh[: self.dimensions].T for view in views]
        )
        projected = [group @ projections for group in groups]
        means = np.array([each.mean(axis=1) for each in projected])
        residuals = [each - mean[:, None] for each, mean in zip(projected, means, strict=True)]
        scatter = np.array([each.mT @ each for each in residuals])
        size = np.array([len(group) for group in groups]).reshape(-1, 1, 1, 1)
        pooled = scatter.sum(axis=0) / (size.sum() - len(size))
        borrowed = np.maximum(_STEADY - size, 0)
        return Cycle(
            knots=np.array([circular.mean(share[mask], 1) for mask in masks]),
            projections=projections,
            means=means,
            covariances=(scatter + borrowed * pooled) / (size + borrowed),
        )
