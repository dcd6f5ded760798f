"""``genedial order``"""

from pathlib import Path

from genedial.cli.inputs import DEFAULT_INPUT, Input, commas
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running


def order(
    data: Path,
    /,
    *,
    model: str | None = None,
    covariates: str | None = None,
    orthologues: bool = False,
    keep_suspects: bool = False,
    rhythms: Path | None = None,
    save_model: Path | None = None,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """
    Parameters
    ----------
    data
        An expression file or folder. Any times in its sheet are used.
    model
        A model file, or a built-in one such as mouse or human-tissue. With none, the samples are
        ordered from the data alone, and the origin and direction are unknown.
    covariates
        Columns of the sheet to adjust for, besides study, batch, tissue, genotype and condition:
        A,B,…
    orthologues
        Accept data of another species than the model's.
    keep_suspects
        Place failed and shallow libraries too.
    rhythms
        A file for the table of each gene's rhythm, on phases inferred without it.
    save_model
        A file for a model trained on the inferred phases.
    """
    from genedial.clocks.model_file import model_bytes, model_path
    from genedial.order import analysis

    with running.context():
        result = analysis.order(
            input.load(data),
            model,
            covariates=commas(covariates),
            rhythms=rhythms is not None,
            orthologues=orthologues,
            keep_suspects=keep_suspects,
            rng=running.seed,
            jobs=running.jobs,
        )
        extra: dict = {rhythms: result.rhythms}
        if save_model:
            extra[save_model] = model_bytes(result.to_model(rng=running.seed, jobs=running.jobs))
    inputs = input.files(data, *([model_path(model)] if model else []))
    output.deliver(result, inputs=inputs, seed=running.seed, extra=extra)
