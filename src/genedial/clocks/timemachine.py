"""TimeMachine: the group elastic net on a panel that is z-scored within each sample."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from genedial import circular
from genedial.clocks.elastic_net import Alpha, ElasticNetClock
from genedial.clocks.linear import ZScoredModel, z_scores
from genedial.clocks.screening import require_rhythm
from genedial.clocks.training_set import Training


class TimeMachineModel(ZScoredModel):
    """A fitted TimeMachine. A gene of weight 0 still takes part in the z-scores."""

    method = "timemachine"

    alpha: Alpha
    penalty: Annotated[float, Field(gt=0)]


@dataclass(kw_only=True)
class TimeMachine(ElasticNetClock):
    """Tell the time from one sample, by the levels of a panel of genes relative to each other.

    Parameters
    ----------
    panel_size
        How many of the most rhythmic genes make the panel.
    alpha, penalty
        α and λ of the elastic net. By default both are tuned over ten folds of whole subjects.
    max_genes
        Take the best fit that gives a weight to at most this many of the panel's genes.

    References
    ----------
    Huang and Braun (2024).

    Examples
    --------
    >>> data = genedial.simulate(subjects=8, genes=19).to_dataset()
    >>> genedial.clocks.TimeMachine(alpha=0.5, penalty=0.1).fit(data).score(data) > 0.8
    True
    """

    model_type = TimeMachineModel

    panel_size: Annotated[int, Field(ge=3)] = 40

    def _fit(self, training: Training) -> TimeMachineModel:
        # Among many genes, those picked for the panel would look rhythmic even in noise.
        require_rhythm(training.waves(z_scores(training.data.values)))
        training = training.most_rhythmic(self.panel_size)
        z, phase = z_scores(training.data.values), training.phase
        fit = self._regress(z, phase, training.units())
        return TimeMachineModel.of(
            training.data.genes,
            training.waves(z),
            fit.coefficients,
            intercept=circular.to_unit(phase, self.period).mean(axis=0),
            alpha=fit.alpha,
            penalty=fit.penalty,
        )
