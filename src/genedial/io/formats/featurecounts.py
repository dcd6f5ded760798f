"""The output of featureCounts."""

import re
from dataclasses import replace
from itertools import islice

from genedial.data import Raw
from genedial.errors import InputError
from genedial.io.formats import table
from genedial.io.layout.options import Options
from genedial.io.source.file import Source

_COLUMNS = {"geneid", "chr", "start", "end", "strand", "length"}
_ENDING = re.compile(r"([._]?(Aligned|sortedByCoord|out|sorted|markdup))*\.(bam|sam|cram)$", re.I)


def recognise(source: Source) -> bool:
    # The first line repeats the command, which can fill all of the head.
    first = source.start.startswith(b"# Program:featureCounts")
    return first or any(
        set(re.split(r"\W+", line.lower())) >= _COLUMNS for line in source.head[:10]
    )


def load(source: Source, options: Options) -> Raw:
    if not any(
        "geneid" in re.sub(r"[\W_]", "", line.lower()) for line in islice(source.lines(), 30)
    ):
        raise InputError(f"{source} lacks featureCounts' column Geneid.")
    raw = table.load(source, replace(options, genes_in="rows"))
    names = _sample_names(raw.names.tolist())
    return replace(raw, names=names, scale="counts", notes=())


def _sample_names(paths: list[str]) -> list[str]:
    """The BAM files' names or, where those are all alike, the nearest folders' that differ."""
    parts = [re.split(r"[/\\]", _ENDING.sub("", path)) for path in paths]
    for depth in range(1, min(map(len, parts)) + 1):
        names = [part[-depth] for part in parts]
        if len(set(names)) == len(names) and all(names):
            return names
    return paths
