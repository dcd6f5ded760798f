"""The one entry to rhythm detection, comparison and the period scan."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Literal

import pandas as pd

from genedial.data import Data, as_dataset
from genedial.data.units import unit_name
from genedial.errors import InputError
from genedial.parallel import Rng
from genedial.rhythm.comparison import contrast
from genedial.rhythm.design import design_of
from genedial.rhythm.detection import detect
from genedial.rhythm.periods import Band, scan
from genedial.rhythm.result import Rhythms
from genedial.rhythm.settings import Method, Settings, day_in

Period = float | Band | Literal["scan"] | None


def rhythms(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    method: Method = "cosinor",
    period: Period = None,
    time_unit: str = "hours",
    harmonics: int = 1,
    covariates: str | Sequence[str] = (),
    compare: str | None = None,
    reference: str | None = None,
    moderate: bool = True,
    fdr: float = 0.05,
    rng: Rng = 0,
    jobs: int = -1,
) -> Rhythms:
    """Find the genes that cycle, those whose rhythm differs between conditions, or the period.

    Each series has its own level, and missing values are left out gene by gene.

    Parameters
    ----------
    samples
        The sample sheet, where ``data`` does not have one.
    method
        ``cosinor`` fits waves by least squares. ``population`` is the cosinor with Hotelling's
        test across subjects. ``jtk`` tests ranks, and so resists outliers.
    period
        In ``time_unit``; by default, one day. ``"scan"`` or ``(shortest, longest)`` finds the
        period of each gene and of each series.
    time_unit
        What the sheet's times are in. Periods and peaks are in the same unit.
    harmonics
        How many harmonics a wave has.
    covariates
        Columns of the sheet to adjust for: words and a few whole numbers as categories, other
        numbers as slopes.
    compare
        A column of the sheet. ``p_value`` then tests whether a group's rhythm differs from that of
        ``reference``, and ``change`` says how.
    reference
        By default the group that is named like a control, or else the first.
    moderate
        Shrink each gene's variance towards that of genes at a like level.
    fdr
        The false discovery rate at which genes are counted and classed.
    rng, jobs
        The seed and the threads of any resampling.

    Returns
    -------
    Rhythms
        Its table starts with ``gene``, ``p_value``, ``q_value``, ``peak`` (a time modulo the
        period), ``amplitude`` (half the range), ``mesor`` and ``status``.

    References
    ----------
    Cornelissen (2014), Theor Biol Med Model 11:16, for the cosinor; Hughes, Hogenesch and
    Kornacker (2010), J Biol Rhythms 25:372, for JTK_CYCLE.
    """
    data, unit = as_dataset(data, samples=samples).timed_in(time_unit), unit_name(time_unit)
    covariates = [covariates] if isinstance(covariates, str) else list(covariates)
    fixed, band = _period_or_band(day_in(unit) if period is None else period)
    settings = Settings(
        method=method, period=fixed, time_unit=unit, harmonics=harmonics, moderate=moderate, fdr=fdr
    )
    extras = {"`covariates=`": covariates, "`compare=`": compare, "`harmonics=`": harmonics > 1}
    if band:
        _refuse("A period scan", {**extras, f"`method={method!r}`": method != "cosinor"})
    if method == "jtk":
        _refuse("JTK", extras)
    if reference is not None and compare is None:
        raise InputError("`reference=` names a group of the column in `compare=`; give that too.")

    design = design_of(data, data.time, covariates, by=compare)
    if band:
        return scan(design, settings, band)
    if compare is not None:
        return contrast(design, settings, compare, reference)
    return detect(design, settings)


def _period_or_band(period: Period) -> tuple[float, Band | None]:
    match period:
        case "scan":
            return math.nan, (0, math.inf)
        case (shortest, longest) if 0 < shortest < longest:
            return math.nan, (shortest, longest)
        case _ if isinstance(period, Real) and 0 < period < math.inf:
            return float(period), None
    raise InputError(
        f"The period is a number above 0, a rising range of two, or 'scan'; not {period!r}."
    )


def _refuse(job: str, options: Mapping[str, object]) -> None:
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"{job} cannot take {' or '.join(given)}; a cosinor at one period can.")
