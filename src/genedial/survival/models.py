"""The table of Cox models: each variable alone and all together, in each group of patients."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from genedial.errors import listing
from genedial.survival.classes import Classes
from genedial.survival.cohort import Patients
from genedial.survival.cox import fit_cox
from genedial.survival.curves import Z_95

COLUMNS = (
    *("group", "model", "term", "hazard_ratio", "lower", "upper", "p_value", "n", "events"),
    *("contrast", "hazard_ratio_per_sd", "lower_per_sd", "upper_per_sd"),
    *("ph_p_value", "ph_global_p_value", "concordance", "patients_needed", "status"),
)
FEWEST_EVENTS = 5
PER_UNIT = "per unit"
SEARCHED = "cut-off was searched for"
POWER = 0.8


class Variable(NamedTuple):
    """A number per patient, NaN if missing. With ``levels``, it is a place among them."""

    name: str
    values: np.ndarray
    levels: Sequence[str] | None = None

    def columns(self, rows: np.ndarray) -> list[tuple[str, np.ndarray]]:
        """Its contrasts and their columns of a design. The first level present is the reference."""
        values = self.values[rows]
        if self.levels is None:
            return [(PER_UNIT, values)]
        base, *others = np.unique(values).astype(int).tolist() or [0]
        contrasts = [(f"{self.levels[at]} vs {self.levels[base]}", values == at) for at in others]
        return contrasts or [("", np.zeros(len(values)))]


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
        varying = [variable for variable in covariates if variable.name != group.column]
        for model, variables in _models(score, varying, classes):
            rows = _fitted_rows(cohort, variables, group.rows)
            table += [{"group": group.name, "model": model, **row} for row in rows]
    if classes and classes.corrected_p_value is not None:
        _mark_searched(table, classes)
    return table


def _models(
    score: Variable, covariates: Sequence[Variable], classes: Classes | None
) -> Iterator[tuple[str, list[Variable]]]:
    """Each model's name and variables."""
    for variable in (score, *covariates):
        yield "univariate", [variable]
    if covariates:
        yield "multivariate", [score, *covariates]
    if classes:
        classed = Variable("class", classes.codes, classes.names)
        yield "univariate classes", [classed]
        if covariates:
            yield "multivariate classes", [classed, *covariates]


def _fitted_rows(cohort: Patients, variables: Sequence[Variable], rows: np.ndarray) -> list[dict]:
    """A row of the table for each coefficient, fitted to those of ``rows`` that lack nothing."""
    rows = rows & ~np.isnan([variable.values for variable in variables]).any(axis=0)
    columns = [(at, *column) for at, v in enumerate(variables) for column in v.columns(rows)]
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
        beta, error = fit.beta[at], fit.error[at]
        row |= _ratios(beta, error, "")
        if row["contrast"] == PER_UNIT:
            sd = design[at].std(ddof=1)
            row |= _ratios(beta * sd, error * sd, "_per_sd")
        row |= {
            "p_value": math.erfc(abs(beta / error) / math.sqrt(2)),
            "ph_p_value": fit.ph_p_value[at],
            "ph_global_p_value": fit.ph_global_p_value,
            "concordance": fit.concordance,
            "patients_needed": _patients_needed(counts["n"], beta / error),
            "status": "ok",
            "thin": counts["events"] < 10 * len(columns),
        }
    return table


def _ratios(beta: float, error: float, suffix: str) -> dict[str, float]:
    with np.errstate(over="ignore"):  # a score with a tiny range has a vast ratio per unit
        ratios = np.exp(beta + Z_95 * error * np.array([0, -1, 1]))
    return dict(zip([f"{name}{suffix}" for name in COLUMNS[3:6]], ratios, strict=True))


def _patients_needed(patients: int, z: float) -> float:
    """The size of a like cohort that would find the observed effect 80% of the time."""
    needed = Z_95 + NormalDist().inv_cdf(POWER)
    return math.ceil(patients * (needed / z) ** 2) if abs(z) > 1e-6 else np.nan


def power(patients: np.ndarray, needed: float) -> np.ndarray:
    """The chance of p < 0.05 at each cohort size, given a row's ``patients_needed``.

    Information grows in step with the number of events (Schoenfeld 1983, Biometrics 39:499).
    """
    normal = NormalDist()
    z = (Z_95 + normal.inv_cdf(POWER)) * np.sqrt(np.asarray(patients) / needed)
    return np.array([normal.cdf(at - Z_95) + normal.cdf(-at - Z_95) for at in z])


def _mark_searched(table: list[dict], classes: Classes) -> None:
    """Replace the p-values that a search has made too small: by the corrected one, or by none."""
    searched = [row for row in table if row["model"].endswith("classes") and row["term"] == "class"]
    for place, row in enumerate(searched):
        if row["status"] == "ok":
            corrected = classes.corrected_p_value if place == 0 else np.nan
            row |= {"p_value": corrected, "patients_needed": np.nan, "status": SEARCHED}


def caveats(table: list[dict]) -> list[str]:
    """Sentences on the fits that failed, and on those not to lean on."""

    def named(rows: list[dict]) -> str:
        places = (f"{row['term']} ({row['model']}, {row['group']})" for row in rows)
        return listing(dict.fromkeys(places), 4)

    failures = {
        "too few events": "Too few events to fit {}.",
        "complete separation": "Complete separation: no finite hazard ratio exists for {}.",
        "constant or collinear": "Constant, or a copy of other terms, so not estimated: {}.",
    }
    notes = [
        sentence.format(named(rows))
        for status, sentence in failures.items()
        if (rows := [row for row in table if row["status"] == status])
    ]
    if thin := [row for row in table if row.get("thin")]:
        notes.append(f"Under 10 events per coefficient, so unsteady: {named(thin)}.")
    if drifting := [row for row in table if row.get("ph_p_value", 1) < 0.05]:
        notes.append(
            f"Hazards may not be proportional (p < 0.05) for {named(drifting)}. Such a hazard "
            "ratio is an average over follow-up."
        )
    return notes
