"""The one entry to rhythm detection, comparison and the period scan."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Literal

import pandas as pd

from genedial.data import Data, Dataset
from genedial.data.units import DAY_IN, unit_name
from genedial.errors import InputError
from genedial.io import as_dataset
from genedial.parallel import Rng
from genedial.quality import screen
from genedial.quality.libraries import are_cells
from genedial.rhythm.comparison import compared
from genedial.rhythm.design import complete, prepared
from genedial.rhythm.detection import detect
from genedial.rhythm.pathways import with_pathways
from genedial.rhythm.periods import Band, scan
from genedial.rhythm.prior import Prior, read_prior
from genedial.rhythm.result import Rhythms
from genedial.rhythm.sets import Sets, read_sets
from genedial.rhythm.settings import Method, Settings
from genedial.rhythm.strata import stratified
from genedial.rhythm.table import untested, with_symbols

Names = str | Sequence[str] | None
Period = float | Band | Literal["scan"] | None
_CELLS_AT_A_TIME = 20


def rhythms(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    method: Method = "cosinor",
    period: Period = None,
    time_unit: str = "hours",
    harmonics: int = 1,
    covariates: Names = (),
    by: str | None = None,
    compare: Names = None,
    reference: Names = None,
    sets: Sets | None = None,
    prior: Prior | None = None,
    keep_suspects: bool = False,
    moderate: bool = True,
    fdr: float = 0.05,
    rng: Rng = 0,
    jobs: int = -1,
) -> Rhythms:
    """Find the genes that cycle, those whose rhythm differs between conditions, or the period.

    Counts are normalised, filtered and weighted. Suspect samples are named and left out. Each
    series has its own level, and missing values are left out gene by gene.

    Parameters
    ----------
    data
        A Dataset, a DataFrame (samples × genes) or an AnnData.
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
    by
        A column of the sheet, such as the tissue. Each of its groups is analysed on its own.
    compare
        A column of the sheet, or two for both factors and their interaction. ``p_value`` then
        tests whether a rhythm differs from that of the reference, and ``change`` says how.
    reference
        A group of each factor. By default a group's own control, by their names, or else the first.
    sets
        A GMT file, or genes by the name of their set. The result's ``enrichment`` then says which
        sets cycle and when they peak or, in a comparison, which move.
    prior
        The result or table of ``rhythms`` for another study of this tissue, on the same time
        axis. Genes that cycle there with a like peak need less evidence here.
    keep_suspects
        Keep the samples that ``genedial.quality.screen`` names, which are otherwise left out.
    moderate
        Shrink each gene's variance towards that of genes at a like level.
    fdr
        The false discovery rate at which genes are counted and classed.
    rng, jobs
        As in every job. No test here draws random numbers, so neither changes the result.

    Returns
    -------
    Rhythms
        Its table starts with ``gene``, ``p_value``, ``q_value``, ``peak`` (a time modulo the
        period), ``amplitude`` (half the range), ``mesor`` and ``status``.

    References
    ----------
    Cornelissen (2014), Theor Biol Med Model 11:16, for the cosinor; Hughes, Hogenesch and
    Kornacker (2010), J Biol Rhythms 25:372, for JTK_CYCLE.

    Examples
    --------
    >>> data = genedial.simulate(subjects=4, knockdown=[0, 0.8]).to_dataset()
    >>> result = genedial.rhythms(data, compare="condition")
    >>> bool(result.summary()["overall"]["Bmal1_kd80"]["amplitude_ratio_upper"] < 1)
    True
    """
    data, unit = as_dataset(data, samples=samples).timed_in(time_unit), unit_name(time_unit)
    data.require_sign()
    if period is None and unit == "hours":
        data.require_hours()
    if period is None and unit not in DAY_IN:
        raise InputError(f"The length of a day in {unit} is unknown; give `period=`.")
    fixed, band = _period_or_band(DAY_IN[unit] if period is None else period)
    settings = Settings(
        method=method, period=fixed, time_unit=unit, harmonics=harmonics, moderate=moderate, fdr=fdr
    )
    adjusted, factors, strata = (
        [str(data.column(name).name) for name in _names(names)]  # as the sheet spells them
        for names in (covariates, compare, by)
    )
    fitted: dict = {"covariates=": adjusted, "compare=": factors, "harmonics=": harmonics > 1}
    lent = {"prior=": prior is not None}
    fixed_only = {"sets=": sets is not None, f"method={method!r}": method != "cosinor"}
    for job, asked, barred in [
        ("A period scan", band, [fitted, lent, fixed_only]),
        ("JTK", method == "jtk", [fitted, lent]),
        ("A comparison", factors, [lent]),
    ]:
        if asked and (given := [f"`{name}`" for some in barred for name in some if some[name]]):
            raise InputError(f"{job} cannot take {' or '.join(given)}; a plain cosinor can.")
    if reference is not None and not factors:
        raise InputError("`reference=` names a group of the column in `compare=`; give that too.")
    if len(factors) > 2 or len(strata) > 1:
        raise InputError("`compare=` takes one column or two, and `by=` one.")
    named = [*adjusted, *factors, *strata]
    if len(set(named)) < len(named):
        raise InputError(
            "A column can be in only one of `by=`, `compare=` and `covariates=`, once."
        )

    gene_sets = None if sets is None else read_sets(sets)
    earlier = None if prior is None else read_prior(prior)
    timed, lacking = complete(data, named)
    crowded = len(timed) >= _CELLS_AT_A_TIME * len(set(timed.time))
    if crowded and not timed.sheet_has("subject") and are_cells(timed):
        raise InputError(
            "These are single cells, and those of one animal or dish are not replicates. "
            "Name each cell's animal or dish in the sheet's `subject` column."
        )
    cycle = None if band else fixed
    quality = screen(timed, groups=[*strata, *factors], period=cycle, keep_suspects=keep_suspects)
    if not quality.weights.any():
        raise InputError(" ".join(quality.notes))
    if not quality.weights.all():
        timed = timed.take(quality.weights > 0)

    def analyse(part: Dataset) -> Rhythms:
        design = prepared(part, adjusted, factors)
        if band:
            return scan(design, settings, band)
        if factors:
            result = compared(design, settings, factors, _names(reference))
        else:
            result = detect(design, settings, earlier)
        return result if gene_sets is None else with_pathways(result, gene_sets)

    timed = with_symbols(timed)
    result = stratified(timed, strata[0], analyse) if strata else analyse(timed)
    return replace(result, notes=(*quality.notes, *lacking, *result.notes, *untested(result.table)))


def _names(names: Names) -> list[str]:
    if names is None:
        return []
    return [str(name) for name in names] if pd.api.types.is_list_like(names) else [str(names)]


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
