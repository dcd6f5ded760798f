"""A GEO DataSet (GDS) in SOFT: one table, and subsets that say what its samples are."""

import re
from collections.abc import Iterable

import pandas as pd

from genedial.data import Raw
from genedial.data.titles import find
from genedial.errors import InputError
from genedial.io.formats import geo_facts
from genedial.io.layout.options import Options
from genedial.io.source.file import Source
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable

_OUR_NAMES = {"individual": "subject", "genotype/variation": "genotype"}
_FACTS = {"!dataset_platform": "platform", "!dataset_sample_organism": "organism"}


def recognise(source: Source) -> bool:
    return any(line.upper().startswith("^DATASET") for line in source.head[:20])


def load(source: Source, options: Options) -> Raw:
    lines, above = source.lines(), []
    while not (line := next(lines, "!dataset_table_begin")).startswith("!dataset_table_begin"):
        above.append(line)
    rows = geo_facts.table_lines(lines, source)
    table = TextTable(rows, source, first=len(above) + 2, at_header=True)
    text = [i for i, title in enumerate(table.header) if not (i and title.startswith("GSM"))]
    parsed = read_matrix(table, text, source.size, options.decimal)
    if len(set(parsed.names)) < len(parsed.names):
        raise InputError(f"{source} lists a sample twice.")
    sheet, ids = _sheet(above, parsed.names), parsed.labels[0]
    column = find(table.header[1:], "genesymbol", "identifier")
    genes = parsed.labels[table.header.index(column, 1)] if column else [""] * len(ids)
    symbols = geo_facts.probe_symbols(ids, genes, geo_facts.platform(sheet))
    species = geo_facts.species(sheet)
    return Raw(parsed.values.T, parsed.names, ids, sheet, species=species, symbols=symbols)


def _sheet(lines: Iterable[str], names: list[str]) -> pd.DataFrame:
    """A column for each type of subset, such as time, which holds the subsets' descriptions."""
    sheet = pd.DataFrame(index=names, dtype=object)
    entities: list[dict[str, str]] = [{}]
    for line in lines:
        key, _, text = map(str.strip, line.partition("="))
        if key.startswith("^"):
            entities.append({})
        elif key in _FACTS:
            sheet[_FACTS[key]] = text
        elif key[1:] in names:
            sheet.loc[key[1:], "title"] = re.sub(r"^Value for \w+: |; src:.*", "", text)
        entities[-1][key.removeprefix("!subset_")] = text
    for subset in entities:
        if {"type", "description", "sample_id"} <= set(subset):
            members = sheet.index.isin(re.findall(r"\w+", subset["sample_id"]))
            column = _OUR_NAMES.get(subset["type"], subset["type"])
            known = sheet.get(column, pd.Series(None, sheet.index, object))
            sheet[column] = known.mask(members, subset["description"])
    return sheet
