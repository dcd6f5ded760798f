"""``genedial plan``."""

import re
from pathlib import Path

from genedial.cli.inputs import DEFAULT_INPUT, Input, commas, gene_list
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.errors import InputError


def plan(
    pilot: Path | None = None,
    /,
    *,
    samples_total: str,
    model: str | None = None,
    tissue: str | None = None,
    hours: str | None = None,
    shift: float = 0,
    amplitude_ratio: float = 1,
    amplitude: float = 0.5,
    covariates: str | None = None,
    keep_suspects: bool = False,
    fdr: float = 0.05,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """Choose how many samples to take, and when.

    Parameters
    ----------
    pilot
        A time course of the same tissue, from which noise and amplitudes are taken.
    samples_total
        The sizes of study to weigh, each over all groups: N,N,…
    model
        Without a pilot: mouse (the default), human-tissue or arabidopsis.
    tissue
        Without a pilot: a tissue of the model, such as liver.
    hours
        The first and last hour at which samples can be taken, as in 2:12, on the time axis of the
        pilot or model. By default, the whole day.
    shift
        Plan for two groups, the second of which peaks this many hours later.
    amplitude_ratio
        Plan for two groups, the second with rhythms this many times as large; 0 if they are lost.
    amplitude
        The amplitude (half the range, in log2) for which power is stated.
    covariates
        Columns of the pilot's sheet to adjust for: A,B,…
    keep_suspects
        Keep the pilot's samples that the quality screen names.
    fdr
        The false discovery rate at which genes will be counted.
    """
    from genedial.plan import analysis

    if not all(map(str.isdecimal, totals := commas(samples_total))):
        raise InputError(f"--samples-total takes numbers such as 24,48, not {samples_total!r}.")
    data = input.load(pilot) if pilot else None
    with running.context():
        result = analysis.plan(
            data,
            samples_total=[int(total) for total in totals],
            model=model,
            tissue=tissue,
            genes=None if pilot else gene_list(input.genes or ""),
            hours=None if hours is None else _hours(hours),
            shift=shift,
            amplitude_ratio=amplitude_ratio,
            amplitude=amplitude,
            covariates=commas(covariates),
            keep_suspects=keep_suspects,
            fdr=fdr,
        )
    read = data.files if data else [Path(model)] if model and Path(model).is_file() else []
    output.deliver(result, inputs=input.files(*read))


def _hours(text: str) -> tuple[float, float]:
    try:
        first, last = map(float, re.split("[:–-]", text))
    except ValueError:
        raise InputError(f"--hours takes two hours such as 2:12, not {text!r}.") from None
    return first, last
