"""The table of Cox models: each variable alone and all together, in each group of patients."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from genedial.errors import listing
from genedial.survival.classes import Classes
from genedial.survival.cohort import Patients
from genedial.survival.cox import fit_cox
from genedial.survival.curves import Z_95
from genedial.survival.fields import Variable

COLUMNS = (
    *("group", "model", "term", "hazard_ratio", "lower", "upper", "p_value", "n", "events"),
    *("contrast", "hazard_ratio_per_sd", "lower_per_sd", "upper_per_sd"),
    *("ph_p_value", "ph_global_p_value", "concordance", "patients_needed", "status"),
)
FEWEST_EVENTS = 5
PER_UNIT = "per unit"
SEARCHED = "cut-off was searched for"
POWER = 0.8
_Z_NEEDED = Z_95 + ndtri(POWER)


class Subgroup(NamedTuple):
    """A mask of patients who are fitted together, and the column that picked them."""

    name: str
    rows: np.ndarray
    column: str | None = None


def fit_all(
    cohort: Patients,
    groups: Sequence[Subgroup],
    score: Variable,
    covariates: Sequence[Variable],
    classes: Classes | None,
) -> list[dict]:
    """The rows of the table."""
    table = []
    for group in groups:
        others = [variable for variable in covariates if variable.name != group.column]
        models = [("univariate", [variable]) for variable in (score, *others)]
        models += [("multivariate", [score, *others])] * bool(others)
        if classes:
            classed = Variable("class", classes.codes, classes.names)
            models += [("univariate classes", [classed])]
            models += [("multivariate classes", [classed, *others])] * bool(others)
        for model, variables in models:
            rows = _fitted_rows(cohort, variables, group.rows)
            table += [{"group": group.name, "model": model, **row} for row in rows]
    if classes and classes.corrected_p_value is not None:
        # The search has made these p-values too small, and only the first has a corrected one.
        searched = [r for r in table if r["model"].endswith("classes") and r["term"] == "class"]
        for place, row in enumerate(searched):
            if row["status"] == "ok":
                corrected = classes.corrected_p_value if place == 0 else np.nan
                row |= {"p_value": corrected, "patients_needed": np.nan, "status": SEARCHED}
    return table


def _contrasts(variable: Variable, rows: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Its columns of a design, by name. The first level present is the reference."""
    values, levels = variable.values[rows], variable.levels
    if not levels:
        return [(PER_UNIT, values)]
    base, *others = np.unique(values).astype(int).tolist() or [0]
    contrasts = [(f"{levels[at]} vs {levels[base]}", values == at) for at in others]
    return contrasts or [("", np.zeros(len(values)))]


def _fitted_rows(cohort: Patients, variables: Sequence[Variable], rows: np.ndarray) -> list[dict]:
    """A row of the table for each coefficient, fitted to those of ``rows`` that lack nothing."""
    rows = rows & ~np.isnan([variable.values for variable in variables]).any(axis=0)
    columns = [(at, *column) for at, v in enumerate(variables) for column in _contrasts(v, rows)]
    counts = {"n": int(rows.sum()), "events": int(cohort.event[rows].sum())}
    table = [{"term": variables[at].name, "contrast": name, **counts} for at, name, _ in columns]
    if counts["events"] < max(FEWEST_EVENTS, 2 * len(columns)):
        return [row | {"status": "too few events"} for row in table]
    terms, _, design = zip(*columns, strict=True)
    fit = fit_cox(cohort.time[rows], cohort.event[rows], np.array(design, float).T, terms=terms)
    for at, row in enumerate(table):
        if fit.redundant[at] or fit.infinite[at]:
            row["status"] = "complete separation" if fit.infinite[at] else "constant or collinear"
            continue
        beta, error, z = fit.beta[at], fit.error[at], abs(fit.beta[at] / fit.error[at])
        row |= _ratios(beta, error, "")
        if row["contrast"] == PER_UNIT:
            sd = design[at].std(ddof=1)
            row |= _ratios(beta * sd, error * sd, "_per_sd")
        row |= {
            "p_value": 2 * ndtr(-z),
            "ph_p_value": fit.ph_p_value[at],
            "ph_global_p_value": fit.ph_global_p_value,
            "concordance": fit.concordance,
            "patients_needed": math.ceil(counts["n"] * (_Z_NEEDED / z) ** 2)
            if z > 1e-6
            else np.nan,
            "status": "ok",
            "thin": counts["events"] < 10 * len(columns),
            "drifting": fit.ph_p_value[at] < 0.05,
        }
    return table


def _ratios(beta: float, error: float, suffix: str) -> dict[str, float]:
    with np.errstate(over="ignore"):  # a score with a tiny range has a vast ratio per unit
        ratios = np.exp(beta + Z_95 * error * np.array([0, -1, 1]))
    return dict(zip([f"{name}{suffix}" for name in COLUMNS[3:6]], ratios, strict=True))


def power(patients: np.ndarray, needed: float) -> np.ndarray:
    """The chance of p < 0.05 at each cohort size, given a row's ``patients_needed``.

    Information grows in step with the number of events (Schoenfeld 1983, Biometrics 39:499).
    """
    z = _Z_NEEDED * np.sqrt(np.asarray(patients) / needed)
    return ndtr(z - Z_95) + ndtr(-z - Z_95)


def caveats(table: list[dict]) -> list[str]:
    """Sentences on the fits that failed, and on those not to lean on."""
    findings = {
        "too few events": "Too few events to fit {}.",
        "complete separation": "Complete separation: no finite hazard ratio exists for {}.",
        "constant or collinear": "Constant, or a copy of other terms, so not estimated: {}.",
        "thin": "Under 10 events per coefficient, so unsteady: {}.",
        "drifting": "Hazards may not be proportional (p < 0.05) for {}. Such a hazard ratio is an "
        "average over follow-up.",
    }
    notes = []
    for finding, sentence in findings.items():
        if rows := [row for row in table if row["status"] == finding or row.get(finding)]:
            places = (f"{row['term']} ({row['model']}, {row['group']})" for row in rows)
            notes.append(sentence.format(listing(dict.fromkeys(places), 4)))
    return notes
