"""Whether each gene's rhythm differs between conditions."""

import re

import numpy as np
import pandas as pd
from scipy import special

from genedial import circular
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.rhythm.cosinor import WaveFit, between_subjects, describe, estimate, mahalanobis
from genedial.rhythm.design import Design
from genedial.rhythm.detection import fit, strongest, untested
from genedial.rhythm.regression import CONSTANT, OK, TOO_FEW
from genedial.rhythm.result import CHANGES, Rhythms, change_counts, hits, tabulate
from genedial.rhythm.settings import Settings
from genedial.stats.fdr import q_values

_MOST_CONDITIONS = 24
_FEW_SUBJECTS = "With so few subjects, a difference speaks for these series, not a population."
_CONTROL = re.compile(
    r"(?<![a-z])(wt|wild.?type|control|ctr?l|normal|healthy|baseline|vehicle|untreated|sham|chow"
    r"|young|nc)(?![a-z])",
    re.IGNORECASE,
)


def contrast(design: Design, settings: Settings, column: str, reference: str | None) -> Rhythms:
    """Set each group of ``column`` against the reference."""
    group = design.data.column(column).astype(str).to_numpy()
    reference, others = _order(design, column, group, reference)
    caveats, waves, courses = list(design.notes), {}, {}
    for name in [reference, *others]:
        part, samples = design.take(group == name), f"The samples of {name}"
        caveats += settings.check(part, samples)
        waves[name], courses[name] = fit(part, settings, samples)

    tables = []
    for name in others:
        pair = np.isin(group, [reference, name])
        fewest = min(courses[reference].design.subjects, courses[name].design.subjects)
        if fewest > 1 and between_subjects(both := design.take(pair)):
            difference = _across_subjects(both, group[pair] == name, settings)
            caveats.append("Differences are judged against how much the subjects disagree.")
        else:
            difference = _across_samples(waves[reference], waves[name])
            caveats += [_FEW_SUBJECTS] * (design.repeated and design.subjects > 1)
        rows = _rows(design.data, waves[reference], waves[name], difference, settings)
        tables.append(rows)
        rows.insert(rows.columns.get_loc("change"), "condition", name)
    table = pd.concat(tables, ignore_index=True)

    counts = change_counts(table)
    answer = [
        f"{name} against {reference}, with {settings.cycle} and {settings.rate}: "
        f"{listing(f'{count:,} {kind}' for kind, count in counts.loc[name].items())}."
        + strongest(hits(rows, settings.fdr))
        for name, rows in zip(others, tables, strict=True)
    ]
    return Rhythms(
        table,
        settings.method,
        settings.period,
        settings.time_unit,
        settings.fdr,
        tuple(answer),
        (*dict.fromkeys(caveats), *untested(table)),
        courses,
        reference=reference,
    )


def _order(
    design: Design, column: str, group: np.ndarray, reference: str | None
) -> tuple[str, list[str]]:
    """The reference (as asked, else one named like a control, else the first) and the rest."""
    names = list(dict.fromkeys(group))
    if not 2 <= len(names) <= _MOST_CONDITIONS:
        raise InputError(
            f"A comparison takes 2 to {_MOST_CONDITIONS} groups, "
            f"but {column} has {len(names):,}: {listing(names)}."
        )
    if reference is None:
        reference = next(filter(_CONTROL.search, names), names[0])
    else:
        reference = group[design.data.has(column, reference)][0]
    return reference, [name for name in names if name != reference]


def _across_subjects(design: Design, other: np.ndarray, settings: Settings) -> WaveFit:
    """Subjects differ in their rhythms anyway, so conditions must differ by more than they do.

    One joint fit lets a subject who is in both conditions serve as its own control.
    """
    terms = circular.harmonics(design.time, settings.harmonics, settings.period)
    nuisance = np.hstack([terms, design.covariates])
    return estimate(design, terms * other[:, None], nuisance=nuisance, between=True, hotelling=True)


def _across_samples(before: WaveFit, after: WaveFit) -> WaveFit:
    """Welch's test, since a knock-out often changes a gene's noise along with its level."""
    pair = (before, after)
    old, new = (np.nan_to_num(wave.coefficients) for wave in pair)  # a constant gene is flat
    covariances = np.nan_to_num([wave.covariance for wave in pair])
    parts, covariance = np.einsum("wgii->wg", covariances) + 1e-100, covariances.sum(axis=0)
    df = 1 / np.sum((parts / parts.sum(axis=0)) ** 2 / np.fmax([before.df, after.df], 0.5), axis=0)
    size = old.shape[1]
    p_value = special.fdtrc(size, df, mahalanobis(new - old, covariance) / size)
    status = np.where((before.status == CONSTANT) & (after.status == CONSTANT), CONSTANT, OK)
    return WaveFit(new - old, covariance, df, p_value, after.level - before.level, status)


def _rows(
    data: Dataset, before: WaveFit, after: WaveFit, difference: WaveFit, settings: Settings
) -> pd.DataFrame:
    old, new = describe(before, settings.period), describe(after, settings.period)
    status = np.where(
        (before.status == TOO_FEW) | (after.status == TOO_FEW), TOO_FEW, difference.status
    )
    p_value = np.where(status == OK, difference.p_value, np.nan)
    was, now = (
        np.where(wave.status == CONSTANT, 0, shape["amplitude"])
        for wave, shape in [(before, old), (after, new)]
    )
    differs = q_values(p_value) <= settings.fdr
    # Once a difference is established, each side needs only its own uncorrected test.
    had, has = (wave.p_value <= settings.fdr for wave in (before, after))
    q_before, q_after = q_values(before.p_value), q_values(after.p_value)
    both = (q_before <= settings.fdr) & (q_after <= settings.fdr)
    classes = [
        differs & has & ~had & (was < now / 2),
        differs & had & ~has & (now < was / 2),
        differs,
        both & (p_value > settings.fdr) & (_upper_bound(difference) < _size(before, after) / 2),
        status == OK,
    ]
    shift = circular.difference(new["peak"], old["peak"], settings.period)
    columns = {
        "peak": new["peak"],
        "amplitude": now,
        "mesor": new["mesor"],
        "change": np.select(classes, CHANGES, None),  # type: ignore[call-overload]
        "shift": np.where(had & has, shift, np.nan),
        "rhythm_q_value": q_after,
        "reference_peak": old["peak"],
        "reference_amplitude": was,
        "reference_mesor": old["mesor"],
        "reference_q_value": q_before,
    }
    return tabulate(data, p_value, status, columns)


def _size(*waves: WaveFit) -> np.ndarray:
    """The mean length of the waves' coefficients; for one harmonic, their mean amplitude."""
    return np.mean([np.linalg.norm(wave.coefficients, axis=1) for wave in waves], axis=0)


def _upper_bound(difference: WaveFit) -> np.ndarray:
    """The one-sided 95% bound on the size of the difference."""
    size = _size(difference)
    direction = difference.coefficients / np.maximum(size, 1e-300)[:, None]
    return size + difference.margin(direction, confidence=0.9)
