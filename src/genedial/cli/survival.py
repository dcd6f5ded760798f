"""``genedial survival``."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from genedial.cli.inputs import assignment, commas
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.io import read_table

if TYPE_CHECKING:
    from genedial.report.page import Page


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
    cutoff: str | None = None,
    at: str | None = None,
    event_value: str | None = None,
    response: str | None = None,
    response_value: str | None = None,
    patient: str | None = None,
    repeats: Literal["refuse", "first", "mean"] = "refuse",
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
        Keep only rows with COLUMN=A[,B]. Repeatable.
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
    permutations
        How many shuffles correct the p-value of a searched cut-off.
    curves
        A file for the Kaplan–Meier curves, as a table.
    """
    from genedial.survival import analyse

    conditions = (assignment(condition, "--where") for condition in where or [])
    with running.context():
        result = analyse(
            read_table(table),
            duration=duration,
            event=event,
            score=score,
            clinical=None if clinical is None else read_table(clinical),
            on=on,
            where={column: commas(values) for column, values in conditions},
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
            permutations=permutations,
            rng=running.seed,
            jobs=running.jobs,
        )

    def page() -> "Page":
        from genedial.report.survival import page

        return page(result)

    output.send(
        result.to_frame(),
        summary=result.summary(),
        page=page,
        notes=[*result.notes, *result.describe()],
        inputs=filter(None, [table, clinical]),
        seed=running.seed,
        extra={curves: result.curve_frame()},
    )
