"""Which genes cycle with a given period."""

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.rhythm.design import Design
from genedial.rhythm.design.normalisation import FEWEST_READS
from genedial.rhythm.fit import jtk
from genedial.rhythm.fit.cosinor import cosinor
from genedial.rhythm.fit.curves import GroupCurves
from genedial.rhythm.fit.synchrony import synchronicity
from genedial.rhythm.fit.waves import TOO_FEW
from genedial.rhythm.fit.weights import weighted
from genedial.rhythm.prior import prior_weights
from genedial.rhythm.result import Rhythms
from genedial.rhythm.settings import Settings
from genedial.rhythm.table import strongest, tabulate, weighted_q_values

_NAMES = {"cosinor": "cosinor", "jtk": "JTK_CYCLE", "population": "population cosinor"}


def detect(design: Design, settings: Settings, prior: pd.DataFrame | None = None) -> Rhythms:
    """Test every gene for a rhythm that the series share."""
    wave, notes = fit(design, settings)
    if design.between_subjects:
        notes.append(
            f"Errors come from how much the {design.subjects:,} subjects disagree, so this finds "
            'the rhythms that they share. `by="subject"` gives an answer for each.'
        )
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
        weights, note = prior_weights(prior, wave)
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
    return Rhythms(pd.DataFrame(table), *said, {"": wave}, **vars(settings))


def fit(
    design: Design, settings: Settings, samples: str = "The samples"
) -> tuple[GroupCurves, list[str]]:
    """The cosinor of every gene and its caveats, or an error if none can be fitted."""
    notes = _checked(design, settings, samples)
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
    return wave, notes


def _checked(design: Design, settings: Settings, samples: str) -> list[str]:
    """Refuse a design that cannot show a wave; return the caveats of one that can."""
    turns, harmonics = np.unique(design.turns(settings.period)), settings.harmonics
    advice, needed = "Check `period=` and `time_unit=`.", 2 * harmonics + 1
    if (phases := len(turns)) < needed:
        raise InputError(
            f"{samples} fall at {phases} distinct time{'s' * (phases > 1)} in {settings.cycle}; "
            f"{needed} are needed to fit {harmonics} harmonic{'s' * (harmonics > 1)}. {advice}"
        )
    coverage = 1 - np.diff(turns, append=turns[0] + 1).max()  # all but the widest gap
    covered = f"{samples} cover {coverage:.0%} of {settings.cycle}"
    if coverage < 0.25:
        raise InputError(f"{covered}, too little to tell a rhythm from a trend. {advice}")
    subjects = design.subjects if design.between_subjects else 0
    if settings.method == "population" and subjects < needed:
        raise InputError(
            f"Population cosinor needs {needed} or more subjects, each sampled repeatedly. "
            'Name them in the sheet\'s `subject` column, or use `method="cosinor"`.'
        )
    if settings.method == "jtk" and subjects == 2:
        raise InputError(
            "With two subjects, JTK cannot tell their drifts from a rhythm; the cosinor can. "
            "If each sample is a different animal, leave `subject` out of the sheet."
        )
    return [f"{covered}, so a trend can pass for a rhythm."] if coverage < 0.499 else []
