"""Place samples with a model as the prior, on the engine of ``predict``'s cohorts."""

from dataclasses import replace
from functools import partial

import numpy as np

from genedial.clocks.atlas import AtlasModel
from genedial.clocks.dial.cohort import checked
from genedial.clocks.dial.model import DialModel
from genedial.clocks.draws import OK, STOPPED
from genedial.clocks.matching import panel_of
from genedial.clocks.model import Model
from genedial.clocks.model_file import load_model
from genedial.clocks.reading import estimate
from genedial.cycle.cohort import TOO_FEW, fit_cohort, mean_phase
from genedial.cycle.cohort.fit import SIGNIFICANT
from genedial.cycle.cohort.phases import are_vague, span
from genedial.cycle.draws import Draws
from genedial.data import Dataset
from genedial.errors import InputError
from genedial.order.batches import fit_batches
from genedial.order.hidden import other_factors
from genedial.order.placement import NO_ORIGIN, ODD, SHEET, Placement, common_shift
from genedial.parallel import Rng

ASIDE = "its group shows no whole cycle: read alone"
_UNNAMED = "The phases allow for something like a batch, which the sheet does not name."
_SETTLE = (
    "Rhythms and a model need a cohort that goes round the day. A `time` in the sheet for a few "
    "dozen samples, from all hours, could show that this one does."
)
_SURE = 0.9


class NoFitError(InputError):
    """The model sees no cycle in these samples."""


