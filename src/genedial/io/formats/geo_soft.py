"""A GEO family file in SOFT: the platform's table, and one table for each sample."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.data.titles import find
from genedial.errors import InputError, listing
from genedial.io.formats import geo_facts
from genedial.io.layout.options import Options
from genedial.io.layout.symbols import symbols_among
from genedial.io.source.file import Source
from genedial.io.source.limits import check
from genedial.io.table.matrix import read_matrix
from genedial.io.table.text import TextTable


@dataclass
class _Entity:
    """A series, a platform or a sample: its facts, and its values or its probes' genes."""

    kind: str
    facts: list[tuple[str, str]] = field(default_factory=list)
    table: pd.Series | None = None


def recognise(source: Source) -> bool:
    first = next((line for line in source.head if line.strip()), "")
    return first.upper().startswith(("^DATABASE", "^SERIES", "^PLATFORM", "^SAMPLE"))


def load(source: Source, options: Options) -> Raw:
    entities = _entities(source, options)
    samples = {name: entity for name, entity in entities.items() if entity.kind == "SAMPLE"}
    tables = {name: e.table for name, e in samples.items() if e.table is not None and len(e.table)}
    if not samples:
        raise InputError(f"{source} has no samples. A platform's table is for `gene_map=`.")
    if not tables:
        files = [v for e in entities.values() for key, v in e.facts if key == "supplementary_file"]
        raise geo_facts.no_values(source, files)
    sheet = geo_facts.sample_sheet({name: samples[name].facts for name in tables})
    platforms = sorted(map(str, set(sheet.get("platform", ["probe"]))))
    if len(platforms) > 1 and options.layer not in platforms:
        raise InputError(f"{source} has the platforms {listing(platforms)}; give `layer=`.")
    platform = options.layer if options.layer in platforms else platforms[0]
    if len(platforms) > 1:
        sheet = sheet[sheet["platform"] == platform]
    values = pd.concat({name: tables[name] for name in sheet.index}, axis=1, sort=False).T
    ids = values.columns.tolist()
    known = entities[platform].table if platform in entities else None
    by_id = {} if known is None else {str(probe).upper(): gene for probe, gene in known.items()}
    genes = [by_id.get(probe.upper(), "") for probe in ids]  # submitters write 901_AT for 901_at
    symbols = geo_facts.probe_symbols(ids, genes, str(platform))
    raw = Raw.of(values, samples=sheet, species=geo_facts.species(sheet), symbols=symbols)
    if empty := [name for name in samples if name not in tables]:
        raw = raw.noting(f"Left out samples that have no values: {listing(empty)}.")
    return raw


def _entities(source: Source, options: Options) -> dict[str, _Entity]:
    entities: dict[str, _Entity] = {}
    entity, cells, probes = _Entity(""), 0, pd.Index([])
    lines = enumerate(source.lines(), 1)
    for number, line in lines:
        key, _, text = (part.strip() for part in line.partition("="))
        if key.startswith("^"):
            entity = entities.setdefault(text, _Entity(key[1:].upper()))
        elif key.lower() in ("!platform_table_begin", "!sample_table_begin"):
            rows = geo_facts.table_lines((line for _, line in lines), source)
            grid = TextTable(rows, source, first=number + 1, at_header=True)
            table = _values(grid, options) if entity.kind == "SAMPLE" else _genes(grid)
            probes = probes if probes.equals(table.index) else table.index  # held once, not by each
            if probes.has_duplicates:
                raise InputError(f"{source} lists a probe twice in the table at line {number}.")
            entity.table = table.set_axis(probes)
            check("values", cells := cells + len(table), source)
        elif key.startswith("!"):
            entity.facts.append((key.partition("_")[2], text))
    series = [entity for entity in entities.values() if entity.kind == "SERIES"]
    listed = [text for entity in series for key, text in entity.facts if key == "sample_id"]
    if absent := [name for name in listed if name not in entities]:
        raise InputError(f"{source} is cut short: it lacks the samples {listing(absent)}.")
    return entities


def _values(grid: TextTable, options: Options) -> pd.Series:
    column = find(grid.header[1:], "value")
    if column is None:
        raise InputError(f"{grid.name}: a sample's table has no column VALUE.")
    position = grid.header.index(column, 1)
    text = [i for i in range(len(grid.header)) if i != position]
    matrix = read_matrix(grid, text, 0, options.decimal)
    return pd.Series(np.ravel(matrix.values), matrix.labels[0])


def _genes(grid: TextTable) -> pd.Series:
    columns = [(str(title), cells.tolist()) for title, cells in grid.frame().items()]
    ids = columns[0][1]
    found = symbols_among(ids, dict(columns[1:]))
    return pd.Series(found[1] if found else "", ids, dtype=object)
