"""Each subject's chronotype: how far its clock runs ahead of the times of its draws."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular
from genedial.clocks.draws import statuses
from genedial.cycle.draws import Draws, subject_codes
from genedial.data import Data, Dataset
from genedial.errors import InputError
from genedial.io import as_dataset
from genedial.result import Result
from genedial.stats.groups import centred_by, means_by

_ALPHA = 0.1  # intervals hold 90%, as a prediction's arcs do
_LEAST_DRAWS = 3
_LEAST_SUBJECTS = 3
_LEAST_SPREAD = 0.1  # of (cos, sin) along its narrowest axis: draws over half the cycle or so


@dataclass(frozen=True, eq=False, repr=False)
class Chronotypes(Result):
    """A row per subject. All shifts are in hours, and positive for a clock that runs ahead.

    Attributes
    ----------
    table
        ``subject draws offset lower upper consistency gene_shift status``.
    gene_shifts
        Subjects × genes, the most rhythmic gene first: how much earlier the subject's cosinor
        peaks than the population's.
    """

    figure = "chronotype:offset_against_genes"
    page = "prediction:chronotypes_page"

    table: pd.DataFrame
    gene_shifts: pd.DataFrame
    period: float
    notes: tuple[str, ...] = ()

    @property
    def mean_offset(self) -> float | None:
        """The circular mean of the subjects' offsets."""
        offsets = self.table["offset"].dropna().to_numpy()
        if not len(offsets):
            return None
        return float(circular.difference(circular.mean(offsets, self.period), 0, self.period))

    @property
    def correlation(self) -> float | None:
        """Pearson's r between offset and gene shift, across the subjects that have both."""
        both = self.table[["offset", "gene_shift"]].dropna()
        if len(both) < _LEAST_SUBJECTS:
            return None
        both["offset"] = circular.difference(both["offset"], self.mean_offset or 0, self.period)
        correlation = both.corr().iloc[0, 1]
        return None if np.isnan(correlation) else float(correlation)

    def summary(self) -> dict[str, Any]:
        return {
            "subjects": len(self.table),
            "mean_offset": self.mean_offset,
            "gene_correlation": self.correlation,
            "statuses": dict(Counter(self.table["status"])),
        }

    def describe(self) -> list[str]:
        if self.mean_offset is None:
            return [f"No subject has a chronotype: {self.table['status'].mode()[0]}."]
        found = (
            f"{self.table['offset'].count():,} of {len(self.table):,} subjects have a consistent "
            f"offset. The mean, {self.mean_offset:+z.1f} h, includes any bias of the model on "
            "these data, so compare subjects with each other."
        )
        if self.correlation is None:
            return [found]
        return [
            found,
            f"Offsets correlate with the shifts of the subjects' own genes at r = "
            f"{self.correlation:.2f}. Both come from the same expression values, so this is a "
            "check of coherence and not of accuracy.",
        ]


def chronotypes(
    table: pd.DataFrame,
    data: Data,
    genes: Iterable[str],
    *,
    period: float = circular.DAY,
    species: str | None = None,
    orthologues: bool = False,
) -> Chronotypes:
    """Each subject's consistent offset, beside the shift of its own genes' rhythms.

    ``offset`` is the circular mean of phase − time, ``lower`` and ``upper`` its 90% interval,
    and ``consistency`` the mean resultant length of the draws' offsets. A model that pools a
    series gives all its draws one offset; the interval then spans that model's own arcs.

    Parameters
    ----------
    table, data
        ``sample`` and ``phase`` (hours) from a model of any method, with ``lower`` and ``upper``
        if it gives them, in the order of ``data``.
    genes, period
        The genes whose cosinors to fit, usually the model's panel; and their period in hours.
    species, orthologues
        The species of ``genes``, and whether to map them to that of the data.

    Returns
    -------
    Chronotypes

    Examples
    --------
    >>> data = genedial.simulate(subjects=4, genes=19).to_dataset()
    >>> genedial.predict(data, "mouse").chronotypes().table["draws"].tolist()
    [6, 6, 6, 6]

    References
    ----------
    Vlachou et al., TimeTeller, Fig. 1D.
    """
    data = as_dataset(data)
    if not np.array_equal(table["sample"], data.samples.index):
        raise InputError("The table of phases must have the data's samples, in the same order.")
    subject, genes = subject_codes(data), list(genes)
    offsets, reasons = _offsets(table, data, subject, period)
    values = data.panel(genes, species=species, orthologues=orthologues)[0]
    shift, by_gene, strength = _gene_shifts(Draws(values, data.time, subject), period)
    reasons["too few times or subjects for a gene shift"] = np.isnan(shift)
    # A unit of subject_codes is a subject, or else a series.
    unit = "subject" if data.samples["subject"].nunique() == len(shift) else "series"
    names = data.samples[unit].to_numpy()[np.unique(subject, return_index=True)[1]]
    columns = {"gene_shift": shift, "status": statuses(len(names), reasons)}
    shifts = pd.DataFrame(by_gene, names, genes).iloc[:, np.argsort(-strength, kind="stable")]
    return Chronotypes(pd.DataFrame({"subject": names} | offsets | columns), shifts, period)


