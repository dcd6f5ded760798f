"""The rhythms and noise that a new study will meet, from a pilot or from a built-in model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from genedial import circular
from genedial.clocks.atlas.model import AtlasModel
from genedial.data import Dataset
from genedial.errors import InputError, listing
from genedial.genes import match
from genedial.plan.schedules import PEAKS, information
from genedial.rhythm import rhythms
from genedial.rhythm.compare.contrasts import controls_among
from genedial.rhythm.design.samples import varies_within
from genedial.stats.groups import centred_by

_NONCENTRALITIES = np.r_[0, np.geomspace(1, 4000, 30)]
_P_EDGES = np.r_[np.linspace(1, 0.1, 10), np.geomspace(0.05, 1e-40, 80)]
_SIGNALS = np.geomspace(1e-3, 1e3, 41)
_QUANTILES = np.linspace(0.025, 0.975, 20)
_ROUNDS = 300
_USUAL_LENT_DF = 4
_SURE = 0.01  # the false discovery rate at which a pilot must show some rhythm
_ONE_GROUP = "Plan from one group, chosen with `where=`."
_ON_GROUPS = re.compile(r"(Give )?`by=.*")


@dataclass(frozen=True, eq=False)
class Transcriptome:
    """Genes, counted by the strength of their rhythm (rows) and the hour of their peak (columns).

    Attributes
    ----------
    signal
        The square of amplitude over noise.
    noise
        Evenly spaced quantiles of the genes' SDs about their waves.
    lent_df
        The degrees of freedom that moderation adds to each gene's.
    draws
        How many samples a subject gives, where errors are judged between subjects.
    """

    source: str
    signal: np.ndarray
    genes: np.ndarray
    noise: np.ndarray
    lent_df: float
    notes: tuple[str, ...]
    draws: float | None = None

    def df(self, samples: int) -> float:
        """The degrees of freedom of the error in a group of this size."""
        return self.lent_df + (2 * (samples / self.draws - 1) if self.draws else samples - 3)


def rejected(level: np.ndarray, df: float, noncentrality: np.ndarray) -> np.ndarray:
    """The chance that the cosinor's F test gives a p-value under ``level``."""
    critical = df / 2 * np.expm1(-2 / df * np.log(level))
    kept = special.ncfdtr(2, df, np.minimum(noncentrality, 1e5), critical)
    return 1 - np.nan_to_num(kept)  # SciPy gives NaN for some chances that underflow


def of_pilot(
    data: Dataset, covariates: str | Sequence[str], *, keep_suspects: bool
) -> Transcriptome:
    """The true rhythms that would give the p-values of ``rhythms`` on this pilot."""
    data, chosen = _one_group(data, covariates)
    try:
        result = rhythms(data, covariates=covariates, keep_suspects=keep_suspects, fdr=_SURE)
    except InputError as error:
        raise InputError(_ON_GROUPS.sub(_ONE_GROUP, str(error))) from None
    notes = [*chosen, *(_ON_GROUPS.sub("", note).strip() for note in result.notes)]
    design = (wave := result.courses[""]).design
    if not (tested := np.isfinite(wave.p_value)).any():
        raise InputError("No gene of the pilot varies, so it shows neither rhythms nor noise.")

    between, lent = design.between_subjects, wave.lent_df[tested]
    df = 2 * wave.df[tested] + lent if between else wave.df[tested]
    terms = centred_by(circular.to_unit(design.time), design.series)
    scatter = terms.T @ terms
    variance = np.einsum("gii->g", wave.covariance[tested]) / np.trace(np.linalg.inv(scatter))

    rank = np.searchsorted(-_P_EDGES[1:], -wave.p_value[tested])
    seen = _counted(rank, len(_P_EDGES), wave.coefficients[tested])
    genes = _unmixed(seen.sum(axis=1), float(np.median(df))).T @ seen
    signal = _NONCENTRALITIES[:, None] / information(scatter)
    if result.hits().empty:
        # Genes move together, so a mere excess of small p-values is common without any rhythm.
        signal = np.zeros_like(signal)
        notes.insert(
            0,
            "No gene clearly cycles in the pilot, so none is promised, and power rests on its "
            "noise alone. A larger pilot may show rhythms, or plan with `model=` instead.",
        )
    draws = len(design.time) / design.subjects if between else None
    if draws:
        notes.append(f"Each subject is taken to give {draws:.2g} samples across the times planned.")
    source = f"a pilot of {len(design.time):,} samples"
    noise, lent = np.quantile(np.sqrt(variance), _QUANTILES), np.median(lent)
    return Transcriptome(source, signal, genes, noise + 1e-9, float(lent), tuple(notes), draws)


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
        notes.append(f"The plan rests on the {name} {control} alone; `where=` chooses another.")
    return data, notes


