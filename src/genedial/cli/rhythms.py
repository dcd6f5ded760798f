"""``genedial rhythms``."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from genedial.cli.inputs import DEFAULT_INPUT, Input, commas, gene_list, genes_or_file
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.errors import InputError

if TYPE_CHECKING:
    from genedial.plot.rhythms.marks import Dark
    from genedial.rhythm.analysis import Period


def rhythms(
    data: Path,
    /,
    *,
    method: Literal["cosinor", "jtk", "population"] = "cosinor",
    period: str | None = None,
    time_unit: str = "hours",
    harmonics: int = 1,
    covariates: str | None = None,
    by: str | None = None,
    compare: str | None = None,
    reference: str | None = None,
    moderate: Annotated[bool, Parameter(negative="--no-moderate")] = True,
    fdr: float = 0.05,
    sets: Path | None = None,
    prior: Path | None = None,
    keep_suspects: bool = False,
    enrichment: Path | None = None,
    wide: Path | None = None,
    show: str | None = None,
    heatmap: str | None = None,
    dark: str | None = None,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """Find the genes that cycle, and those that differ between conditions.

    Parameters
    ----------
    data
        An expression file or folder, with a time for each sample.
    method
        `cosinor` fits waves by least squares, `population` tests them across subjects with
        Hotelling's test, and `jtk` tests ranks.
    period
        In the sheet's unit; by default, one day. `scan`, or a range such as `20:28`, finds the
        period of each gene and series.
    time_unit
        What the sheet's times are in, such as hours, minutes or days. Nothing is converted.
    harmonics
        How many harmonics a wave has.
    covariates
        Columns of the sheet to adjust for: A,B,…
    by
        A column of the sheet, such as tissue. Each of its groups gets its own answer.
    compare
        A column of the sheet: test whether each group's rhythm differs from its reference's. A,B
        tests two factors and their interaction.
    reference
        The group to compare with; by default its own control, by name, or else the first.
    moderate
        Shrink each gene's variance towards that of genes at a like level.
    fdr
        The false discovery rate at which genes are counted and classed.
    sets
        A GMT file of gene sets. Test which cycle or, in a comparison, which move.
    prior
        The table of `rhythms` for another study of this tissue. Genes that cycle there with a
        like peak need less evidence.
    keep_suspects
        Keep the samples that the quality screen names.
    enrichment
        A file for the table of `--sets`.
    wide
        A file for the table of genes × groups, which also says which groups share a rhythm.
    show
        The genes whose curves the report draws: A,B,… By default, the strongest.
    heatmap
        The genes of the heat map (A,B,… or a file that lists them), or a class such as lost.
    dark
        When the lights go off and on, as in 12:24, or none. By default 12:24 for ZT or CT.
    """
    from genedial import rhythm

    if enrichment and not sets:
        raise InputError("--enrichment is the table of --sets; give that too.")
    rows, night = gene_list(heatmap or ""), _dark(dark)
    dataset = input.load(data)
    with running.context():
        result = rhythm.rhythms(
            dataset,
            method=method,
            period=_period(period),
            time_unit=time_unit,
            harmonics=harmonics,
            covariates=commas(covariates),
            by=by,
            compare=commas(compare),
            reference=commas(reference) if "," in (compare or "") and reference else reference,
            sets=sets,
            prior=prior,
            keep_suspects=keep_suspects,
            moderate=moderate,
            fdr=fdr,
            rng=running.seed,
            jobs=running.jobs,
        )
    extra = {enrichment: result.enrichment, wide: result.wide() if wide else None}
    files = [file for file in (sets, prior, genes_or_file(heatmap)) if isinstance(file, Path)]
    output.deliver(
        result,
        inputs=[*input.files(data), *files],
        extra={path: table for path, table in extra.items() if table is not None},
        genes=commas(show),
        heatmap=rows,
        dark=night,
    )


def _dark(text: str | None) -> "Dark":
    if text is None or text.lower() == "none":
        return "auto" if text is None else None
    try:
        start, end = map(float, re.split("[:–-]", text))
    except ValueError:
        raise InputError(f"--dark takes two times such as 12:24, or none; not {text!r}.") from None
    return start, end


def _period(text: str | None) -> "Period":
    if text is None:
        return None
    if text.strip().lower() == "scan":
        return "scan"
    try:
        # No comma: 23,5 could be a decimal or a range.
        numbers = [float(part) for part in re.split(r":|(?<=\d)\s*[-–]", text, maxsplit=1)]
    except ValueError:
        raise InputError(
            f"--period takes a number such as 23.5, a range such as 20:28, or scan; not {text!r}."
        ) from None
    return numbers[0] if len(numbers) == 1 else (numbers[0], numbers[1])
