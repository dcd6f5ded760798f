"""``genedial rhythms``."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import genedial
from genedial.cli.command import command
from genedial.cli.inputs import Input, commas, gene_list, genes_or_file
from genedial.cli.outputs import Output
from genedial.cli.values import span
from genedial.errors import InputError


@command(genedial.rhythms)
def rhythms(
    data: Path,
    /,
    *,
    period: str | None = None,
    reference: str | None = None,
    moderate: Annotated[bool, Parameter(negative="--no-moderate")] = True,
    sets: Path | None = None,
    prior: Path | None = None,
    enrichment: Path | None = None,
    wide: Path | None = None,
    show: str | None = None,
    heatmap: str | None = None,
    dark: str | None = None,
    input: Input,
    output: Output,
    **options: Any,
) -> None:
    """
    Parameters
    ----------
    data
        An expression file or folder, with a time for each sample.
    period
        In the sheet's unit; by default, one day. `scan`, or a range such as `20:28`, finds the
        period of each gene and series.
    sets
        A GMT file of gene sets. Test which cycle or, in a comparison, which move.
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
    if enrichment and not sets:
        raise InputError("--enrichment is the table of --sets; give that too.")
    rows, night = gene_list(heatmap or ""), _dark(dark)
    factors = len(options.get("compare", ()))
    options["reference"] = commas(reference) if factors > 1 and reference else reference
    options |= {"period": _period(period), "moderate": moderate, "sets": sets, "prior": prior}
    result = genedial.rhythms(input.load(data), **options)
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


def _dark(text: str | None) -> Any:
    if text is None or text.lower() == "none":
        return "auto" if text is None else None
    return span(text, "dark", "two times such as 12:24, or none")


def _period(text: str | None) -> Any:
    if text is None or text.strip().lower() == "scan":
        return text and "scan"
    try:
        return float(text)
    except ValueError:
        return span(text, "period", "a number such as 23.5, a range such as 20:28, or scan")