def of_model(model: object, name: str | None, wanted: Sequence[str]) -> Transcriptome:
    """A tissue of an atlas, whose waves are already shrunk; ``wanted`` are the genes to measure."""
    if not isinstance(model, AtlasModel):
        raise InputError("This model has no tissues. Use mouse, human-tissue or arabidopsis.")
    if name is None:
        raise InputError(f"Give a pilot, or a `tissue=`: {listing(sorted(model.tissues), 40)}.")
    tissue, notes = model.tissue(name), []
    rows = np.arange(len(tissue.genes))
    if len(wanted):
        found = match(wanted, tissue.genes, available_species=model.species)
        rows = np.unique([row for rows in found.columns for row in rows])
        if not len(rows):
            raise InputError(f"None of the genes asked for is in the model. {found.describe()}")
        notes.append(found.describe())
    curve, noise = tissue.curve.T[rows].astype(float), np.maximum(tissue.noise[rows], 0.01)
    # A study's own wave scatters about the model's, which adds to its size on average. The scatter
    # is also wide where the model knows nothing, so it may add no more than is known.
    square = (curve**2).sum(axis=1)
    square += np.minimum(2 * tissue.curve_sd[rows] ** 2, square)
    strength = np.log(square / noise**2 + 1e-9)
    rank = np.interp(strength, np.log(_SIGNALS), np.arange(len(_SIGNALS))).round().astype(int)
    notes.append(
        "The model rests on few studies of each tissue, some of other species, and has only the "
        "rhythms that those could show. Noise differs widely between labs: a pilot tells yours."
    )
    return Transcriptome(
        f"the model's {tissue.name}",
        _SIGNALS[:, None],
        _counted(rank, len(_SIGNALS), curve),
        np.quantile(noise, _QUANTILES),
        _USUAL_LENT_DF if len(rows) >= 30 else 0,
        tuple(notes),
    )


def _counted(rank: np.ndarray, ranks: int, coefficients: np.ndarray) -> np.ndarray:
    """How many genes there are of each rank and each hour of peak."""
    hour = circular.from_unit(coefficients).round().astype(int) % len(PEAKS)
    return np.bincount(rank * len(PEAKS) + hour, minlength=ranks * len(PEAKS)).reshape(ranks, -1)


def _unmixed(seen: np.ndarray, df: float) -> np.ndarray:
    """For each bin of p-values, the chance of each true noncentrality.

    Their mixture is fitted to all genes by maximum likelihood. A pilot's strongest genes are in
    part its luckiest, and this takes the luck away.
    """
    below = rejected(_P_EDGES[:, None], df, _NONCENTRALITIES)
    chances = np.maximum(-np.diff(below, axis=0, append=0), 1e-14)
    shares = np.r_[len(_NONCENTRALITIES), np.ones(len(_NONCENTRALITIES) - 1)]
    for _ in range(_ROUNDS):
        shares *= (seen / (chances @ shares)) @ chances
        shares += 1e-30
    return chances * shares / (chances @ shares)[:, None]
