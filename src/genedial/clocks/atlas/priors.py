"""What an atlas believes before it sees a sample."""

from typing import Annotated

from pydantic import Field

from genedial.cycle.priors import Positive, Share
from genedial.record import Record, Shape

Count = Annotated[int, Field(ge=1, le=100_000)]
PerAmplitude = Annotated[tuple[Positive, ...], Field(min_length=1, max_length=50), Shape("a")]


class AtlasPriors(Record):
    """They are saved with the atlas, so new defaults never change an old model.

    Attributes
    ----------
    least_genes, enough_genes
        Besides the clock genes: how many say nothing of the tissue, and how many more say all.
    ridge, ridge_per_gene, usual_scale
        The ridge on the blend of profiles, for a sample whose residuals have the usual scale.
    bend_ridge
        The same on the shift, slope, square and sigmoid of a platform's response.
    undetected, huber
        The share of a sample's genes at its platform's floor, and where residuals are clipped.
    from_others
        The share of a sample's curves that is the mean of all tissues'.
    stretch, no_levels
        The range over which curves stretch with the levels, and the stretch under which genes are
        taken to have been centred one by one.
    amplitudes, amplitude_prior, tails, shared_noise
        The amplitudes that are tried, and their chances; the other two are as in ``Priors``.
    flat, incoherent, stopped, apart, clock_alone
        Odds against a tissue whose genes all run in step. In the last two the other genes keep a
        time of their own, as when food sets it, or do not cycle as the atlas's do.
    drowned, most_mimicry
        The ratio of the clock's amplitude to the residuals' scale under which offsets pass for a
        stopped clock, and the most that this multiplies its odds.
    other_genes, weak, local_ridge
        How many other genes are summed; the amplitude under which a curve is more likely a study's
        quirk; and the ridge on the blend among those genes.
    design_effect, design_effect_of_changes, least_error
        Genes stray together, so their sum has this many times the variance, and at least this SD.
    """

    least_genes: Count = 10
    enough_genes: Count = 200
    ridge: Positive = 10.0
    ridge_per_gene: Positive = 0.01
    usual_scale: Positive = 0.7
    bend_ridge: tuple[Positive, Positive, Positive, Positive] = (1e-3, 10.0, 30.0, 3.0)
    undetected: Share = 0.05
    huber: Positive = 1.5
    from_others: Share = 0.1
    stretch: tuple[Positive, Positive] = (0.6, 1.6)
    no_levels: Share = 0.4
    amplitudes: PerAmplitude = (0.3, 0.5, 0.7, 1.0, 1.4, 2.0)
    amplitude_prior: PerAmplitude = (0.05, 0.15, 0.25, 0.3, 0.18, 0.07)
    tails: Positive = 4.0
    shared_noise: Share = 0.25
    flat: Share = 0.3
    incoherent: Share = 0.1
    stopped: Share = 0.02
    apart: Share = 0.05
    clock_alone: Share = 0.05
    drowned: Positive = 1.45
    most_mimicry: Positive = 60.0
    other_genes: Count = 600
    weak: Positive = 0.15
    local_ridge: Positive = 20.0
    design_effect: Positive = 1.0
    design_effect_of_changes: Positive = 8.0
    least_error: Positive = 0.2
