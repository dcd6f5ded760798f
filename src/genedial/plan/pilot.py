"""The rhythms and noise that a pilot study shows, less its luck."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from genedial import circular
from genedial.circular import DAY
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.plan.schedules import Hours, even, information
from genedial.plan.transcriptome import QUANTILES, Transcriptome, counted, rejected
from genedial.rhythm import rhythms
from genedial.rhythm.compare.contrasts import controls_among
from genedial.rhythm.design import Design
from genedial.rhythm.design.samples import varies_within
from genedial.rhythm.fit.cosinor import cosinor
from genedial.rhythm.fit.curves import GroupCurves
from genedial.stats.fdr import q_values
from genedial.stats.groups import centred_by
from genedial.stats.harmonic import least_squares
from genedial.stats.mixture import expected_members

_NONCENTRALITIES = np.r_[0, np.geomspace(1, 4000, 30)]
_P_EDGES = np.r_[np.linspace(1, 0.1, 10), np.geomspace(0.05, 1e-40, 80)]
_ROUNDS = 300
_SURE, _SURE_ALONE = 0.01, 1e-4  # false discovery rates: without the strongest gene, and with it
_ONE_GROUP = "Plan from one group, chosen with `genedial.read(data, where=)`."
_ANOTHER = "Choose another with `genedial.read(data, where=)`."
_ON_GROUPS = re.compile(r"(Give )?`by=.*")


def of_pilot(
    data: Dataset, covariates: str | Sequence[str], hours: Hours, *, keep_suspects: bool
) -> Transcriptome:
    """The true rhythms behind this pilot's p-values, as a study of ``hours`` would fit them."""
    data, chosen = _one_group(data, covariates)
    data = replace(data, sign_unknown=False)  # power does not depend on the sign
    try:
        result = rhythms(data, covariates=covariates, keep_suspects=keep_suspects)
    except InputError as error:
        raise InputError(_ON_GROUPS.sub(_ONE_GROUP, str(error))) from None
    notes = [*chosen, *(_ON_GROUPS.sub("", note).strip() for note in result.notes)]
    design = (wave := result.courses[""]).design
    if not (tested := np.isfinite(wave.p_value)).any():
        raise InputError("No gene of the pilot varies, so it shows neither rhythms nor noise.")

    errors = np.einsum("gii->g", wave.covariance[tested])
    noise = np.quantile(np.sqrt(errors / np.trace(np.linalg.inv(_scatter(design)))), QUANTILES)
    signal, genes = _strengths(_within(hours, wave) if hours else wave)
    # With no rhythm, genes that move together often give an excess of small p-values, and an
    # outlying value now and then gives one discovery.
    p_value = np.sort(wave.p_value[tested])
    if not ((q_values(p_value[1:]) <= _SURE).any() or q_values(p_value)[0] <= _SURE_ALONE):
        signal = np.zeros_like(signal)
        notes.insert(
            0,
            "The pilot does not clearly show rhythms, so no gene is promised, and power rests on "
            "its noise alone. A larger pilot may show some, or plan with `model=` instead.",
        )
    draws = len(design.time) / design.subjects if design.between_subjects else None
    if draws:
        notes.append(f"Each subject is taken to give {draws:.2g} samples across the times planned.")
    source = f"a pilot of {len(design.time):,} samples"
    lent = float(np.median(wave.lent_df[tested]))
    return Transcriptome(source, signal, genes, noise + 1e-9, lent, tuple(notes), draws)


def _within(hours: Hours, wave: GroupCurves) -> GroupCurves:
    """The waves that would be fitted to part of a day, where the pilot has the times to tell.

    There a 24-hour wave takes up most of a 12-hour one, so a gene's shape counts as its rhythm.
    Adjusting the pilot for only the rest of the 12-hour wave gives it the same fit.
    """
    design, planned = wave.design, circular.harmonics(even(25, hours), 2)
    planned -= planned.mean(axis=0)
    taken_up, terms = least_squares(*np.hsplit(planned, 2)), circular.harmonics(design.time, 2)
    rest = terms[:, 2:] - terms[:, :2] @ taken_up
    design = replace(design, covariates=np.hstack([design.covariates, rest - rest.mean(axis=0)]))
    again = cosinor(design, DAY)
    return again if np.isfinite(again.df).sum() > np.isfinite(wave.df).sum() / 2 else wave


def _scatter(design: Design) -> np.ndarray:
    """The sums of squares and products that the levels and covariates leave of a wave's terms."""
    terms = centred_by(np.hstack([circular.to_unit(design.time), design.covariates]), design.series)
    wave, others = np.hsplit(terms, [2])
    return wave.T @ (wave - others @ np.linalg.lstsq(others, wave)[0])


def _strengths(wave: GroupCurves) -> tuple[np.ndarray, np.ndarray]:
    """The ``signal`` and ``genes`` of a Transcriptome."""
    tested = np.isfinite(wave.p_value)
    df = wave.df if wave.subjects is None else 2 * wave.df + wave.lent_df
    rank = np.searchsorted(-_P_EDGES[1:], -wave.p_value[tested])
    seen = counted(rank, len(_P_EDGES), wave.coefficients[tested])
    genes = _unmixed(seen.sum(axis=1), float(np.median(df[tested]))).T @ seen
    return _NONCENTRALITIES[:, None] / information(_scatter(wave.design)), genes


def _one_group(data: Dataset, covariates: str | Sequence[str]) -> tuple[Dataset, list[str]]:
    """The pilot's controls, since no one fit describes the rhythms of several groups."""
    notes = []
    for name in filter(data.samples.__contains__, ("tissue", "cell_type", "genotype", "condition")):
        codes, kinds = pd.factorize(np.array([*map(str, data.samples[name])], object))
        if len(kinds) == 1 or name in covariates or not varies_within(codes, data.time).all():
            continue
        if name in ("tissue", "cell_type"):
            raise InputError(f"The pilot mixes {name} ({listing(kinds, 4)}). {_ONE_GROUP}")
        control = controls_among(list(kinds))[0]
        data = data.take(kinds[codes] == control)
        notes.append(f"The plan rests on the {name} {control} alone. {_ANOTHER}")
    return data, notes


def _unmixed(seen: np.ndarray, df: float) -> np.ndarray:
    """For each bin of p-values, the chance of each true noncentrality.

    Their mixture is fitted to all genes by maximum likelihood. A pilot's strongest genes are in
    part its luckiest, and this takes the luck away.
    """
    below = rejected(_P_EDGES[:, None], df, _NONCENTRALITIES)
    chances = np.maximum(-np.diff(below, axis=0, append=0), 1e-14)
    start = np.r_[len(_NONCENTRALITIES), np.ones(len(_NONCENTRALITIES) - 1)]
    shares = expected_members(chances, seen, rounds=_ROUNDS, prior=1e-30, start=start)
    return chances * shares / (chances @ shares)[:, None]
