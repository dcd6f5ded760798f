"""An answer for each group of a column, such as each tissue, and those answers as one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.rhythm.result import Rhythms

_MOST_GROUPS, _MOST_ROWS = 200, 20_000_000


def stratified(data: Dataset, column: str, analyse: Callable[[Dataset], Rhythms]) -> Rhythms:
    """Analyse each group on its own. One that cannot give an answer is named and left out."""
    group = data.column(column).astype(str).to_numpy(object)
    names = list(dict.fromkeys(group))
    if len(names) > _MOST_GROUPS or len(names) * len(data.genes) > _MOST_ROWS:
        raise InputError(
            f"`by=` takes at most {_MOST_GROUPS} groups and {_MOST_ROWS:,} groups × genes, "
            f"but {column} has {len(names):,}."
        )
    parts, said = {}, {}
    for name in names:
        try:
            parts[name] = analyse(data.take(group == name))
        except InputError as error:
            said[name] = f"No answer for {name}. {error}"
    if not parts:
        raise InputError(said[names[0]])

    first = next(iter(parts.values()))
    taken = [getattr(first, field) for field in ("table", "enrichment", "periods", "overall")]
    by = "by" if any(table is not None and column in table for table in taken) else column

    def stacked(field: str) -> pd.DataFrame | None:
        if getattr(first, field) is None:
            return None
        tables = [getattr(part, field) for part in parts.values()]
        table = pd.concat(tables, ignore_index=True)
        place = list(table).index("status") + 1 if field == "table" else 0
        table.insert(place, by, np.repeat(list(parts), list(map(len, tables))))
        return table

    def renamed(field: str) -> dict:
        return {
            f"{name} {inner}".strip(): item
            for name, part in parts.items()
            for inner, item in getattr(part, field).items()
        }

    return replace(
        first,
        table=pd.DataFrame(stacked("table")),
        period=first.period if first.periods is None else np.nan,
        answer=tuple(f"{name}: {line}" for name, part in parts.items() for line in part.answer),
        notes=(*said.values(), *_notes(parts)),
        courses=renamed("courses"),
        spectra=renamed("spectra"),
        overall=stacked("overall"),
        enrichment=stacked("enrichment"),
        periods=stacked("periods"),
        by=by,
        parts=parts,
    )


def _notes(parts: dict[str, Rhythms]) -> list[str]:
    """Each note once, with the groups that it bears on unless that is all of them."""
    groups: dict[str, list[str]] = {}
    for name, part in parts.items():
        for note in part.notes:
            groups.setdefault(note, []).append(name)
    return [n if len(of) == len(parts) else f"{listing(of)}: {n}" for n, of in groups.items()]
