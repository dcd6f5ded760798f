"""A wide table's values as samples × genes, with what its other columns say."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.data.titles import DESIGN, TIME, find, named
from genedial.errors import InputError, listing
from genedial.io.layout.roles import Layout
from genedial.io.layout.symbols import with_symbols
from genedial.io.layout.units import with_units
from genedial.io.table.matrix import Parsed

# Totals that people add below a table, and the tallies of htseq-count and STAR.
_SUMMARY = re.compile(
    r"(grand )?totals?:?|sum|mean|average|(__)?(no_feature|ambiguous|too_low_aqual|not_aligned"
    r"|alignment_not_unique)|N_(unmapped|multimapping|nofeature|ambiguous)",
    re.IGNORECASE,
)


def arrange(matrix: Parsed, layout: Layout, name: object) -> Raw:
    """The table without its totals and empty rows, and with its symbols or its sheet."""
    names = matrix.labels[layout.label]
    if not any(names):
        raise InputError(f"{name}: the column that should name the rows is empty.")
    others = {
        layout.header[i] or f"column {i + 1}": cells
        for i, cells in matrix.labels.items()
        if i != layout.label and any(cells)
    }
    values, notes = matrix.values, []
    if totals := dict.fromkeys(filter(_SUMMARY.fullmatch, names)):
        notes.append(f"Left out the summary rows {listing(totals)}.")
    void = {i for i, label in enumerate(names) if not label and np.isnan(values[i]).all()}
    names = [label or f"row {i}" for i, label in enumerate(names, 1)]
    if totals or void:
        kept = [i for i, label in enumerate(names) if i not in void and label not in totals]
        values, names = values[kept], [names[i] for i in kept]
        others = {title: [cells[i] for i in kept] for title, cells in others.items()}
    corner = [layout.header[layout.label]]
    if layout.genes_in == "rows":
        samples = [title for i, title in enumerate(layout.header) if i not in layout.text]
        raw = Raw(values.T, samples, names, notes=tuple(notes))
        if others and list(others) != ["symbol"]:
            raw = raw.noting(f"Read as annotation, not as samples: {listing(others, 12)}.")
        return with_units(with_symbols(raw, others), corner)
    raw = _by_sample(Raw(values, names, matrix.names, genes_in="columns"), others, corner[0])
    return with_units(raw, corner).noting(*notes)


def _by_sample(raw: Raw, others: dict[str, list[str]], title: str) -> Raw:
    """A table with a row for each sample, which may be told only by its subject and time."""
    names, time = raw.names.tolist(), find(others, TIME)
    if named(title, DESIGN):
        others = {title: names, **others}
        if time and len(set(names)) < len(names):
            names = [f"{name}_{at}" for name, at in zip(names, others[time], strict=True)]
    raw = raw.renamed(names).noting("Genes are in columns.")
    if not others:
        return raw
    raw = replace(raw, samples=pd.DataFrame(others, index=names))
    return raw.noting(f"Read as the sample sheet, not as genes: {listing(others, 12)}.")
