"""Which genes cycle with a given period."""

import numpy as np
import pandas as pd

from genedial.errors import InputError, listing
from genedial.rhythm.cosinor import WaveFit, between_subjects, cosinor, describe
from genedial.rhythm.design import Design
from genedial.rhythm.jtk import jtk
from genedial.rhythm.regression import OK, TOO_FEW
from genedial.rhythm.result import GroupCurves, Rhythms, hits, tabulate
from genedial.rhythm.settings import Settings
from genedial.rhythm.synchrony import synchronicity

_NAMES = {"cosinor": "cosinor", "jtk": "JTK_CYCLE", "population": "population cosinor"}


def detect(design: Design, settings: Settings) -> Rhythms:
    """Test every gene for a rhythm that the series share."""
    caveats = [*design.notes, *settings.check(design), *_pooling(design, settings)]
    wave, course = fit(design, settings)
    columns, p_value = describe(wave, settings.period), wave.p_value
    if settings.method == "jtk":
        ranks = jtk(design, settings.period)
        ranks = {name: np.where(wave.status == OK, ranks[name], np.nan) for name in ranks}
        p_value = ranks.pop("p_value")
        columns = {"amplitude": columns["amplitude"], "mesor": columns["mesor"], **ranks}
    synchrony = synchronicity(design, settings.period)
    if not np.isnan(synchrony).all():
        columns["synchronicity"] = synchrony
    table = tabulate(design.data, p_value, wave.status, columns)

    found = hits(table, settings.fdr)
    answer = (
        f"{len(found):,} of {table['p_value'].count():,} genes cycle with {settings.cycle}, "
        f"by {_NAMES[settings.method]} {settings.rate}.{strongest(found)}"
    )
    return Rhythms(
        table,
        settings.method,
        settings.period,
        settings.time_unit,
        settings.fdr,
        (answer,),
        (*caveats, *untested(table)),
        {"": course},
    )


def fit(
    design: Design, settings: Settings, samples: str = "The samples"
) -> tuple[WaveFit, GroupCurves]:
    """The cosinor of every gene, or an error if there is none that it can be fitted to."""
    wave = cosinor(
        design,
        settings.period,
        harmonics=settings.harmonics,
        population=settings.method == "population",
        moderate=settings.moderate and settings.method != "jtk",
    )
    if (wave.status == TOO_FEW).all():
        cause = "or the covariates" if design.covariates.size else "of the series"
        raise InputError(
            f"{samples} cannot show a rhythm: they are too few ({len(design.time)} in "
            f"{len(design.names)} series), or time cannot be told from the levels {cause}."
        )
    period = np.full(len(wave.level), settings.period)
    return wave, GroupCurves(design, period, wave.level, wave.coefficients)


def strongest(found: pd.DataFrame) -> str:
    """A sentence that names the first genes, to follow another."""
    names = found.get("symbol", found["gene"]).unique()[:6]
    return f" Strongest: {listing(names)}." if len(names) else ""


def untested(table: pd.DataFrame) -> list[str]:
    """A sentence on the rows that have no test, if there are any."""
    counts = table["status"][table["p_value"].isna()].value_counts()
    reasons = ", ".join(f"{count:,} ({status})" for status, count in counts.items())
    return [f"Not tested: {reasons}."] if reasons else []


def _pooling(design: Design, settings: Settings) -> list[str]:
    notes, sheet = [], design.data.samples
    if len(design.names) > 1:
        notes.append(f"Each of the {len(design.names):,} series has its own level.")
    if design.repeated and design.subjects > 1:
        if settings.method == "jtk":
            notes.append(
                "JTK takes a subject's samples to be independent, so slow drifts can pass for "
                "rhythms; the cosinor does not."
            )
        elif between_subjects(design):
            notes.append(f"Errors come from how much the {design.subjects:,} subjects disagree.")
        else:
            notes.append("The tests and intervals speak for these two subjects, not a population.")
    if "condition" in sheet and 1 < sheet["condition"].nunique() <= len(design.names):
        notes.append(
            f"The conditions {listing(sheet['condition'].dropna().unique())} share one fit; "
            '`where=` picks one, and `compare="condition"` tests their difference.'
        )
    return notes
