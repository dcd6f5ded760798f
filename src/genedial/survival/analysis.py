"""Set a score against survival."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from genedial.data.cells import MARKS
from genedial.data.columns import meeting
from genedial.errors import InputError, listing
from genedial.parallel import Rng
from genedial.result import Result
from genedial.survival import fields, models
from genedial.survival.classes import classify, log_rank_tests
from genedial.survival.cohort import Patients, Repeats
from genedial.survival.curves import kaplan_meier
from genedial.survival.response import associate
from genedial.survival.result import Survival


def analyse(
    table: pd.DataFrame | Result,
    *,
    duration: str,
    event: str,
    score: str = "score",
    clinical: pd.DataFrame | None = None,
    on: str | None = None,
    where: Mapping[str, object] | None = None,
    covariates: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    by: str | Sequence[str] = (),
    cutoff: float | str | Sequence[float | str] | None = None,
    at: float | Sequence[float | str] = (),
    event_value: object = None,
    response: str | None = None,
    response_value: object = None,
    patient: str | None = None,
    repeats: Repeats = "refuse",
    keep_undetermined: bool = False,
    decimal: Literal["point", "comma"] | None = None,
    permutations: int = 1999,
    rng: Rng = 0,
    jobs: int = -1,
) -> Survival:
    """Set a score against survival, with Cox models, Kaplan–Meier curves and log-rank tests.

    This is a research tool, not a diagnostic.

    Parameters
    ----------
    table
        A row per sample, named in a ``sample`` column or the index. Cells may be text. The
        result of ``check`` serves as it is.
    duration
        The column of follow-up time, in any unit.
    event
        The column that says whether follow-up ended in the event: 0/1, true/false or words.
    score
        The column of scores.
    clinical
        A table with further columns, joined by sample.
    on
        The column that joins the tables, if it is not ``sample``.
    where
        Keep only the rows with these values, as in ``{"sample_type": "Primary Tumor"}``.
    covariates
        Columns to adjust for.
    categorical
        Covariates whose numbers are categories, such as a grade.
    by
        Columns whose subgroups each get their own fits.
    cutoff
        One or two cut-offs between the good, poor and worst classes: a number, ``median`` or,
        as the last, ``search``. With none, the curves are split at the median.
    at
        Times at which to state survival, in the unit of ``duration``.
    event_value
        The values of the event column that mean the event, where that is not plain.
    response
        A yes-or-no column of response to treatment.
    response_value
        The values of that column that mean a response, where that is not plain.
    patient
        The column that names patients; by default ``patient`` or ``subject``.
    repeats
        Whether a patient with several rows is refused, or counts with the first or the mean score.
    keep_undetermined
        Also use the ``score`` of samples whose ``call`` is ``undetermined``.
    decimal
        The decimal mark of numbers that are text, if they do not show it.
    permutations
        How many shuffles correct the p-value of a searched cut-off.
    rng, jobs
        The seed of those shuffles, and how many threads run them.

    Returns
    -------
    Survival
        A row per Cox coefficient, with the curves and the log-rank tests.

    Examples
    --------
    >>> patients = genedial.simulate(subjects=60, draws=1, knockdown=[0, 1], hazard_ratio=3).samples
    >>> result = genedial.survival(patients, score="knockdown", duration="duration", event="event")
    >>> bool(result.summary()["lower"] < 3 < result.summary()["upper"])
    True

    References
    ----------
    Vlachou et al., TimeTeller: its analysis of survival in breast cancer.
    """
    if decimal not in MARKS:
        raise InputError(f"`decimal=` must be point or comma, not {decimal!r}.")
    table = table.table if isinstance(table, Result) else table
    cohort = Patients(table, clinical, on, MARKS[decimal])
    for name, allowed in (where or {}).items():
        cohort.keep(meeting(cohort.column(name.removesuffix("!")).to_frame(), {name: allowed}))
    if not keep_undetermined and score.casefold() == "score":
        cohort.leave_out_undetermined()
    cohort.measure(score, duration, event, _several(event_value))
    cohort.count_once(patient, repeats)
    if len(instant := cohort.names[cohort.time == 0]):
        cohort.notes.append(f"Kept {len(instant):,} whose {duration} is zero: {listing(instant)}.")

    taken = [score, duration, event]
    adjusters = _covariates(cohort, _several(covariates), _several(categorical), taken)
    groups = _groups(cohort, _several(by))
    classes = classify(cohort, _several(cutoff), permutations=permutations, rng=rng, jobs=jobs)
    own = fields.Variable(str(cohort.column(score, own_first=True).name), cohort.score)
    fits = models.fit_all(cohort, groups, own, adjusters, classes if _several(cutoff) else None)
    if classes.corrected_p_value is not None:
        cohort.notes.append(
            "The cut-off was searched for, so the classes' hazard ratios and curves overstate "
            "their difference. Only the corrected p-value allows for that."
        )
    tests = [test for g in groups for test in log_rank_tests(cohort, classes, g.name, g.rows)]
    members = {name: classes.codes == code for code, name in enumerate(classes.names)}
    each = {"sample": cohort.names, "score": cohort.score, "duration": cohort.time}
    each |= {"event": cohort.event, "class": np.array(classes.names, object)[classes.codes]}
    return Survival(
        score=own.name,
        duration=duration,
        table=pd.DataFrame({k: [row.get(k, np.nan) for row in fits] for k in models.COLUMNS}),
        patients=pd.DataFrame(each),
        classes=classes,
        curves={k: kaplan_meier(cohort.time[m], cohort.event[m]) for k, m in members.items()},
        log_rank=pd.DataFrame(tests),
        at=_times(_several(at)),
        response=associate(cohort, response, _several(response_value), classes)
        if response
        else None,
        left_out=cohort.left_out,
        notes=(*cohort.notes, *models.caveats(fits)),
    )


def _several(given: Any) -> list:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _times(given: list) -> tuple[float, ...]:
    times = [pd.to_numeric(time, errors="coerce") for time in given]
    if not all(0 <= time < np.inf for time in times):
        raise InputError(f"`at=` takes times that are not negative, not {listing(given)}.")
    return tuple(dict.fromkeys(map(float, times)))


def _covariates(
    cohort: Patients, names: list[str], categorical: list[str], taken: list[str]
) -> list[fields.Variable]:
    variables = {}
    factors = [cohort.column(name).name for name in categorical]
    for column in map(cohort.column, [*names, *categorical]):
        name = str(column.name)
        if name.casefold() in map(str.casefold, taken):
            raise InputError(f"{name} is the score or the outcome, so it cannot be a covariate.")
        if column.name not in factors and fields.is_numeric(column):
            variables[name] = fields.Variable(name, fields.numbers(column, cohort.mark))
        else:
            variables[name] = fields.factor(column)
    for variable in variables.values():
        if np.isnan(variable.values).all():
            raise InputError(f"{variable.name} is blank for every patient.")
        cohort.note_missing(variable.name, variable.values, "left out of the models with it")
    return list(variables.values())


def _groups(cohort: Patients, by: list[str]) -> list[models.Subgroup]:
    """Everyone, then each subgroup, which is named by its value where that is clear."""
    groups = [models.Subgroup("all", np.ones(len(cohort.names), bool))]
    for column in map(cohort.column, by):
        name, codes, levels = fields.factor(column)
        cohort.note_missing(name, codes, "in none of its subgroups")
        prefix = f"{name}=" if len(by) > 1 or "all" in levels else ""
        groups += [
            models.Subgroup(prefix + level, codes == code, name)
            for code, level in enumerate(levels)
        ]
    if len(groups) > 2:
        cohort.notes.append("The subgroups' p-values are not corrected for their number.")
    return groups
