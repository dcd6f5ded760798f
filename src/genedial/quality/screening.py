"""The screen that every analysis runs before it fits."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Data, Dataset, as_dataset
from genedial.errors import InputError
from genedial.quality import libraries, outliers
from genedial.quality.expressed import expressed
from genedial.quality.groups import read_groups
from genedial.quality.result import Quality
from genedial.quality.times import read_times

Groups: TypeAlias = str | Sequence[object] | np.ndarray | pd.Series | None
Findings: TypeAlias = dict[
    int, tuple[str, str]
]  # a status and its reason, by the sample's position

_KINDS = ("study", "tissue", "cell_type", "condition", "genotype")


def screen_libraries(
    data: Data, *, samples: pd.DataFrame | None = None, keep_suspects: bool = False
) -> Quality:
    """Find failed and shallow libraries, with no use of times or groups.

    A tumour or another tissue is not named. One sample, or a few genes, will do.

    Parameters
    ----------
    data, samples, keep_suspects
        As for ``screen``.

    Returns
    -------
    Quality

    Examples
    --------
    >>> import pandas as pd
    >>> counts = pd.DataFrame([[90, 0, 300, 12, 55], [0] * 5], ["a", "b"], list("VWXYZ"))
    >>> data = genedial.as_dataset(counts, scale="counts")
    >>> genedial.quality.screen_libraries(data).table["status"].tolist()
    ['ok', 'failed']
    """
    data = as_dataset(data, samples=samples)
    reads, detected = libraries.measure(data)
    found = libraries.faults(data, reads, detected)
    return Quality(_table(data, found, reads=reads, detected=detected), data, None, keep_suspects)


def screen(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    groups: Groups = None,
    period: float | None = circular.DAY,
    keep_suspects: bool = False,
) -> Quality:
    """Find failed and shallow libraries, outliers, and samples that contradict their labels.

    Parameters
    ----------
    data
        A Dataset, a DataFrame (samples × genes) or an AnnData.
    samples
        The sample sheet, if ``data`` has none.
    groups
        The groups that the analysis compares: a column of the sheet, a list of columns, or a label
        for each sample. The sheet's ``tissue``, ``cell_type``, ``condition`` and ``genotype``
        divide them further.
    period
        The length of the cycle, in the unit of the times. None reads no times.
    keep_suspects
        Name suspects, but leave them their weight.

    Returns
    -------
    Quality
        With ``weights``, ``suspect``, ``table`` and ``notes``. No sample is relabelled.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> rng, time = np.random.default_rng(0), np.arange(0.0, 48, 2)
    >>> waves = np.cos(np.pi / 12 * (time[:, None] - rng.uniform(0, 24, 50)))
    >>> values = pd.DataFrame(8 + waves + rng.normal(0, 0.3, waves.shape)).add_prefix("gene")
    >>> time[[0, 6]] = time[[6, 0]]
    >>> quality = genedial.quality.screen(values, samples=pd.DataFrame({"time": time}))
    >>> np.flatnonzero(quality.suspect).tolist()
    [0, 6]
    """
    data = as_dataset(data, samples=samples)
    sheet, labels = data.samples, _labels(data, groups)
    group = _codes(labels)
    reads, detected = libraries.measure(data)
    found = libraries.faults(data, reads, detected)
    isolation, read_time = np.full((2, len(data)), np.nan)

    rows = np.setdiff1d(np.arange(len(data)), list(found))
    if len(rows) >= outliers.FEWEST_SAMPLES:
        values = expressed(data, rows)
        isolation[rows], nearest = outliers.isolation(values)
        for place in np.flatnonzero(isolation[rows] > outliers.limit(values.shape[1])):
            if not _set_apart(sheet.iloc[rows], group[rows], place, nearest[place]):
                how = (
                    f"is {isolation[rows[place]]:.1f} times as far from its neighbours as is usual"
                )
                found[rows[place]] = "outlier", how

        rows, values = _without(found, rows, values)
        for place, like in read_groups(values, sheet.iloc[rows], group[rows]).items():
            own, other = labels.iloc[rows[place]], labels.iloc[rows[like]]
            differs = own != other
            how = f"is labelled {' '.join(own[differs])} but looks like {' '.join(other[differs])}"
            found[rows[place]] = "wrong group", how

        if period is not None:
            rows, values = _without(found, rows, values)
            read_time[rows], wrong = read_times(values, sheet.iloc[rows], group[rows], period)
            for row in rows[wrong]:
                time = data.time[row]
                reads_as = time - circular.wrap(time, period) + read_time[row]
                found[row] = (
                    "wrong time",
                    f"is labelled time {time:.4g} but reads as {reads_as:.1f}",
                )

    named = labels.columns if len(labels.columns) else None
    table = _table(
        data,
        found,
        reads=reads,
        detected=detected,
        isolation=isolation,
        group="" if named is None else [" ".join(row) for row in labels.to_numpy()],
        time=data.time,
        read_time=read_time,
    )
    return Quality(table, data, period, keep_suspects)


def _labels(data: Dataset, groups: Groups) -> pd.DataFrame:
    """As text, the columns that divide the samples into groups."""
    given = [] if groups is None else [groups] if isinstance(groups, str) else groups
    names = [name for name in _KINDS if data.sheet_has(name)]
    own = []
    if len(given) == len(data) and not isinstance(groups, str):
        own = [pd.Series(list(given), data.samples.index, name="group")]
    elif all(isinstance(name, str) for name in given):
        names = [*map(str, given), *names]
    else:
        raise InputError(f"`groups=` has {len(given):,} labels for {len(data):,} samples.")
    labels = pd.DataFrame(index=data.samples.index)
    for column in [*map(data.column, names), *own]:
        wider = labels.assign(**{f"by {column.name}": [str(cell) for cell in column]})
        if _codes(wider).max() > _codes(labels).max():
            labels = wider
    return labels


def _codes(labels: pd.DataFrame) -> np.ndarray:
    codes = np.zeros(len(labels), int)
    for _, column in labels.items():
        codes = pd.factorize(codes * len(labels) + pd.factorize(column)[0])[0]
    return codes


def _set_apart(sheet: pd.DataFrame, group: np.ndarray, row: int, nearest: int) -> bool:
    """Whether the sheet says that this sample is of a kind too rare to have neighbours."""
    if (group == group[row]).sum() < 3 and group.max() < len(group) / 2:
        return True
    for _, column in sheet.drop(columns="time").items():
        codes = pd.factorize(column)[0]
        pair = (codes == codes[row]).sum() == 2 and codes[nearest] == codes[row] >= 0
        if pair and codes.min() >= 0 and codes.max() < len(codes) / 4:
            return True
    return False


def _without(
    found: Findings, rows: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    kept = ~np.isin(rows, list(found))
    return (rows, values) if kept.all() else (rows[kept], values[kept])


def _table(data: Dataset, found: Findings, **measures: object) -> pd.DataFrame:
    status, reason = ["ok"] * len(data), [""] * len(data)
    for row, finding in found.items():
        status[row], reason[row] = finding
    return pd.DataFrame(
        {"sample": data.samples.index, "status": status, **measures, "reason": reason}
    )
