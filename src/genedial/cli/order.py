"""``genedial order``"""

from pathlib import Path
from typing import Any

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import Input
from genedial.cli.outputs import Output
from genedial.clocks.model_file import model_bytes, model_path


@command(genedial.order.order)
def order(
    data: Path,
    /,
    *,
    model: str | None = None,
    rhythms: Path | None = None,
    save_model: Path | None = None,
    input: Input,
    output: Output,
    **options: Any,
) -> None:
    """
    Parameters
    ----------
    data
        An expression file or folder. Any times in its sheet are used.
    rhythms
        A file for the table of each gene's rhythm, on phases inferred without it.
    save_model
        A file for a model trained on the inferred phases.
    """
    result = genedial.order.order(input.load(data), model, rhythms=bool(rhythms), **options)
    extra: dict = {rhythms: result.rhythms}
    if save_model:
        extra[save_model] = model_bytes(result.to_model(rng=options["rng"], jobs=options["jobs"]))
    inputs = input.files(data, *([model_path(model)] if model else []))
    output.deliver(result, inputs=inputs, seed=options["rng"], extra=extra)
