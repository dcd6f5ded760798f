"""``genedial survival``."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from genedial.cli.inputs import commas, conditions
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.io import read_table


def survival(
    table: Path,
    /,
    *,
    duration: str,
    event: str,
    score: str = "score",
    clinical: Path | None = None,
    on: str | None = None,
    where: list[str] | None = None,
    covariates: str | None = None,
    categorical: str | None = None,
    by: str | None = None,
    cutoff: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    at: str | None = None,
    event_value: str | None = None,
    response: str | None = None,
    response_value: str | None = None,
    patient: str | None = None,
    repeats: Literal["refuse", "first", "mean"] = "refuse",
    keep_undetermined: bool = False,
    decimal: Literal["point", "comma"] | None = None,
    permutations: int = 1999,
    curves: Path | None = None,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """Set a score against survival. This is a research tool, not a diagnostic.

    Parameters
    ----------
    table
        A row per sample, such as the table of `genedial check`.
    duration
        The column of follow-up time, in any unit.
    event
        The column that says whether follow-up ended in the event: 0/1, true/false or words.
    score
        The column of scores.
    clinical
        A table with further columns, joined by sample.
    on
        The column that joins the tables, if it is not `sample`.
    where
        Keep only rows with COLUMN=A[,B] or COLUMN!=A[,B]. Repeatable.
    covariates
        Columns to adjust for: A,B,…
    categorical
        Covariates whose numbers are categories, such as a grade.
    by
        Columns whose subgroups each get their own fits.
    cutoff
        A[,B]: the cut-offs between the good, poor and worst classes. Each is a number or
        `median`; the last may be `search`, which gets a corrected p-value.
    at
        Times at which to state survival: A,B,…
    event_value
        The values of the event column that mean the event, where that is not plain.
    response
        A yes-or-no column of response to treatment.
    response_value
        The values of that column that mean a response, where that is not plain.
    patient
        The column that names patients; by default `patient` or `subject`.
    repeats
        What to do with a patient who has several rows: stop, or use the first or the mean score.
    keep_undetermined
        Also use the scores of clocks that `check` could not judge.
    decimal
        The decimal mark, if the numbers do not show it.
    permutations
        How many shuffles correct the p-value of a searched cut-off.
    curves
        A file for the Kaplan–Meier curves, as a table.
    """
    from genedial.survival import analyse

    with running.context():
        result = analyse(
            read_table(table),
            duration=duration,
            event=event,
            score=score,
            clinical=None if clinical is None else read_table(clinical),
            on=on,
            where=conditions(where or []),
            covariates=commas(covariates),
            categorical=commas(categorical),
            by=commas(by),
            cutoff=commas(cutoff),
            at=commas(at),
            event_value=commas(event_value),
            response=response,
            response_value=commas(response_value),
            patient=patient,
            repeats=repeats,
            keep_undetermined=keep_undetermined,
            decimal=decimal,
            permutations=permutations,
            rng=running.seed,
            jobs=running.jobs,
        )
    inputs = [table] if clinical is None else [table, clinical]
    output.deliver(result, inputs=inputs, seed=running.seed, extra={curves: result.curve_frame()})
