"""``genedial align``."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import pandas as pd
from cyclopts import Parameter

import genedial.align as warping
from genedial.align.options import Options
from genedial.cli.inputs import DEFAULT_INPUT, Input, commas, gene_list
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.data.columns import find_column, spelling
from genedial.errors import InputError
from genedial.io import read_table
from genedial.io.numbers import parse_column

if TYPE_CHECKING:
    from genedial.report.page import Page


@Parameter(name="*", group="Two series")
@dataclass(frozen=True, kw_only=True)
class Analyses:
    map: Path | None = None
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


@Parameter(name="*", group="Three or more series")
@dataclass(frozen=True, kw_only=True)
class Collection:
    multiple: bool = False
    """Align every series with their consensus. Naming three or more series does so too."""
    consensus: Path | None = None
    """A table for the consensus series."""
    query: str | None = None
    """Rank the other series by how close they are to this one."""


@Parameter(name="*", group="Delay search")
@dataclass(frozen=True, kw_only=True)
class Search:
    delays: bool = False
    """In one series, find the genes that follow another gene's course with a delay."""
    leaders: str | None = None
    """The genes that may lead: A,B,… or a file that lists them. By default, all."""
    max_delay: float | None = None
    """The longest delay; by default a quarter of the series."""
    top: int = 1000
    """How many of the best pairs to list."""


_OPTIONS, _ANALYSES, _COLLECTION, _SEARCH = Options(), Analyses(), Collection(), Search()


def align(
    data: list[Path],
    /,
    *,
    series: str | None = None,
    weights: Path | None = None,
    draws: int = 200,
    options: Annotated[Options, Parameter(name="*", group="Alignment")] = _OPTIONS,
    analyses: Analyses = _ANALYSES,
    collection: Collection = _COLLECTION,
    search: Search = _SEARCH,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """Line up two or more time courses.

    Parameters
    ----------
    data
        One input that holds the series, or one input for each.
    series
        The series to align: A,B,… `A@0:60` is the part of A from time 0 to 60.
    weights
        A table with columns `gene` and `weight`. Other genes have weight 1.
    draws
        How many resamples make the band; 0 gives the path and score alone.
    """
    names = commas(series)
    many = collection.multiple or bool(collection.consensus) or max(len(names), len(data)) > 2
    _check_job(many, bool(weights), len(data), analyses, collection, search, options)
    sets = [input.load(path) for path in data]
    random: dict[str, Any] = {"rng": running.seed, "jobs": running.jobs}
    common = {"series": names, **asdict(options), **random}
    if not search.delays:
        common |= {"weights": _weights(weights) if weights else None, "draws": draws}
    groups = _groups(analyses.groups) if analyses.groups else None
    result: Any
    further: list[Any] = []
    tables: dict[Path | None, pd.DataFrame] = {}
    with running.context():
        if search.delays:
            leaders = gene_list(search.leaders) if search.leaders else None
            limits: dict[str, Any] = {"max_delay": search.max_delay, "top": search.top}
            result = warping.find_delays(sets[0], leaders=leaders, **limits, **common)
        elif collection.query:
            result = warping.rank(*sets, query=collection.query, **common)
        elif many:
            result = warping.align_many(*sets, **common)
            genes = result.consensus.to_frame().T.rename_axis(index="gene", columns=None)
            tables[collection.consensus] = genes.rename(columns="{:.6g}".format).reset_index()
        else:
            result = warping.align(*sets, **common)
            asked = _analyse(result, analyses, groups, random)
            further = [analysis for _, analysis in asked]
            tables = {file: each.to_frame() for file, each in [(analyses.map, result.map), *asked]}

    def page() -> "Page":
        from genedial.report.align import page

        shown = {gene: [gene] for gene in gene_list(analyses.show)} if analyses.show else groups
        return page(result, *further, groups=shown)

    findings = [note for each in further for note in each.notes]
    output.send(
        result.to_frame(),
        summary={
            key: value for each in (result, *further) for key, value in each.summary().items()
        },
        page=page,
        notes=[*result.notes, result.sentence, *findings],
        inputs=input.files(*data, *filter(None, (weights, analyses.groups))),
        seed=running.seed,
        extra=tables,
    )


def _check_job(
    many: bool,
    weighted: bool,
    inputs: int,
    analyses: Analyses,
    collection: Collection,
    search: Search,
    options: Options,
) -> None:
    """Refuse options that the job would otherwise pass over in silence."""
    if search != _SEARCH and not search.delays:
        raise InputError("--leaders, --max-delay and --top go with --delays.")
    if search.delays and (collection != _COLLECTION or weighted or inputs > 1):
        raise InputError("--delays searches one series of one input, with no --weights.")
    if collection.query and (collection.multiple or collection.consensus):
        raise InputError("--query ranks the series and --multiple averages them; choose one.")
    if (many or collection.query or search.delays) and (analyses != _ANALYSES or options.halves):
        asked = next((name for name, value in asdict(analyses).items() if value), "halves")
        raise InputError(f"--{asked} is for an alignment of two series.")
    files = [analyses.map, analyses.ward, analyses.probabilities, analyses.superpositions]
    if len(set(filter(None, files))) < len(list(filter(None, files))):
        raise InputError("Two tables are to go to one file; name a file for each.")


def _analyse(
    result: "warping.Alignment",
    analyses: Analyses,
    groups: dict[str, list[str]] | None,
    random: dict[str, Any],
) -> list[tuple[Path | None, Any]]:
    """Each analysis that was asked for, after the file, if any, for its table."""
    done: list[tuple[Path | None, Any]] = []
    if analyses.tests:
        done.append((None, warping.significance(result, **random)))
    if analyses.stability:
        done.append((None, warping.stability(result, **random)))
    if analyses.ward:
        done.append((analyses.ward, warping.compare_with_ward(result, cycle=analyses.cycle)))
    if analyses.probabilities:
        done.append(
            (analyses.probabilities, warping.match_probabilities(result, rng=random["rng"]))
        )
    if analyses.superpositions:
        done.append((analyses.superpositions, warping.superpositions(result, groups, **random)))
    return done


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
    return pd.Series(parse_column(cells.fillna(""), None, path, "weight"), cells.index)


def _groups(path: Path) -> dict[str, list[str]]:
    labels = _by_gene(path, "group", "cluster")
    return {str(name): list(genes.index) for name, genes in labels.groupby(labels, sort=False)}
