"""Long tables, which have a row for each sample and gene."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.data.columns import respellings
from genedial.data.titles import DESIGN, GENE, SAMPLE, TIME, VALUE, find, named
from genedial.errors import InputError, listing
from genedial.io.layout.options import Options
from genedial.io.layout.symbols import with_symbols
from genedial.io.layout.units import with_units
from genedial.io.source.limits import check
from genedial.io.table.matrix import parse_column
from genedial.io.table.typed import as_strings


def is_long(header: Sequence[str]) -> bool:
    """Whether a header has columns for the gene, the sample or its time, and a value."""
    if len(header) > 50 or not find(header, GENE):
        return False
    valued, spare = find(header, VALUE) is not None, len(_spare(header))
    if find(header, SAMPLE):
        return valued or spare <= 3
    return (valued or not spare) and find(header, TIME) is not None


def _spare(header: Sequence[str]) -> list[str]:
    return [title for title in header if title and not named(title, f"{SAMPLE}|{GENE}|{DESIGN}")]


def from_long(table: pd.DataFrame, options: Options, name: object) -> Raw:
    """A long table, of text or with typed columns, as a matrix."""
    header = list(table.columns)
    gene = find(header, GENE)
    keys = [sample] if (sample := find(header, SAMPLE)) else [t for t in header if named(t, DESIGN)]
    fitting = [title for title in header if named(title, VALUE)] or _spare(header)
    value = options.layer or (fitting[0] if len(fitting) == 1 else None)
    if not (gene and keys) or table.columns.has_duplicates:
        raise InputError(f"{name}: a long table needs one column each of sample, gene and value.")
    if not fitting and not value:
        raise InputError(f"{name} is a long table with no column of values: {listing(header)}.")
    if value is None or value not in header:
        raise InputError(
            f"{name} looks like a long table. Name its column of values with `layer=` "
            f"({listing(fitting)}) or, if it is a wide one, give `format=table`."
        )
    values = parse_column(table[value], options.decimal, name, value)
    table = pd.DataFrame({title: as_strings(table[title]) for title in header if title != value})
    samples = table[keys[0]].str.cat(table[keys[1:]], sep="_") if keys[1:] else table[keys[0]]
    _require_names(samples, table[gene], name)
    if table[gene].is_unique and samples.nunique() > 1:
        raise InputError(
            f"No gene is in two samples of {name}. If it is wide, give `format=table`."
        )
    twice = pd.DataFrame({"sample": samples, "gene": table[gene]}).duplicated()
    if twice.any():
        row = twice.idxmax()
        raise InputError(
            f"{name} has more than one value of {table[gene][row]} in sample {samples[row]}. "
            "Give replicates names of their own in a `sample` column."
        )
    rest = table.drop(columns=[gene, *([sample] if sample else [])])
    raw = pivot(samples, table[gene], values, rest, name)
    annotation = rest[~table[gene].duplicated()]
    about_genes = {title: cells for title, cells in annotation.items() if named(title, GENE)}
    return with_units(with_symbols(raw, about_genes), [value])


def pivot(
    samples: pd.Series, genes: pd.Series, values: np.ndarray, others: pd.DataFrame, name: object
) -> Raw:
    """The mean for each sample and gene. Those ``others`` that the sample fixes are its sheet."""
    _require_names(samples, genes, name)
    genes = _one_spelling(samples, genes)
    (rows, index), (columns, header) = pd.factorize(samples), pd.factorize(genes)
    shape = len(index), len(header)
    check("values", shape[0] * shape[1], name)
    cells, known = rows * shape[1] + columns, ~np.isnan(values)
    totals = np.bincount(cells[known], values[known], shape[0] * shape[1])
    with np.errstate(invalid="ignore"):
        means = totals / np.bincount(cells[known], minlength=len(totals))
    first = np.unique(rows, return_index=True)[1]
    sheet = {
        title: column[first]
        for title in others
        if title and ((column := others[title].to_numpy())[first][rows] == column).all()
    }
    return Raw(means.reshape(shape), index, header, pd.DataFrame(sheet, index) if sheet else None)


def _require_names(samples: pd.Series, genes: pd.Series, name: object) -> None:
    for kind, cells in (("sample", samples), ("gene", genes)):
        if (blank := (cells == "").to_numpy()).any():
            place = "every row" if blank.all() else f"row {blank.argmax() + 1}"
            raise InputError(f"{name}: {place} of the table lacks its {kind}.")


def _one_spelling(samples: pd.Series, genes: pd.Series) -> pd.Series:
    """``Per1`` and ``PER1`` as one gene, unless some sample has both: a fly's would be two."""
    if not (forms := respellings(genes)):
        return genes
    alike = genes.replace(forms)
    return alike if genes.groupby([samples, alike]).nunique().max() == 1 else genes