def by_model(
    data: Dataset,
    odd: np.ndarray,
    model: Model,
    covariates: np.ndarray,
    names: list[str],
    orthologues: bool,
    rng: Rng,
) -> Placement:
    """Fit the cohort without its known times, and then with them, on their own time reference."""
    core = model.core
    if not isinstance(core, DialModel):
        raise InputError(f"Ordering needs a dial model or an atlas, and this is {model.method}.")
    if isinstance(model, AtlasModel):
        model = model.narrowed(data, orthologues=orthologues)
    values, match = data.panel(core.genes, species=core.species, orthologues=orthologues)
    try:
        everything, notes = panel_of(data, model, orthologues=orthologues)
    except InputError as error:
        if np.isnan(values).all() and not match.obstacle:
            raise NoFitError(str(error)) from None
        raise
    core = model.core_for(everything) if isinstance(model, AtlasModel) else core
    cycle, period = core.reference.cycle, model.period
    known = data.time / period + core.reference.lead
    timed = not np.isnan(known).all()
    draws = Draws.alone(everything, data.time)
    alone = estimate(model, draws)
    # Such as blood, to an atlas of solid tissues. A flat reading has an arc, and is no refusal.
    refused = np.isnan(alone.columns["lower"])
    if refused.all():
        raise NoFitError(f"The model reads no sample: {alone.status[0]}. {match.describe()}")
    values = np.where((refused | odd)[:, None], np.nan, values)

    ends = alone.columns["lower"], alone.columns["upper"]
    vague, stopped = are_vague(*ends, period), alone.status == STOPPED
    batches = fit_batches(cycle, values, known, data.samples[names], rng)
    running = np.where(stopped[:, None], np.nan, batches.values)
    together = partial(
        fit_cohort, cycle, running, vague=vague, goes_round=batches.go_round, rng=rng
    )
    fit, shift, turn, said = together(covariates=covariates), 0.0, 0.0, batches.notes
    if fit and (factors := other_factors(data.values, covariates, running, cycle.curve)).size:
        # Part of the cycle may go with them, so they count only where they bring it to light.
        other = together(covariates=(more := np.column_stack([covariates, factors])))
        if other and (other.coverage == "round" or other.p_value <= SIGNIFICANT < fit.p_value):
            fit, covariates, said = other, more, [*said, _UNNAMED]
    if fit and not timed:
        fit, turn = checked(fit, alone, period, vague=vague)
    elif fit:
        shift, _ = common_shift(mean_phase(fit.posterior), known[fit.used])
        first, fit = fit, together(known=known - shift, covariates=covariates)
        # Times from round the day vouch for a weak clock's order only if it follows them.
        if fit and not shift and fit.spread.weak and fit.coverage == "round" != first.coverage:
            fit = fit.doubted(vague)
    if not fit or (batches.notes and fit.coverage == "bunched"):
        fit = fit_cohort(cycle, values, rng=rng)
        fit = fit and replace(fit, coverage="bunched")
    if fit is None:
        raise NoFitError(f"The model does not fit: {TOO_FEW}. {match.describe()}")
    if stopped.any() and (everyone := fit_cohort(cycle, values, covariates=covariates, rng=rng)):
        # Samples that were kept for looking like a clock would pass the test, though of noise.
        fit = replace(fit, p_value=max(fit.p_value, everyone.p_value))
    if fit.p_value > SIGNIFICANT and fit.coverage != "round":
        raise NoFitError(
            f"There is no sign of a cycle: the model's genes do not vary together as a clock's do "
            f"(p = {fit.p_value:.2g}). `predict` reads each sample alone."
        )

    if fit.coverage == "bunched":
        shift = turn = 0.0
        timed &= not (data.on_clock and model.time_reference == "ZT")
        alone = estimate(model, draws, clock_prior=True) if timed else alone
    else:
        status = np.where(batches.aside & (alone.status == OK), ASIDE, alone.status)
        status = np.where(odd & (alone.status == OK), ODD, status)
        phase = np.where(batches.stopped, np.nan, alone.phase)
        alone = replace(alone, phase=phase, status=np.where(batches.stopped, STOPPED, status))
    if (hours := abs(shift) * period) >= 0.5:
        side = "behind" if shift > 0 else "ahead of"
        said.append(
            f"By the model the cohort is {hours:.1f} h {side} its known times, and was turned "
            "onto them."
        )
    elif timed and not shift and fit.coverage != "bunched":
        said.append(NO_ORIGIN)
    if fit.coverage == "unknown" or (fit.coverage == "bunched" and fit.spread.weak):
        said.append(_SETTLE)
    if count := np.count_nonzero(alone.status == STOPPED):
        said.append(f"{count:,} samples show no running clock, and are no part of the cohort.")
    if timed:
        said.append(
            f"The known times of {np.isfinite(known).sum():,} samples count toward their phases, "
            "which shrinks their offsets; `predict` does not use them."
        )
    bunched = replace(fit, coverage="bunched")
    of_all, of_core = (np.isfinite(x).sum(axis=1) for x in (everything, values))
    return Placement(
        coverage=fit.coverage,
        p_value=fit.p_value,
        alone=alone,
        genes_used=np.where(odd | (fit.coverage == "bunched"), of_all, of_core),
        used=fit.used,
        prior=fit.prior,
        posterior=fit.posterior,
        covariates=covariates[fit.used],
        panel=[list(columns) for columns in match.columns if columns],
        log_likelihood=lambda without: fit.refitted(
            np.array([not without[list(columns)].any() for columns in match.columns])
        )[1],
        alike=batches.alike,
        scatter=(core if shift else core.for_cohort(cycle)).calibration.scatter,
        margin=0.0 if timed else np.where(batches.aside | odd, bunched.margin, fit.margin),
        shift=shift + turn,
        time_reference=SHEET if shift else model.time_reference,
        outcome=fit.outcome(span(alone.phase, *ends, period), period),
        notes=[*said, *alone.notes, *notes],
    )


def require_no_bunch(data: Dataset, covariates: np.ndarray, rng: Rng) -> None:
    """Refuse a ring if a built-in model's clock genes show that it is only part of the day.

    From the data alone, half a day can bend into a ring. The model's curves tell the two apart.
    """
    for name in ("mouse", "arabidopsis"):  # the mouse's curves serve for any mammal
        core = load_model(name).core
        assert isinstance(core, DialModel)
        values, _ = data.panel(core.genes, species=core.species, orthologues=True)
        if fit := fit_cohort(core.reference.cycle, values, covariates=covariates, rng=rng):
            if fit.p_value <= SIGNIFICANT and fit.spread.all_round < _SURE:
                raise InputError(
                    "The samples' clock genes may show only part of the day, which an order from "
                    "the data alone would stretch to a whole one."
                )
            return
