"""What the read counters write: featureCounts, htseq-count and STAR."""

import re
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from genedial.data import Raw
from genedial.data.titles import LABEL, named
from genedial.errors import InputError, listing
from genedial.io.formats import tables
from genedial.io.formats.quant import sample_of
from genedial.io.layout.options import Options
from genedial.io.layout.roles import Layout
from genedial.io.layout.symbols import known_share
from genedial.io.layout.wide import arrange
from genedial.io.source.file import Source
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable

_COLUMNS = {"geneid", "chr", "start", "end", "strand", "length"}
_ENDING = re.compile(r"([._]?(Aligned|sortedByCoord|out|sorted|markdup))*\.(bam|sam|cram)$", re.I)
_ROW = re.compile(
    r"""(?P<gene>[^\t,;]+) (?P<separator>[\t,;]) (?P<symbol>("?[A-Za-z][^\t,;]*)? (?P=separator))?
    "?\d+(\.0)?"? (?P=separator)?""",
    re.VERBOSE,
)
STRANDS = ["unstranded", "forward", "reverse"]
_FIRST = re.compile(r'\W*N_unmapped"? *([\t,;])[^\t,;]+(\1[^\t,;]+){2}\1?', re.IGNORECASE)
_STRANDED = 0.8  # of the reads on one strand; an unstranded library has a half


def is_featurecounts(source: Source) -> bool:
    headed = (set(re.split(r"\W+", line.lower())) >= _COLUMNS for line in source.head[:10])
    # The first line repeats the command, which can fill all of the head.
    return source.start.startswith(b"# Program:featureCounts") or any(headed)


def featurecounts(source: Source, options: Options) -> Raw:
    """Samples go by their BAM files or, if those are alike, the nearest folders that differ."""
    if not any("geneid" in re.sub(r"[\W_]", "", n.lower()) for n in islice(source.lines(), 30)):
        raise InputError(f"{source} lacks featureCounts' column Geneid.")
    raw = replace(tables.wide(source, replace(options, genes_in="rows")), scale="counts", notes=())
    paths = (re.split(r"[/\\]", _ENDING.sub("", path))[::-1] for path in raw.names)
    distinct = (names for names in zip(*paths, strict=False) if len({*names} - {""}) == len(names))
    return replace(raw, names=list(next(distinct, raw.names)))


def is_htseq(source: Source) -> bool:
    rows = [_ROW.fullmatch(line) for line in _filled(source)]
    if len(rows) > 3 and not rows[0] and all(rows[1:]):  # a header, or a gene with a faulty count
        first, *rest = re.split("[\t,;]", _filled(source)[0])
        return len(rest) == 1 and not named(first, LABEL) and known_share([first]) == 1
    return bool(rows and all(rows) and rows[0] and not named(rows[0]["gene"], LABEL))


def htseq(source: Source, options: Options) -> Raw:
    first = next(filter(None, map(_ROW.fullmatch, _filled(source))), None)
    if first is None:
        raise InputError(f"{source} is not a gene and a count on each line, as htseq-count writes.")
    # Its option additional-attr puts a column of names before the counts.
    header = ["gene", "symbol", "count"] if first["symbol"] else ["gene", "count"]
    raw = _counts_under(header, len(header) - 1, first["separator"], source, options)
    return replace(raw, names=[source.stem])


def is_star(source: Source) -> bool:
    return any(map(_FIRST.fullmatch, _filled(source)[:1]))


def star(source: Source, options: Options) -> Raw:
    """ReadsPerGene.out.tab has one sample's counts for each strand that a library could have."""
    if not (first := _FIRST.fullmatch("".join(_filled(source)[:1]))):
        raise InputError(f"{source} does not start with N_unmapped, as STAR's counts do.")
    raw = _counts_under(["gene", *STRANDS], 1, first[1], source, options)
    _, forward, reverse = np.nansum(raw.matrix, axis=1)
    stranded = max(forward, reverse) > _STRANDED * (forward + reverse)
    strand = options.layer or STRANDS[1 + int(reverse > forward) if stranded else 0]
    if strand not in STRANDS:
        raise InputError(f"`layer=` for {source} is one of {listing(STRANDS)}, not {strand!r}.")
    name = sample_of(source, r"[._-]?ReadsPerGene|\.out")
    raw = replace(raw.take(raw.names == strand), names=[name])
    return raw.noting(f"Read STAR's {strand} counts.")


def _counts_under(header: list[str], names: int, gap: str, source: Source, options: Options) -> Raw:
    """A file that lacks this header: so many columns of ``names``, and then counts."""
    grid = TextTable(chain([gap.join(header)], source.lines()), source, first=0, at_header=True)
    layout = Layout(header, 0, list(range(names)), "rows")
    raw = arrange(read_matrix(grid, layout.text, source.size, options.decimal), layout, source)
    return replace(raw, scale="counts")


def _filled(source: Source) -> list[str]:
    return [line for line in source.head[:20] if line.strip()]
