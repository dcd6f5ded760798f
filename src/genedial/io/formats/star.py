"""STAR's ReadsPerGene.out.tab: one sample's counts, for each strand that a library could have."""

import re
from dataclasses import replace

import numpy as np

from genedial.data import Raw
from genedial.errors import InputError, listing
from genedial.io.formats.htseq import counts_under
from genedial.io.formats.quant import sample_of
from genedial.io.layout.options import Options
from genedial.io.source.file import Source

STRANDS = ["unstranded", "forward", "reverse"]
_FIRST = re.compile(r'\W*N_unmapped"? *([\t,;])[^\t,;]+(\1[^\t,;]+){2}\1?', re.IGNORECASE)
_STRANDED = 0.8  # of the reads on one strand; an unstranded library has a half


def recognise(source: Source) -> bool:
    return _first(source) is not None


def load(source: Source, options: Options) -> Raw:
    if not (first := _first(source)):
        raise InputError(f"{source} does not start with N_unmapped, as STAR's counts do.")
    raw = counts_under(["gene", *STRANDS], 1, first[1], source, options)
    _, forward, reverse = np.nansum(raw.matrix, axis=1)
    stranded = max(forward, reverse) > _STRANDED * (forward + reverse)
    strand = options.layer or STRANDS[1 + int(reverse > forward) if stranded else 0]
    if strand not in STRANDS:
        raise InputError(f"`layer=` for {source} is one of {listing(STRANDS)}, not {strand!r}.")
    name = sample_of(source, r"[._-]?ReadsPerGene|\.out")
    raw = replace(raw.take(raw.names == strand), names=[name])
    return raw.noting(f"Read STAR's {strand} counts.")


def _first(source: Source) -> re.Match[str] | None:
    return _FIRST.fullmatch(next((line for line in source.head if line.strip()), ""))
