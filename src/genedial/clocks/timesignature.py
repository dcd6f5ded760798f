"""TimeSignature: the group elastic net on genes centred within each series."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from genedial import circular
from genedial.clocks.draws import MOST_BUNCHED
from genedial.clocks.elastic_net import Alpha, ElasticNetClock
from genedial.clocks.linear import LinearModel, gene_by_gene
from genedial.clocks.model import Card, Frequency, with_frequency
from genedial.clocks.screening import require_rhythm, round_the_day
from genedial.clocks.training_set import Training
from genedial.cycle.draws import Draws
from genedial.errors import InputError
from genedial.stats.holdout import selection_frequency

_PAPER_RESAMPLES = 12
_LEAST_SUBJECTS = 4


class TimeSignatureModel(LinearModel):
    """A fitted TimeSignature.

    Attributes
    ----------
    alpha, penalty
        α and λ of the fit, whether given or tuned.
    """

    method = "timesignature"

    alpha: Alpha
    penalty: Annotated[float, Field(gt=0)]
    frequency: Frequency

    @property
    def draws_needed(self) -> int:
        return 2

    def _deviations(self, draws: Draws) -> np.ndarray:
        return _centred(draws, self.period)

    def to_frame(self) -> pd.DataFrame:
        """``gene weight peak cos sin``, and ``frequency`` if the subjects were resampled."""
        return with_frequency(super().to_frame(), self.frequency)


@dataclass(kw_only=True)
class TimeSignature(ElasticNetClock):
    """Tell the time from two or more draws of one subject, spread round the day.

    Parameters
    ----------
    alpha, penalty
        α and λ of the paper's Eq. 3. By default both are tuned over ten folds of whole subjects.
    max_genes
        Take the best fit that has at most this many genes.
    resamples
        Choose genes again in this many random halves of the subjects, and record how often each
        is chosen. α stays as fitted; λ is tuned each time unless it is given.
    core
        Refit on the genes that at least this share of the resamples chose; the paper's core is
        0.5. There are 12 resamples unless ``resamples`` is given.

    References
    ----------
    Braun et al. (2018), Universal method for robust detection of circadian state from gene
    expression, PNAS.

    Examples
    --------
    >>> data = genedial.simulate(subjects=8, genes=19).to_dataset()
    >>> genedial.clocks.TimeSignature(alpha=0.5, penalty=0.1).fit(data).score(data) > 0.8
    True
    """

    model_type = TimeSignatureModel

    resamples: Annotated[int, Field(ge=0, le=10_000)] = 0
    core: Annotated[float, Field(gt=0, le=1)] | None = None

    def _usable(self, training: Training) -> Training:
        return round_the_day(training)

    def _fit(self, training: Training) -> TimeSignatureModel:
        draws = training.draws()
        x, limits = _predictors(draws, self.period)
        genes, phase, subjects = training.data.genes, training.phase, training.units()
        require_rhythm(waves := training.waves(x, means=len(draws.sizes)))
        fit = self._regress(x, phase, subjects)
        count = self.resamples or (_PAPER_RESAMPLES if self.core else 0)
        if count and subjects.max() + 1 < _LEAST_SUBJECTS:
            raise InputError(
                f"Resampling needs {_LEAST_SUBJECTS} or more subjects, and there are "
                f"{subjects.max() + 1}."
            )
        task = partial(replace(self, alpha=fit.alpha)._chosen_by_half, x, phase, subjects)
        frequency = selection_frequency(task, subjects, genes, count, rng=self.rng, jobs=self.jobs)
        if self.core:
            core = np.flatnonzero([frequency.get(gene, 0) >= self.core for gene in genes])
            if len(core) < 2:
                raise InputError(
                    f"Fewer than two genes were chosen in {self.core:.0%} of the resamples; "
                    "lower core."
                )
            genes, waves = genes[core], waves.take(core)
            fit = self._regress(x[:, core], phase, subjects)
        return TimeSignatureModel.of(
            genes[fit.chosen],
            waves.take(fit.chosen),
            fit.coefficients[fit.chosen],
            intercept=fit.intercept,
            alpha=fit.alpha,
            penalty=fit.penalty,
            frequency=frequency,
            card=Card(limits=limits),
        )

    def _chosen_by_half(
        self, x: np.ndarray, phase: np.ndarray, subjects: np.ndarray, half: np.ndarray, seed: int
    ) -> np.ndarray:
        fit = replace(self, rng=seed)._search(x.T.compress(half, 1).T, phase[half], subjects[half])
        return fit.chosen if fit else np.empty(0, int)


def _centred(draws: Draws, period: float) -> np.ndarray:
    """Eq. 1, but NaN for a gene whose own draws are too few or too bunched to give its mean."""
    centred = draws.centred()
    missing = np.isnan(draws.values)
    if len(gappy := np.flatnonzero(missing.any(axis=0))):
        present = ~missing[:, gappy]
        unit = circular.to_unit(np.nan_to_num(draws.time), period)
        count = draws.sums(present.astype(int))[draws.group]
        length = np.hypot(*(draws.sums(present * axis[:, None]) for axis in unit.T))[draws.group]
        allowed = np.maximum(draws.bunching(period), MOST_BUNCHED)[:, None] + 1e-9
        sound = (count >= 2) & (length <= allowed * count)
        centred[:, gappy] = np.where(sound, centred[:, gappy], np.nan)
    return centred


def _predictors(draws: Draws, period: float) -> tuple[np.ndarray, tuple[str, ...]]:
    """The centred genes with gaps as flat, and a sentence on any too sparse to learn from."""
    x = gene_by_gene(partial(_centred, period=period), draws)
    missing = np.isnan(x)
    sparse = missing.sum(axis=0) * 2 > len(x)
    np.copyto(x, 0, where=missing | sparse)
    note = f"Genes left out for missing most training values: {sparse.sum():,}."
    return x, (note,) if sparse.any() else ()
