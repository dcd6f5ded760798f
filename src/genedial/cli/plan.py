"""``genedial plan``"""

from pathlib import Path
from typing import Any

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import Input, gene_list
from genedial.cli.outputs import Output
from genedial.cli.values import span


@command(genedial.plan.plan)
def plan(
    pilot: Path | None = None,
    /,
    *,
    model: str | None = None,
    hours: str | None = None,
    input: Input,
    output: Output,
    **options: Any,
) -> None:
    """
    Parameters
    ----------
    pilot
        A time course of the same tissue, from which noise and amplitudes are taken.
    hours
        The first and last hour at which samples can be taken, as in 2:12, on the time axis of the
        pilot or model. By default, the whole day.
    """
    if hours is not None:
        options["hours"] = span(hours, "hours", "two hours such as 2:12")
    data = input.load(pilot) if pilot else None
    genes = None if pilot else gene_list(input.genes or "")
    result = genedial.plan.plan(data, model=model, genes=genes, **options)
    read = data.files if data else [Path(model)] if model and Path(model).is_file() else []
    output.deliver(result, inputs=input.files(*read))
