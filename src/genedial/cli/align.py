"""``genedial align``."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from cyclopts import Group, Parameter

import genedial
from genedial.align.options import AlignOptions, Ends
from genedial.cli.inputs import DEFAULT_INPUT, Input, commas, gene_list
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.data.cells import numbers
from genedial.data.columns import find_column, spelling
from genedial.errors import InputError
from genedial.io import read_table

_MAIN = Group("What most alignments need", sort_key=0)
_RARE = Group("Choosing genes, and shaping the warp", sort_key=3)


@Parameter(name="*", group=_RARE)
@dataclass(frozen=True, kw_only=True)
class Shaping(AlignOptions):
    ends: Annotated[Ends, Parameter(group=_MAIN)] = "closed"
    by: Annotated[str | None, Parameter(group=_MAIN)] = None
    time_unit: Annotated[str, Parameter(group=_MAIN, show_default=False)] = ""


@Parameter(name="*", group=Group("Further analyses of two series", sort_key=4))
@dataclass(frozen=True, kw_only=True)
class Analyses:
    per_gene: Annotated[Path | None, Parameter(group=_MAIN)] = None
    """A table of the genes that run early or late against the common map."""
    map: Annotated[Path | None, Parameter(group=_MAIN)] = None
    """A table for the map from time in a to time in b, with its 95% band."""
    tests: bool = False
    """Test the score against permuted genes and shuffled times, and the warp against a plain
    shift and stretch."""
    stability: bool = False
    """Measure how far apart the paths of random halves of the genes lie."""
    ward: Path | None = None
    """A table that sets the warp's matches beside those of Ward clustering."""
    cycle: float | None = None
    """The period of b, with which `--ward` recognises matches a cycle away."""
    probabilities: Path | None = None
    """A table for the probability of each match, from a hidden Markov model."""
    superpositions: Path | None = None
    """A table that tests groups of genes for a warp of their own."""
    groups: Path | None = None
    """A table with columns `gene` and `group`, for `--superpositions` and the figure."""
    show: str | None = None
    """Genes to draw in the figure: A,B,… or a file that lists them."""


@Parameter(name="*", group=Group("Three or more series", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Collection:
    multiple: bool = False
    """Align every series with their consensus. Naming three or more series does so too."""
    consensus: Path | None = None
    """A table for the consensus series."""
    query: str | None = None
    """Rank the other series by how close they are to this one."""


@Parameter(name="*", group=Group("Delay search", sort_key=6))
@dataclass(frozen=True, kw_only=True)
class Search:
    delays: bool = False
    """In one series, find the genes that follow another gene's course with a delay."""
    leaders: str | None = None
    """The genes that may lead: A,B,… or a file that lists them. By default, all."""
    max_delay: float | None = None
    """The longest delay; by default a quarter of the series."""
    top: int | None = None
    """How many of the best pairs to list; by default 1,000."""


_OPTIONS, _ANALYSES, _COLLECTION, _SEARCH = Shaping(), Analyses(), Collection(), Search()


def align(
    data: Annotated[list[Path], Parameter(group=_MAIN)],
    /,
    *,
    series: Annotated[str | None, Parameter(group=_MAIN)] = None,
    weights: Annotated[Path | None, Parameter(group=_RARE)] = None,
    options: Shaping = _OPTIONS,
    analyses: Analyses = _ANALYSES,
    collection: Collection = _COLLECTION,
    search: Search = _SEARCH,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """Line up two or more time courses.

    Example: genedial align counts.tsv --samples sheet.csv --series WT,KO --ends cyclic
    --per-gene genes.tsv --report align.html

    Parameters
    ----------
    data
        One input that holds the series, or one input for each.
    series
        The series to align: A,B,… `A@0:60` is the part of A from time 0 to 60.
    weights
        A table with columns `gene` and `weight`. Other genes have weight 1.
    """
    files = {
        name: getattr(analyses, name)
        for name in ("per_gene", "ward", "probabilities", "superpositions")
    }
    named = [*filter(None, [*files.values(), analyses.map])]
    if len(set(named)) < len(named):
        raise InputError("Two tables are to go to one file; name a file for each.")
    given: dict[str, Any] = {
        name: value for name, value in asdict(search).items() if value is not None
    }
    if search.leaders:
        given["leaders"] = gene_list(search.leaders)
    given |= asdict(options) | {name: bool(file) for name, file in files.items()}
    with running.context():
        result: Any = genedial.align.align(
            *map(input.load, data),
            series=commas(series),
            weights=_weights(weights) if weights else None,
            tests=analyses.tests,
            stability=analyses.stability,
            groups=_groups(analyses.groups) if analyses.groups else None,
            cycle=analyses.cycle,
            multiple=collection.multiple or bool(collection.consensus),
            query=collection.query,
            rng=running.seed,
            jobs=running.jobs,
            **given,
        )
    tables = {file: result.analyses[name].table for name, file in files.items() if file}
    if not hasattr(result, "map") and (analyses.map or analyses.show or analyses.groups):
        raise InputError("--map, --show and --groups are for an alignment of two series.")
    if analyses.map:
        tables[analyses.map] = result.map.to_frame()
    if collection.consensus:
        genes = result.consensus.to_frame().T.rename_axis(index="gene", columns=None)
        tables[collection.consensus] = genes.rename(columns="{:.6g}".format).reset_index()
    shown = {gene: [gene] for gene in gene_list(analyses.show)} if analyses.show else None
    inputs = input.files(*data, *filter(None, (weights, analyses.groups)))
    output.deliver(result, inputs=inputs, seed=running.seed, extra=tables, groups=shown)


def _by_gene(path: Path, *names: str) -> pd.Series:
    """The table's column of one of these names, indexed by its `gene` column."""
    table = read_table(path)
    column = next((name for name in names if spelling(table, name)), names[0])
    try:
        return table.set_index(find_column(table, "gene"))[find_column(table, column)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _weights(path: Path) -> pd.Series:
    cells = _by_gene(path, "weight")
    return pd.Series(numbers(cells), cells.index)


def _groups(path: Path) -> dict[str, list[str]]:
    labels = _by_gene(path, "group", "cluster")
    return {str(name): list(genes.index) for name, genes in labels.groupby(labels, sort=False)}
