"""The screen that every analysis runs before it fits."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Data, Dataset, as_dataset
from genedial.quality import libraries, outliers
from genedial.quality.expressed import Passed, expressed
from genedial.quality.groups import wrong_groups
from genedial.quality.labels import Groups, Labels, group_labels
from genedial.quality.result import Findings, Quality
from genedial.quality.times import wrong_times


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
    reads, detected = libraries.measure(data.whole)
    found = libraries.faults(data.whole, reads, detected)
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
    labels = group_labels(data, groups)
    reads, detected = libraries.measure(data.whole)
    found = libraries.faults(data.whole, reads, detected)
    isolation, read_time = np.full((2, len(data)), np.nan)

    rows = np.setdiff1d(np.arange(len(data)), list(found))
    if len(rows) >= outliers.FEWEST_SAMPLES:
        # Each step sees only the samples that the steps before it passed.
        passed = Passed(expressed(data.whole, rows), data.samples.iloc[rows], rows)
        isolation[rows], named = outliers.find(passed, labels)
        found |= named
        found |= wrong_groups(passed := passed.without(found), labels)
        subjects = Labels.of([data.samples["subject"]], len(data))
        if data.sheet_has("subject") and not subjects.same_as(labels):
            found |= wrong_groups(passed := passed.without(found), subjects, alike=True)
        within, named = outliers.find_within(passed := passed.without(found), labels)
        isolation[passed.rows] = np.fmax(isolation[passed.rows], within)
        found |= named
        if period is not None:
            passed = passed.without(found)
            read_time[passed.rows], named = wrong_times(passed, labels, period)
            found |= named

    measures = {"reads": reads, "detected": detected, "isolation": isolation}
    labelled = {"group": labels.names(), "time": data.time, "read_time": read_time}
    table = _table(data, found, **measures, **labelled)
    return Quality(table, data, period, keep_suspects)


def _table(data: Dataset, found: Findings, **measures: object) -> pd.DataFrame:
    status, reason = ["ok"] * len(data), [""] * len(data)
    for row, finding in found.items():
        status[row], reason[row] = finding
    return pd.DataFrame(
        {"sample": data.samples.index, "status": status, **measures, "reason": reason}
    )
