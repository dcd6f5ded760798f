"""Place samples from the data alone, on a ring among the clock genes or among all genes."""

import numpy as np

from genedial import circular
from genedial.clocks.draws import PhaseEstimate, statuses
from genedial.cycle.cohort.fit import hour_priors
from genedial.cycle.cohort.refit import adjusted
from genedial.cycle.grid import GRID, tempered
from genedial.cycle.priors import Priors
from genedial.data import Dataset
from genedial.errors import InputError
from genedial.genes import match
from genedial.genes.clock import ANIMAL_CLOCK
from genedial.order.own_genes import filled
from genedial.order.placement import NO_ORIGIN, ODD, SHEET, Placement, common_shift
from genedial.order.ring import components, ring_p_value, roundest
from genedial.parallel import Rng

LEAST_SAMPLES = 16
_SIGNIFICANT = 0.02  # strict, since with no model nothing else can catch an invented day
_LEAST_GENES, _MOST_GENES = 5, 1500


def by_ring(data: Dataset, odd: np.ndarray, covariates: np.ndarray, rng: Rng) -> Placement:
    """The first ring that passes its test. Known times, if they can, fix origin and direction."""
    data, covariates = data.take(~odd) if odd.any() else data, covariates[~odd]
    if len(data) < LEAST_SAMPLES:
        raise InputError(
            f"Ordering from the data alone needs {LEAST_SAMPLES} samples, not {len(data)}."
        )
    everything, usable = filled(data.values)
    clock = match(ANIMAL_CLOCK, data.names, available_species=data.species).columns
    clock_genes = np.array([c for columns in clock for c in columns if usable[c]], int)
    variable, p_value = _most_variable(everything, np.flatnonzero(usable)), 1.0
    for genes, count, share, among in (  # how many components, and its share of the test's level
        (clock_genes, 3, 0.7, f"{len(clock_genes)} core clock genes"),
        (variable, 4, 0.3, f"the {len(variable):,} most variable genes"),
    ):
        if len(genes) < _LEAST_GENES:
            continue
        values = adjusted(everything[:, genes], covariates)
        values = values - (values - values.mean(axis=0)).mean(axis=1, keepdims=True)
        points = roundest(scores := components(values, count))
        if (p_value := min(p_value, ring_p_value(scores, points, rng) / share)) <= _SIGNIFICANT:
            outcome = f"lies on a ring among {among}, and was ordered from the data alone"
            break
    else:
        raise InputError(
            f"The samples lie on no ring (p = {p_value:.2g}), so they cannot be ordered from the "
            "data alone: they have no strong cycle, or cover too little of it."
        )
    known = data.time / circular.DAY
    points, anchored = _turned(points, known)

    def log_likelihood(without: np.ndarray) -> np.ndarray:
        kept = values[:, ~without[genes]]
        found = roundest(components(kept, min(count, kept.shape[1])), start=points)
        radius = np.hypot(*found.T)
        return found @ circular.to_unit(GRID, 1.0).T * radius.mean() / (radius.var() + 1e-3)

    hours = hour_priors(Priors(), known if anchored else np.full(len(data), np.nan))
    prior = np.nan_to_num(hours, nan=1 / len(GRID))
    blank = np.full(len(odd), np.nan)
    notes = ["A ring need not be the day: the cell cycle makes one, and so can half a day."]
    if not anchored and not np.isnan(known).all():
        notes.append(NO_ORIGIN)
    return Placement(
        p_value=p_value,
        alone=PhaseEstimate(
            blank, statuses(len(odd), {ODD: odd}), {"lower": blank, "upper": blank}
        ),
        genes_used=len(genes) * ~odd,
        used=~odd,
        prior=prior,
        posterior=tempered(log_likelihood(np.zeros(len(data.genes), bool)) + np.log(prior)),
        panel=[[column] for column in genes] if genes is clock_genes else [],
        log_likelihood=log_likelihood,
        covariates=covariates,
        scatter=Priors().time_sd,
        time_reference=SHEET if anchored else None,
        outcome=outcome,
        notes=notes,
    )


def _most_variable(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if len(columns) > 2 * _MOST_GENES:  # the faintest genes vary most, and by noise
        level = values.mean(axis=0)[columns]
        columns = columns[level >= np.median(level)]
    return columns[np.argsort(-values[:, columns].var(axis=0), kind="stable")[:_MOST_GENES]]


def _turned(points: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, bool]:
    """Turned and reflected onto the known times, if those show one direction clearly."""
    ways = [points @ [1, 1j], points @ [1, -1j]]
    fits = [common_shift(np.angle(way) / (2 * np.pi), known) for way in ways]
    best = int(fits[1][1] > fits[0][1])
    anchored = fits[best][1] - fits[1 - best][1] > 0.2
    if anchored:
        turned = ways[best] * np.exp(2j * np.pi * fits[best][0])
    else:  # by the samples' own skew, so that neither the file's order nor rounding decides
        turned = ways[0] * np.exp(-1j * np.angle((ways[0] * np.abs(ways[0])).sum()))
        turned = turned.conj() if (turned.imag**3).sum() < 0 else turned
    return np.column_stack([turned.real, turned.imag]), anchored
