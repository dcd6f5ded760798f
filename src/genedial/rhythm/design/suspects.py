"""What becomes of the samples that the quality screen names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from genedial import circular
from genedial.data import Dataset
from genedial.errors import InputError
from genedial.quality import Quality, screen
from genedial.rhythm.design.samples import codes_of, series_of

_NEAR = 1 / 6  # of the cycle


def screened(
    data: Dataset,
    groups: Sequence[str],
    covariates: Sequence[str],
    period: float | None,
    *,
    keep: bool,
) -> tuple[Dataset, list[str]]:
    """Without the suspects, and what was done. Two that traded times get their own back."""
    quality, notes = screen(data, groups=list(groups), period=period, keep_suspects=keep), []
    if not keep and period and (pairs := _swaps(quality, [*groups, *covariates], period)):
        time, table = data.time.copy(), quality.table.copy()
        for pair in pairs:
            (one, other), read = table["sample"][pair], table["read_time"][pair].tolist()
            notes.append(
                f"{one} and {other} are labelled time {time[pair[0]]:.4g} and {time[pair[1]]:.4g}, "
                f"but read as {read[0]:.1f} and {read[1]:.1f}, so their times were exchanged. "
                "`keep_suspects=True` keeps the labels, and `exclude=` leaves samples out."
            )
            time[pair], table.loc[pair, "status"] = time[pair[::-1]], "ok"
        data = replace(data, samples=data.samples.assign(time=time))
        quality = replace(quality, table=table)
    if not quality.weights.any():
        raise InputError(" ".join(quality.notes))
    return data if quality.weights.all() else data.take(quality.weights > 0), [
        *notes,
        *quality.notes,
    ]


def _swaps(quality: Quality, columns: Sequence[str], period: float) -> list[list[int]]:
    """Pairs alike in all but time, in which each reads as the other's and as no third suspect's."""
    rows, sheet = np.flatnonzero(quality.table["status"] == "wrong time"), quality.data.samples
    if len(rows) < 2:
        return []
    time, read = quality.data.time[rows], quality.table["read_time"].to_numpy()[rows]
    series = series_of(sheet, quality.data.time, ())[0][rows]
    kind = codes_of(sheet, *columns)[rows]
    near = circular.distance(read[:, None], time, period) < _NEAR * period
    mutual = near & near.T & (series[:, None] == series) & (kind[:, None] == kind)
    only = mutual.sum(axis=1) == 1
    return rows[np.argwhere(np.triu(mutual & only & only[:, None], 1))].tolist()