def _offsets(
    table: pd.DataFrame, data: Dataset, subject: np.ndarray, period: float
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The columns on each subject's offset, and the reasons why some are blank."""
    from scipy.special import stdtrit

    offset = circular.difference(table["phase"].to_numpy(float), data.time, period)
    known = ~np.isnan(offset)
    count = np.bincount(subject, known).astype(int)
    point = means_by(circular.to_unit(offset, period), subject)
    mean = circular.difference(circular.from_unit(point, period), 0, period)
    length = np.hypot(*point.T)
    miss = pd.Series(circular.distance(offset, mean[subject], period))

    by_series = pd.Series(offset).groupby(data.series_codes())
    tied = (by_series.transform("std") < 1e-6).groupby(subject).any().to_numpy()
    lower, upper = table.reindex(columns=["lower", "upper"]).to_numpy(float).T
    span = (miss + circular.arc_length(lower, upper, period) / 2).groupby(subject).max()
    freedom = np.maximum(count - 1, 1)
    error = np.sqrt((miss**2).groupby(subject).sum() / (freedom * (freedom + 1)))
    half = np.where(tied, span, stdtrit(freedom, 1 - _ALPHA / 2) * error)

    # Rayleigh's test, in Zar's approximation: could offsets at random agree as well as these?
    log_p = np.sqrt(1 + 4 * count + 4 * count**2 * (1 - length**2)) - (1 + 2 * count)
    few = ~tied & (count < _LEAST_DRAWS)
    scattered = (~tied & (log_p > np.log(_ALPHA))) | (half > period / 4)
    mean[few | scattered] = np.nan
    columns = {
        "draws": count,
        "offset": mean,
        "lower": mean - half,
        "upper": mean + half,
        "consistency": np.where(few | tied, np.nan, length),
    }
    return columns, {
        f"needs {_LEAST_DRAWS} or more timed draws with a phase": few,
        "no consistent offset": scattered,
        "pooled draws give no interval": np.isnan(half),
    }


def _gene_shifts(draws: Draws, period: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each subject's shift over all genes, its shift in each gene, and each gene's strength."""
    fits = [_cosinors(draws, gene, period) for gene in draws.values.T]
    cosinors, variance = map(np.array, zip(*fits, strict=True))
    count = np.isfinite(cosinors).sum(axis=1)
    population = np.nansum(cosinors, axis=1) / np.maximum(count, 1)
    usable = (count >= _LEAST_SUBJECTS) & (np.abs(population) > 1e-9)
    weight = np.where(usable, 1 / np.maximum(variance, 1e-12), np.nan)
    # The angle from a subject's cosinor to the population's; the length weighs the gene.
    turn = (weight * population)[:, None] * cosinors.conj()
    total = np.where(np.isnan(turn).all(axis=0), np.nan, np.nansum(turn, axis=0))
    hours = period / (2 * np.pi)
    return np.angle(total) * hours, np.angle(turn).T * hours, weight * np.abs(population) ** 2


def _cosinors(draws: Draws, gene: np.ndarray, period: float) -> tuple[np.ndarray, float]:
    """Each subject's amplitude × exp(i peak) for one gene, and its variance within subjects."""
    rows = np.column_stack([circular.to_unit(draws.time, period), gene])
    known = ~np.isnan(rows).any(axis=1)
    rows[~known] = np.nan
    rows = np.nan_to_num(centred_by(rows, draws.group))
    (cc, cs, cy), (_, ss, sy) = draws.sums(rows[:, :2, None] * rows[:, None]).transpose(1, 2, 0)
    cosinor = (ss * cy - cs * sy + 1j * (cc * sy - cs * cy)) / np.maximum(cc * ss - cs**2, 1e-12)
    narrowest = (cc + ss - np.hypot(cc - ss, 2 * cs)) / 2
    spread = narrowest > _LEAST_SPREAD * np.bincount(draws.group, known)
    return np.where(spread, cosinor, np.nan), float(rows[:, 2] @ rows[:, 2] / max(known.sum(), 1))
