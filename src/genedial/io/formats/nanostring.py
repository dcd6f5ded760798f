"""A NanoString RCC file: one lane, which holds one sample or, with PlexSet, eight."""

import re

import pandas as pd

from genedial.data import Raw
from genedial.errors import InputError, listing
from genedial.io.layout.long import pivot
from genedial.io.layout.options import Options
from genedial.io.source.file import Source
from genedial.io.table.matrix import parse_column
from genedial.io.table.text import cut

_GENE = re.compile(r"(?P<role>endogenous|housekeeping)(?:(?P<set>\d)s|\d?)", re.IGNORECASE)
_FACTS = {"ID": "rcc_id", "CartridgeID": "cartridge", "BindingDensity": "binding_density"}


def recognise(source: Source) -> bool:
    return any("<Sample_Attributes>" in line for line in source.head[:20])


def load(source: Source, options: Options) -> Raw:
    rows = [[*row, "", "", ""][:4] for row in cut(list(source.lines()), source)]
    tags = [row[0] for row in rows]
    if not {"<Code_Summary>", "</Code_Summary>"} <= set(tags):
        raise InputError(f"{source} has no whole <Code_Summary>. Is it cut short?")
    codes = rows[tags.index("<Code_Summary>") + 2 : tags.index("</Code_Summary>")]
    genes = [(found, row) for row in codes if (found := _GENE.fullmatch(row[0]))]
    if not genes:
        raise InputError(f"{source} has no Endogenous or Housekeeping probes.")
    # The sample's ID comes before the lane's.
    facts = {_FACTS[row[0]]: row[1] for row in reversed(rows) if row[0] in _FACTS}
    samples = [f"{source.stem}_{kind['set']}" if kind["set"] else source.stem for kind, _ in genes]
    raw = pivot(
        pd.Series(samples),
        pd.Series([row[1] for _, row in genes]),
        parse_column(pd.Series([row[3] for _, row in genes]), options.decimal, source, "Count"),
        pd.DataFrame(facts, index=range(len(genes))),
        source,
    )
    housekeepers = [row[1] for kind, row in genes if kind["role"].lower() == "housekeeping"]
    others = sorted({row[0] for row in codes if not _GENE.fullmatch(row[0])})
    return Raw.of(
        raw.values.sort_index(),
        samples=raw.samples,
        scale="counts",
        housekeepers=list(dict.fromkeys(housekeepers)) or None,
        notes=(f"Left out probes of the classes {listing(others, 12)}.",) if others else (),
    )
