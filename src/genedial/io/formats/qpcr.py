"""A qPCR export with a row for each well: QuantStudio, Bio-Rad CFX, LightCycler, Rotor-Gene."""

import re
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from genedial.data import Raw
from genedial.data.columns import loose, respellings
from genedial.data.titles import DESIGN, GENE, SAMPLE, VALUE, WELL, find, named
from genedial.errors import InputError, listing
from genedial.io.layout.long import pivot
from genedial.io.layout.options import Options
from genedial.io.layout.wells import concordant
from genedial.io.source.file import Source
from genedial.io.source.workbook import worksheet
from genedial.io.table.matrix import parse_column
from genedial.io.table.text import TextTable, has_header

CT = "(cq|ct|cp|crt|cт)(value)?"
DYE = "fluor(ophore)?|dye|reporter"
_CONTROL = r"(ntc|nrt|std|standard|(neg|pos)(ative|itive)?(ctrl|control)|blank|empty)\d*"


def recognise(source: Source) -> bool:
    if any(line.startswith(("* Block Type", "[Results]")) for line in source.head[:200]):
        return True
    return has_header(source.head[:100], _is_header)


def load(source: Source, options: Options) -> Raw:
    table = _results(source)
    wells = _roles(table, sample=f"{SAMPLE}|name")
    wells["ct"] = table[find(table.columns, CT)]
    wells = wells.join(table[_about(table)].add_prefix("about "))[~_left_out(table)]
    if options.plate_map:
        wells = _mapped(wells, options.plate_map)
    for role in ("gene", "sample"):
        if role not in wells or (wells[role] == "").all():
            raise InputError(
                f"{source} does not name the {role} in each well. Give `plate_map=FILE`, "
                "a table with the columns well, sample and gene (and dye, if wells have several)."
            )
    wells = wells[(wells["gene"] != "") & (wells["sample"] != "")]
    wells = wells.replace({"gene": respellings(wells["gene"])})
    ct = parse_column(wells["ct"], options.decimal, source, "Ct")
    ct = np.where((ct > 0) & (ct < 99), ct, np.nan)  # some machines write 0 or 999 for no signal
    wells = wells.assign(well=wells.get("well", [f"row {i + 1}" for i in wells.index]))
    undetermined = np.isnan(ct).sum()
    ct, strays = concordant(wells.assign(ct=ct))
    others = wells.filter(like="about ").rename(columns=lambda title: title.removeprefix("about "))
    raw = replace(
        pivot(wells["sample"], wells["gene"], ct, others, source), scale="ct", notes=strays
    )
    if len(wells) > raw.values.size:
        raw = raw.noting("Technical replicates are averaged.")
    if undetermined:
        raw = raw.noting(f"{undetermined} well(s) with no Ct count as missing.")
    if unused := len(table) - len(wells):
        raw = raw.noting(
            f"Left out {unused} row(s): controls, standards, omitted or unnamed wells."
        )
    return raw


def _is_header(cells: list[str]) -> bool:
    """CT may also mean circadian time, in a table that has no wells."""
    listed = find(cells, SAMPLE) and find(cells, GENE) and not find(cells, VALUE)
    return bool(find(cells, CT) and (find(cells, WELL) or listed or _is_rotor(cells)))


def _is_rotor(cells: list[str]) -> bool:
    """Rotor-Gene has numbered tubes in place of wells."""
    return all(find(cells, title) for title in ("no", "name", "type|colou?r"))


def _results(source: Source) -> pd.DataFrame:
    """The table of Ct values, which may be one section among several."""
    lines = source.lines()
    for position, line in enumerate(lines, 1):
        if has_header([line], _is_header):
            section = [line, *takewhile(lambda row: not re.match(r'"?\[[\w ]+]', row), lines)]
            table = TextTable(section, source, first=position, at_header=True).frame()
            if find(table.columns, CT):
                return table.loc[:, ~table.columns.duplicated()]
    raise InputError(f"{source} has no table with a column Ct, Cq or Cp. Export the results.")


def _roles(table: pd.DataFrame, sample: str) -> pd.DataFrame:
    """The columns that place and name a reaction, under our names."""
    patterns = {
        "well": ("wellposition", WELL, "no|tube"),
        "dye": (DYE,),
        "sample": (SAMPLE, sample),
    }
    found = {role: find(table.columns, *p) for role, p in {**patterns, "gene": (GENE,)}.items()}
    wells = pd.DataFrame({role: table[t] for role, t in found.items() if t}, index=table.index)
    for role in wells.columns.intersection(["well", "dye"]):
        wells[role] = [
            re.sub(r"(?<=^[a-z])0+|^0+|\.0+$", "", loose(c)).upper() for c in wells[role]
        ]
    return wells


def _about(table: pd.DataFrame) -> list[str]:
    """The columns that may describe samples: few of a machine's, and most of a person's."""
    titles = [title for title in table if not named(title, f"{CT}|{SAMPLE}|{GENE}")]
    if find(titles, WELL, "no"):
        return [title for title in titles if named(title, f"bio.*(set|group)name|{DESIGN}")]
    return titles


def _left_out(table: pd.DataFrame) -> pd.Series:
    """The wells that hold controls or standards, or that the user has struck out."""
    out = pd.Series(False, table.index)
    for title in table:
        cells = table[title].map(str.lower)
        if named(title, "task|content|(sample)?type"):
            out |= cells.map(lambda cell: cell == "-rt" or named(cell, _CONTROL)).astype(bool)
        elif named(title, SAMPLE):
            out |= cells.isin(["ntc", "nrt", "water", "h2o", "blank"])
        elif named(title, "omit|include"):
            out |= cells == ("true" if named(title, "omit") else "false")
    return out


def _mapped(wells: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    """The wells that the plate map lists, with its names in place of the machine's."""
    source = worksheet(Source.at(path))
    table = TextTable(source.lines(), source).frame()
    table = table.loc[:, ~table.columns.duplicated()]
    plate = _roles(table, sample=SAMPLE)
    others = [title for title in table if not named(title, f"{WELL}|no|tube|{DYE}|{SAMPLE}|{GENE}")]
    plate = plate.join(table[others].add_prefix("about "))[~_left_out(table)]
    keys = [key for key in ("well", "dye") if key in plate and key in wells]
    if not keys:
        raise InputError(f"{source} needs a column `well`, beside `sample` and `gene`.")
    if (twice := plate.duplicated(keys)).any():
        raise InputError(f"{source} lists {listing(plate.loc[twice, keys[0]])} more than once.")
    if "gene" in plate and wells.duplicated(keys).any() and "dye" in wells.columns.difference(keys):
        raise InputError(f"The wells have several dyes, so {source} needs a column `dye`.")
    replaced = plate.columns.intersection(wells.columns).difference(keys)
    mapped = wells.drop(columns=replaced).merge(plate, on=keys)
    if mapped.empty:
        raise InputError(f"{source} lists none of the wells, such as {listing(wells[keys[0]], 3)}.")
    return mapped
