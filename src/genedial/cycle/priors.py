"""What is believed before any data are seen."""

from typing import Annotated

from pydantic import Field

from genedial.record import Record, Shape

Share = Annotated[float, Field(gt=0, lt=1)]
Positive = Annotated[float, Field(ge=1e-3, le=1e3)]


class Priors(Record):
    """The priors of a cycle. They are saved with it, so new defaults never change an old model.

    Attributes
    ----------
    time_sd
        How far the healthy clocks of a subject or a study stray from the time of day.
    draw_sd
        How far one draw's phase strays from that of its series.
    new_platform_sd
        How far a platform that training did not see moves each gene, in log2.
    new_platform
        The odds of such a platform. This and the next five are against a running clock on a
        platform that training saw.
    flat, incoherent, unrelated
        The odds that every gene stays at its mean; that each is at a phase of its own; and that
        the values owe nothing to the model's levels.
    stopped, stopped_on_new_platform
        The odds of a clock that has stopped at some point of its cycle.
    damped, damped_amplitude
        The chance of a smaller amplitude, as on microarrays, and that amplitude.
    shared_noise
        How much of a series' departure from the curves does not average out over its draws.
    tails
        Student's degrees of freedom. With few, the size of the noise is all but free.
    off_schedule
        The chance that the hour of a draw says nothing, as for night workers and travellers.
    shape_sd
        How far a gene's curve may differ in a new study, as a share of its amplitude, beyond the
        shift and gain that all genes share.
    noise_samples
        How many of a new study's samples the model's own noise is worth.
    cohort_spreads, cohort_gains
        The chances of each spread of an untimed cohort's phases, from even to tight, and of each
        amplitude, from faint to strong. ``cohort.spread`` lists them.
    cohort_shape_sd
        As ``shape_sd``, for a cohort that may be of another tissue.
    weak_cells, split_cells, stray_cells
        The chance that a pool of cells has a weak clock; that it is two groups; and that one of
        its cells is at any phase.
    cohort_strays, cohort_noise_samples, cohort_spread_shape_sd
        The share of a cohort that may lie anywhere; and ``noise_samples`` and ``shape_sd`` while
        its spread is weighed.
    cell_dispersion, cell_dispersion_worth, cell_shared_variance
        A gene's usual squared CV between cells, and the sum of squared counts that it is worth;
        and what genes that vary together add to a cell's variance in the plane of the cycle.
    cell_amplitude, cell_amplitude_sd, pool_level_sd, pool_donor_sd, ambient_sd
        The median and log SD of a pool's amplitude; the least error of its place in that plane;
        how far a donor lies off the circle; and the relative error of the ambient counts.
    """

    time_sd: Positive = 1.5 / 24
    draw_sd: Positive = 1 / 24
    new_platform_sd: Positive = 0.6
    new_platform: Share = 0.05
    flat: Share = 0.3
    incoherent: Share = 0.15
    unrelated: Share = 0.15
    stopped: Share = 0.02
    stopped_on_new_platform: Share = 0.3
    damped: Share = 0.15
    damped_amplitude: Share = 0.45
    shared_noise: Share = 0.25
    tails: Positive = 4.0
    off_schedule: Share = 0.05
    shape_sd: Positive = 0.12
    noise_samples: Positive = 4.0
    cohort_spreads: Annotated[tuple[Share, ...], Shape(5)] = (0.3, 0.05, 0.15, 0.25, 0.25)
    cohort_gains: Annotated[tuple[Share, ...], Shape(6)] = (0.02, 0.04, 0.14, 0.35, 0.35, 0.1)
    cohort_shape_sd: Positive = 0.4
    weak_cells: Share = 0.2
    split_cells: Share = 0.03
    stray_cells: Share = 0.002
    cohort_strays: Share = 0.01
    cohort_noise_samples: Positive = 22.0
    cohort_spread_shape_sd: Positive = 0.3
    cell_dispersion: Positive = 0.15
    cell_dispersion_worth: Positive = 30.0
    cell_shared_variance: Positive = 0.02
    cell_amplitude: Positive = 1.1
    cell_amplitude_sd: Positive = 0.35
    pool_level_sd: Positive = 0.15
    pool_donor_sd: Positive = 0.15
    ambient_sd: Positive = 0.3
