"""The sample sheet."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from genedial.errors import InputError, listing


def find_column(table: pd.DataFrame, name: str) -> str:
    """The table's own spelling of a column's name."""
    if name in table.columns:
        return name
    for column in table.columns:
        if str(column).casefold() == name.casefold():
            return column
    raise InputError(f"There is no column {name!r}; the columns are {listing(table.columns, 15)}.")


def has(table: pd.DataFrame, column: str, allowed: object) -> np.ndarray:
    """Which rows have this value, or one of these values, in a column."""
    values = table[find_column(table, column)].astype(str)
    many = isinstance(allowed, Iterable) and not isinstance(allowed, str)
    wanted = [str(value) for value in allowed] if many else [str(allowed)]  # type: ignore
    if absent := set(wanted) - set(values):
        raise InputError(f"No {column} is {listing(absent)}; it has {listing(values.unique())}.")
    return values.isin(wanted).to_numpy()


def parse_times(column: pd.Series) -> np.ndarray:
    """Times as decimal numbers; NaN where blank."""
    return pd.to_numeric(column).to_numpy(float)


def complete(
    sheet: pd.DataFrame | None, names: pd.Index, *, time_column: str | None, study: str
) -> pd.DataFrame:
    """The sheet's rows for these samples, in their order, with the standard columns filled in."""
    if sheet is None:
        sheet = pd.DataFrame(index=names)
    if "sample" in sheet:
        sheet = sheet.set_index("sample")
    sheet = sheet.loc[names].rename_axis("sample")
    time = sheet.get(time_column or "time")
    sheet["time"] = np.nan if time is None else parse_times(time)
    if "subject" not in sheet:
        sheet["subject"] = names
    if "series" not in sheet:
        sheet["series"] = sheet["subject"]
        if "condition" in sheet:
            sheet["series"] += " " + sheet["condition"]
    if "study" not in sheet:
        sheet["study"] = study
    return sheet
