"""Which genes cycle with a given period."""

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.rhythm.curves import GroupCurves
from genedial.rhythm.design import Design
from genedial.rhythm.design.normalisation import FEWEST_READS
from genedial.rhythm.fit import jtk
from genedial.rhythm.fit.cosinor import cosinor
from genedial.rhythm.fit.synchrony import synchronicity
from genedial.rhythm.fit.waves import TOO_FEW, WaveFit
from genedial.rhythm.fit.weights import weighted
from genedial.rhythm.prior import prior_weights
from genedial.rhythm.result import Rhythms
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import strongest, tabulate, weighted_q_values

_NAMES = {"cosinor": "cosinor", "jtk": "JTK_CYCLE", "population": "population cosinor"}


def detect(design: Design, settings: Settings, prior: pd.DataFrame | None = None) -> Rhythms:
    """Test every gene for a rhythm that the series share."""
    notes = settings.check(design)
    if design.between_subjects:
        notes.append(
            f"Errors come from how much the {design.subjects:,} subjects disagree, so this finds "
            'the rhythms that they share. `by="subject"` gives an answer for each.'
        )
    wave, course = fit(design, settings)
    p_value = wave.p_value
    if settings.method == "jtk":
        ranks = jtk.jtk(design, settings.period)
        if design.between_subjects:
            across = jtk.across_subjects(design, settings.period)
            ranks["p_value"] = np.maximum(ranks["p_value"], np.nan_to_num(across, nan=1))
        ranks = {name: np.where(np.isnan(p_value), np.nan, ranks[name]) for name in ranks}
        p_value = ranks.pop("p_value")
        columns = {"amplitude": np.hypot(*wave.coefficients.T), "mesor": wave.level, **ranks}
    else:
        columns = wave.columns(settings.period)
    if prior is not None:
        weights, note = prior_weights(prior, design.data, wave, settings.period)
        columns["q_value"] = weighted_q_values(p_value, weights)
        notes.append(note)
    synchrony = synchronicity(design, settings.period)
    if not np.isnan(synchrony).all():
        columns["synchronicity"] = synchrony
    table = tabulate(design.data, p_value, wave.status, columns)

    found = np.sum(table["q_value"] <= settings.fdr)
    answer = (
        f"{found:,} of {np.isfinite(p_value).sum():,} genes cycle with {settings.cycle}, "
        f"by {_NAMES[settings.method]} {settings.rate}.{strongest(table, settings.fdr)}"
    )
    said = (answer,), (*notes, *design.notes)
    return Rhythms(pd.DataFrame(table), *settings.shown, *said, {"": course})


def fit(
    design: Design, settings: Settings, samples: str = "The samples"
) -> tuple[WaveFit, GroupCurves]:
    """The cosinor of every gene, or an error if there is none that it can be fitted to."""
    if not design.expressed.any():
        raise InputError(f"No gene has {FEWEST_READS} reads in a third of the samples.")
    if settings.method != "jtk":
        design = weighted(design, settings.period)
    wave = cosinor(
        design,
        settings.period,
        harmonics=settings.harmonics,
        population=settings.method == "population",
        moderate=settings.moderate and settings.method != "jtk",
    )
    if np.isnan(wave.level).all() and TOO_FEW in wave.status:
        cause = "or the covariates" if design.covariates.size else "of the series"
        raise InputError(
            f"{samples} cannot show a rhythm: they are too few ({len(design.time)} in "
            f"{len(design.names)} series), or time cannot be told from the levels {cause}."
        )
    period = np.full(len(wave.level), settings.period)
    return wave, GroupCurves(design, period, wave.level, wave.coefficients, wave)
