"""One plain page for each subject, which holds nothing about anyone else."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from genedial import circular
from genedial.clocks import Prediction
from genedial.clocks.draws import OK
from genedial.clocks.findings import clock_time, other_zero
from genedial.errors import InputError
from genedial.plot import phases
from genedial.report.page import Page, limits

RESEARCH = "For research only. This is not a diagnosis, nor a reason to change any treatment."
MOST_PAGES = 1000
_MOST_READINGS = 8
_TOO_WIDE = 0.5  # of the cycle


def subject_pages(result: Prediction, folder: Path) -> dict[Path, bytes]:
    """The file of each subject in ``folder``, and its content."""
    subjects = result.samples.groupby(["study", "subject"], sort=False).indices
    if len(subjects) > MOST_PAGES:
        raise InputError(f"{len(subjects):,} subjects are over the limit of {MOST_PAGES:,} pages.")
    files, taken = {}, set()
    for (_, name), rows in subjects.items():
        stem = re.sub(r"[^\w-]+", "_", str(name))[:50]
        stems = (stem + f"-{number}" * (number > 1) for number in count(1))
        stem = next(free for free in stems if free.casefold() not in taken)
        taken.add(stem.casefold())
        path = folder / f"{stem}.html"
        if path.is_file() and RESEARCH.encode() not in path.read_bytes():
            raise InputError(f"{path} is not a page of genedial's; name another folder.")
        own = replace(result, table=result.table.iloc[rows], samples=result.samples.iloc[rows])
        files[path] = _page(str(name), own).to_html().encode()
    return files


def _page(name: str, own: Prediction) -> Page:
    table, model = own.table, own.model
    # Pooled draws share one answer, so their series speaks once.
    pooled = table["draws"].to_numpy() > 1
    source = pd.Series(own.samples["series"].to_numpy(), table.index).where(pooled, table["sample"])
    readings = table.assign(source=source, pooled=pooled).drop_duplicates(["source", "pooled"])
    answer = [_in_words(row, own) for row in readings.head(_MOST_READINGS).itertuples()]
    what, columns = "phase", ["phase", "lower", "upper"]
    if "dlmo" in table and table["dlmo"].notna().any():
        what, onset = "melatonin onset", table[["dlmo", "dlmo_lower", "dlmo_upper"]].to_numpy()
        table = table.assign(**dict(zip(columns, onset.T, strict=True)))
    shown = table.assign(time=own.samples["time"].to_numpy() % model.period)
    if what != "phase":
        shown[columns] = shown[columns].map(clock_time, na_action="ignore")
    shown = shown[["sample", "time", *columns, "status"]].round(1).rename(columns={"phase": what})
    caveats = [
        "Studies differ by an hour or two for other reasons, so compare people within one study.",
        *limits(model),
    ]
    page = Page(f"The body clock of {name}", [RESEARCH, *answer], {"Samples": shown}, caveats)
    page.draw("phases", phases.arcs, replace(own, table=table), what=what)
    return page


def _in_words(row: Any, own: Prediction) -> str:
    period = own.model.period
    lead = f"From {row.draws} samples ({row.source}):" if row.pooled else f"From {row.source}:"
    half = float(circular.arc_length(row.lower, row.upper, period)) / 2
    if pd.isna(row.phase):
        return f"{lead} no reading ({row.status})."
    if 2 * half > _TOO_WIDE * period:
        return f"{lead} the reading is too uncertain to give an hour."
    caution = "" if row.status == OK else f" Take care: {row.status}."
    within = f", give or take {half:.1f} h" * (half > 0)
    if pd.notna(getattr(row, "dlmo", None)):
        onset = f"melatonin is estimated to start rising at {clock_time(row.dlmo)}"
        if half > 0:
            onset += f" (90% interval {clock_time(row.dlmo_lower)} to {clock_time(row.dlmo_upper)})"
        return f"{lead} {onset}.{caution}"
    if pd.isna(row.offset) or not _same_zero(own):
        return f"{lead} the clock showed {row.phase:.1f} h{within}.{caution}"
    side = "early" if row.offset > 0 else "late"
    return f"{lead} the clock runs {abs(row.offset):.1f} h {side}{within}.{caution}"


def _same_zero(own: Prediction) -> bool:
    """Whether an offset of 0 is a clock on time."""
    other = own.data is not None and other_zero(own.data, own.model)
    return own.model.time_reference in ("clock", "ZT") and not other
