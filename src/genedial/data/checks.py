"""What a table must be, in its names and its values, to be taken as samples × genes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from genedial.data.columns import as_text, spelling
from genedial.data.completion import STANDARD
from genedial.data.recognition import Distribution
from genedial.errors import InputError, listing
from genedial.genes import dates_among, gene_share

_FACTS = {spelled for name in STANDARD for spelled in (name, name.title())}


def gene_names(columns: pd.Index) -> pd.Index:
    """The names as text. An Index that is clean already is kept, as matching remembers it."""
    if isinstance(columns, pd.MultiIndex):
        raise InputError("The columns have several levels. Keep the one that names the genes.")
    texts = as_text(columns).tolist()
    if not any(texts):
        raise InputError("The genes have no names: the column or row that holds them is empty.")
    if strays := sorted(_FACTS.intersection(texts)):
        raise InputError(
            f"{listing(strays)} would be read as a gene. Move it to the sample sheet, `samples=`."
        )
    clean = type(columns) is pd.Index and columns.name is None and texts == columns.tolist()
    return columns if clean and all(texts) else pd.Index([text or "" for text in texts])


def sample_names(index: pd.Index) -> pd.Index:
    """The names as text, each of one sample."""
    if isinstance(index, pd.MultiIndex):
        raise InputError("The index has several levels. Move all but the sample to the sheet.")
    names = pd.Index(as_text(index), name="sample")
    if names.hasnans:
        raise InputError(f"Sample number {names.isna().argmax() + 1} has no name.")
    if names.has_duplicates:
        twice = names[names.duplicated()].unique()
        raise InputError(f"More than one sample is named {listing(twice)}. Give each its own name.")
    return names


def refuse_turned(names: pd.Index, genes: pd.Index, sheet: pd.DataFrame | None) -> None:
    """Refuse a table that has its genes in rows."""
    if isinstance(sheet, pd.DataFrame) and len(sheet.columns):
        turned = not _lists(sheet, names[0]) and _lists(sheet, genes[0])
    else:
        turned = len(names) >= 5 and gene_share(names) >= 0.7 and gene_share(genes) <= 0.3
    if turned:
        raise InputError(
            f"The table is the wrong way round: its rows ({listing(names, 3)}) must be the "
            f"samples, and its columns ({listing(genes, 3)}) the genes. Pass its transpose, .T."
        )


def _lists(sheet: pd.DataFrame, name: object) -> bool:
    if name in sheet.index:
        return True
    places = [sheet.iloc[:, 0], sheet.get(spelling(sheet, "sample"), sheet.index)]
    return any(name in cells.tolist() for cells in places)


def on_values(seen: Distribution, samples: pd.Index, genes: pd.Index) -> list[str]:
    """Refuse values that are infinite or all blank, and name the samples that have none."""
    if np.isinf([seen.low, seen.high]).any():
        row, column = np.argwhere(np.isinf(seen.values))[0]
        raise InputError(
            f"{genes[column]} is infinite in {samples[row]}. If that is "
            "the log of zero, give the values before the log, or leave such cells blank."
        )
    if (blank := np.isnan(seen.peaks)).all():
        raise InputError("The data hold no values: every cell is blank.")
    return [f"Every value is blank in {listing(samples[blank])}."] if blank.any() else []


def on_names(genes: pd.Index) -> list[str]:
    """Name the genes that a spreadsheet has made into dates."""
    if not (dates := dates_among(genes.tolist())):
        return []
    return [
        f"A spreadsheet seems to have made dates of genes such as MARCH1 or SEPT2: "
        f"{listing(dates, 4)}. Results carry these names; import that column as text to avoid it."
    ]


def symbols(given: Iterable[str | None] | None, genes: pd.Index) -> pd.Index | None:
    """A name to match each column by: its symbol or, where that is blank, its own name."""
    if given is None:
        return None
    texts = as_text(pd.Index(list(given), object))
    if len(texts) != len(genes):
        raise InputError(f"There are {len(texts):,} symbols for {len(genes):,} genes.")
    blank = (None, "---", "NA")
    return pd.Index([g if s in blank else s for s, g in zip(texts, genes.tolist(), strict=True)])
