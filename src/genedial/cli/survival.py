"""``genedial survival``."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import commas, conditions
from genedial.cli.outputs import Output
from genedial.cli.values import Commas
from genedial.io import read_table


@command(genedial.survival.analyse)
def survival(
    table: Path,
    /,
    *,
    clinical: Path | None = None,
    where: list[str] | None = None,
    cutoff: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    event_value: Commas = None,
    response_value: Commas = None,
    curves: Path | None = None,
    output: Output,
    **options: Any,
) -> None:
    """
    Parameters
    ----------
    table
        A row per sample, such as the table of `genedial check`.
    where
        Keep only rows with COLUMN=A[,B] or COLUMN!=A[,B]. Repeatable.
    curves
        A file for the Kaplan–Meier curves, as a table.
    """
    result = genedial.survival.analyse(
        read_table(table),
        clinical=None if clinical is None else read_table(clinical),
        where=conditions(where or []),
        cutoff=commas(cutoff),
        event_value=commas(event_value),
        response_value=commas(response_value),
        **options,
    )
    inputs = [table] if clinical is None else [table, clinical]
    output.deliver(result, inputs=inputs, seed=options["rng"], extra={curves: result.curve_frame()})
