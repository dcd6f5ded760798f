"""The screen that every analysis runs before it fits."""

import numpy as np
import pandas as pd

from genedial import circular
from genedial.data import Data
from genedial.errors import listing
from genedial.io import as_dataset
from genedial.quality import libraries, outliers
from genedial.quality.expressed import clock_genes, expressed
from genedial.quality.groups import wrong_groups
from genedial.quality.labels import Groups, Labels, group_labels
from genedial.quality.mislabels import Witnesses
from genedial.quality.result import Quality
from genedial.quality.times import wrong_times

_CELLS = 150_000  # samples × genes: the fewer the samples, the more genes are looked at
_BROAD = 200  # genes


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
    return Quality(data, libraries.faults(data.whole), keep_suspects)


def unlike_the_rest(quality: Quality) -> tuple[np.ndarray, tuple[str, ...]]:
    """The outliers among the libraries that passed, and a note, for jobs that keep them.

    A few genes cannot tell a spoiled sample from a broken clock, so a small panel has none.
    """
    data, rows = quality.data.whole, np.flatnonzero(~quality.suspect)
    odd = np.zeros(len(data), bool)
    able = len(rows) >= outliers.FEWEST_SAMPLES and len(data.genes) >= _BROAD
    if able and not libraries.are_cells(data) and outliers.may_have(expressed(data, rows, _BROAD)):
        values = expressed(data, rows, outliers.GENES)
        odd[list(outliers.find(values, rows, group_labels(data, None))[1])] = True
    if not odd.any():
        return odd, ()
    return odd, (
        f"Kept, though unlike all other samples: {listing(data.samples.index[odd])}. That may "
        "be a spoiled sample or another tissue. `genedial.read(data, exclude=)` leaves one out.",
    )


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
    labels, found = group_labels(data, groups), libraries.faults(data.whole)
    isolation, read_time = np.full((2, len(data)), np.nan)

    def passed() -> np.ndarray:  # each step sees only the samples that those before it passed
        return np.delete(np.arange(len(data)), list(found))

    if len(rows := passed()) < outliers.FEWEST_SAMPLES or libraries.are_cells(data.whole):
        return Quality(data, found, keep_suspects, period, labels, isolation, read_time)
    some = expressed(data.whole, rows, max(outliers.GENES, _CELLS // len(rows)))
    if some.shape[1] >= outliers.FEWEST_GENES:
        values = np.zeros((len(data), some.shape[1]), np.float32)
        values[rows] = some
        witnesses = Witnesses(values, clock_genes(data.whole), labels.sheet)
        isolation[rows], named = outliers.find(some, rows, labels)
        found |= named
        found |= wrong_groups(witnesses, passed(), labels)
        if data.sheet_has("subject") and (labels.sheet["subject"] != labels.codes).any():
            subjects = Labels.of(data, [data.samples["subject"]])
            found |= wrong_groups(witnesses, passed(), subjects, alike=True)
        for part in outliers.large_parts(passed(), labels):
            within, named = outliers.find(values[part], part, labels)
            isolation[part] = np.fmax(isolation[part], within)
            found |= named
        if period is not None:
            read_time, named = wrong_times(witnesses, passed(), labels, period)
            found |= named
    return Quality(data, found, keep_suspects, period, labels, isolation, read_time)
