"""GEO's SOFT: a family, with a table for each sample; or a DataSet (GDS), with one for all."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from genedial.data import Raw
from genedial.data.titles import find, named
from genedial.errors import InputError, listing
from genedial.io.formats import geo_facts
from genedial.io.layout.options import Options
from genedial.io.layout.symbols import symbols_among
from genedial.io.source.file import Source
from genedial.io.source.limits import check
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable

_OUR_NAMES = {"individual": "subject", "genotype/variation": "genotype"}


@dataclass
class _Entity:
    """A series, platform, sample, DataSet or subset: its facts, values and probes' genes."""

    kind: str
    facts: list[tuple[str, str]] = field(default_factory=list)
    values: Any = None
    genes: dict[str, str] = field(default_factory=dict)


def is_dataset(source: Source) -> bool:
    return any(line.upper().startswith("^DATASET") for line in source.head[:20])


def is_family(source: Source) -> bool:
    first = next((line for line in source.head if line.strip()), "")
    return first.upper().startswith(("^DATABASE", "^SERIES", "^PLATFORM", "^SAMPLE"))


def dataset(source: Source, options: Options) -> Raw:
    """Its sheet has a column for each type of subset, such as time."""
    entities = _entities(source, options).values()
    if not (whole := next((e for e in entities if e.values is not None), None)):
        raise InputError(f"{source} has no table. Is it cut short?")
    facts = dict(fact for entity in entities for fact in entity.facts)
    sheet = pd.DataFrame(index=whole.values.columns, dtype=object)
    for key in filter(facts.get, ("platform", "sample_organism")):
        sheet[key.removeprefix("sample_")] = facts[key]
    for name in filter(facts.get, sheet.index):
        sheet.loc[name, "title"] = re.sub(r"^Value for \w+: |; src:.*", "", facts[name])
    for subset in (dict(entity.facts) for entity in entities):
        if {"type", "description", "sample_id"} <= set(subset):
            members = sheet.index.isin(re.findall(r"\w+", subset["sample_id"]))
            sheet.loc[members, _OUR_NAMES.get(subset["type"], subset["type"])] = subset[
                "description"
            ]
    return geo_facts.study(whole.values.T, sheet, whole.genes)


def family(source: Source, options: Options) -> Raw:
    entities = _entities(source, options)
    listed = [
        v for e in entities.values() if e.kind == "SERIES" for k, v in e.facts if k == "sample_id"
    ]
    if absent := [name for name in listed if name not in entities]:
        raise InputError(f"{source} is cut short: it lacks the samples {listing(absent)}.")
    if not (samples := {name: e for name, e in entities.items() if e.kind == "SAMPLE"}):
        raise InputError(f"{source} has no samples. A platform's table is for `gene_map=`.")
    empty = [name for name, e in samples.items() if e.values is None or e.values.empty]
    if len(empty) == len(samples):
        files = [v for e in entities.values() for key, v in e.facts if key == "supplementary_file"]
        raise geo_facts.no_values(source, files)
    sheet = geo_facts.sample_sheet({n: e.facts for n, e in samples.items() if n not in empty})
    if len(platforms := sorted(map(str, set(sheet.get("platform", ()))))) > 1:
        if options.layer not in platforms:
            raise InputError(f"{source} has the platforms {listing(platforms)}; give `layer=`.")
        sheet = sheet[sheet["platform"] == options.layer]
    tables = {name: samples[name].values.iloc[:, 0] for name in sheet.index}
    genes = entities.get(geo_facts.platform(sheet), _Entity("")).genes
    raw = geo_facts.study(pd.concat(tables, axis=1, sort=False).T, sheet, genes)
    return raw.noting(f"Left out samples that have no values: {listing(empty)}.") if empty else raw


def _entities(source: Source, options: Options) -> dict[str, _Entity]:
    entities: dict[str, _Entity] = {}
    entity, cells, probes = _Entity(""), 0, pd.Index([])
    lines = enumerate(source.lines(), 1)
    for number, line in lines:
        key, _, text = (part.strip() for part in line.partition("="))
        if key.startswith("^"):
            name = f"{text} {number}" if key.upper() == "^SUBSET" else text  # may not be unique
            entity = entities.setdefault(name, _Entity(key[1:].upper()))
        elif key.startswith("!") and key.lower().endswith("_table_begin"):
            rows = geo_facts.table_lines((line for _, line in lines), source)
            grid = TextTable(rows, source, first=number + 1, at_header=True)
            if entity.kind == "PLATFORM":
                (_, ids), *others = (
                    (str(t), column.tolist()) for t, column in grid.frame().items()
                )
                found = symbols_among(ids, dict(others))
                entity.genes = dict(zip(ids, found[1], strict=True)) if found else {}
            elif entity.kind != "SERIES":
                probes = _read_values(entity, grid, probes, options)
                check("values", cells := cells + entity.values.size, source)
        elif key.startswith(("!", "#GSM")):
            entity.facts.append((key[1:].split("_", 1)[-1], text))
    return entities


def _read_values(entity: _Entity, grid: TextTable, probes: pd.Index, options: Options) -> pd.Index:
    """Give the entity its table, and return its probes: the last table's, if they are the same."""
    form = "value" if entity.kind == "SAMPLE" else r"gsm\w*"
    text = [i for i, title in enumerate(grid.header) if not (i and named(title, form))]
    if len(text) == len(grid.header):
        raise InputError(f"{grid.name}: a table has no column VALUE, nor one for each sample.")
    values, names, labels = read_matrix(grid, text, 0, options.decimal)
    probes = probes if probes.tolist() == labels[0] else pd.Index(labels[0])
    if len(set(names)) < len(names) or (entity.kind == "SAMPLE" and probes.has_duplicates):
        raise InputError(f"{grid.name} lists a probe or a sample twice in one table.")
    entity.values = pd.DataFrame(values, probes, names)
    if column := find(grid.header[1:], "genesymbol", "identifier"):
        entity.genes = dict(zip(labels[0], labels[grid.header.index(column, 1)], strict=True))
    return probes
