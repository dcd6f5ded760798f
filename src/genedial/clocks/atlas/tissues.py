"""The atlas's tables: level profiles of studies, and the rhythms of tissues."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from genedial.clocks.atlas.levels import LevelFit, LevelRegression
from genedial.clocks.atlas.priors import AtlasPriors
from genedial.record import Array, Packed, Record, Shape

_USUAL_LEVEL, _USUAL_SCALE = 4.5, 0.8  # as in log2 CPM


@dataclass(frozen=True)
class Tissue:
    """One tissue's genes, in log2.

    Attributes
    ----------
    curve
        Each gene's coefficients of the cosine and the sine of the phase; 0 where they are noise.
    noise
        The SD between samples of one study, about the curve.
    offset
        The SD of the level between studies.
    curve_sd
        The SD of either coefficient between studies.
    """

    name: str
    genes: tuple[str, ...]
    level: np.ndarray
    curve: np.ndarray
    noise: np.ndarray
    offset: np.ndarray
    curve_sd: np.ndarray

    def strongest(self, count: int) -> np.ndarray:
        """The positions of the genes with the clearest rhythms, best first."""
        signal = (self.curve**2).sum(axis=0) / (self.noise**2 + self.curve_sd**2 + 0.01)
        return np.argsort(-signal, kind="stable")[:count]


class Tissues(Record):
    """Everything that an atlas knows, with the clock genes first.

    Attributes
    ----------
    profiles, tissue, prior
        For each tissue of each study: its genes' levels, its place in ``names``, and its share of
        the blend before a sample is seen.
    foreign
        For each profile, 0 if it is of the atlas's species, or else a number for its own.
    offset
        The relative SD of each gene's level about the blend of other studies' profiles.
    curves, noise, curve_sd
        As in ``Tissue``, for each of ``names``.
    clock_curves
        The clock genes' first two harmonics.
    """

    priors: AtlasPriors
    names: Annotated[tuple[str, ...], Field(min_length=1), Shape("tissues")]
    profiles: Annotated[Packed, Shape("profiles", "genes")]
    tissue: Annotated[tuple[int, ...], Field(min_length=1), Shape("profiles")]
    prior: Annotated[Array, Shape("profiles")]
    foreign: tuple[Annotated[int, Field(ge=0, le=100)], ...] = ()
    offset: Annotated[Packed, Shape("genes")]
    curves: Annotated[Packed, Shape("tissues", 2, "genes")]
    noise: Annotated[Packed, Shape("tissues", "genes")]
    curve_sd: Annotated[Packed, Shape("tissues", "genes")]
    clock_curves: Annotated[Array, Shape("tissues", 4, "clock")]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 <= min(self.tissue) <= max(self.tissue) < len(self.names):
            raise ValueError("a profile is of no known tissue")
        if len(self.foreign) not in (0, len(self.tissue)):
            raise ValueError("the profiles and their species do not match")
        if (self.offset <= 0).any():
            raise ValueError("the offsets must be positive")
        return self

    @property
    def clock(self) -> int:
        """How many clock genes there are."""
        return self.clock_curves.shape[2]

    @cached_property
    def _floats(self) -> dict[str, np.ndarray]:
        tables = ("profiles", "offset", "curves", "noise", "clock_curves")
        return {name: getattr(self, name).astype(np.float32) for name in tables}

    def keep(self, genes: np.ndarray) -> "Tissues":
        """With these genes alone, which must include the clock genes."""
        tables = ("profiles", "offset", "curves", "noise", "curve_sd")
        kept = {name: getattr(self, name)[..., genes] for name in tables}
        return Tissues.model_construct(**{n: getattr(self, n) for n in Tissues.model_fields} | kept)

    def regression(self, present: np.ndarray, *, within_species: bool = False) -> LevelRegression:
        """For samples that have just these genes. Phases are read ``within_species``."""
        clock = int(present[: self.clock].sum())
        profiles, offset = self._floats["profiles"][:, present], self._floats["offset"][present]
        foreign = np.array(self.foreign) if within_species else None
        return LevelRegression(self.priors, profiles, offset, self.prior, clock, foreign)

    def weights(self, shares: np.ndarray) -> np.ndarray:
        """Each tissue's weight, from the profiles' shares. Squaring mutes a platform's echo."""
        squares = (shares @ np.eye(len(self.names))[list(self.tissue)]) ** 2
        return squares / squares.sum(axis=-1, keepdims=True)

    def stretch(self, regression: LevelRegression, fit: LevelFit) -> np.ndarray:
        """Each sample's contrast between genes, over that of its tissue's studies."""
        own = self.weights(fit.shares)[:, self.tissue] / np.bincount(self.tissue)[list(self.tissue)]
        usual = own @ regression.contrast(regression.profiles) / own.sum(axis=1)
        return (fit.contrast / (usual + 1e-9)).astype(np.float32)

    def blend(self, table: str, weights: np.ndarray) -> np.ndarray:
        """One of the tissues' tables, mixed by each row of ``weights``."""
        usual = np.bincount(self.tissue, self.prior, len(self.names))
        weights = (1 - self.priors.from_others) * weights + self.priors.from_others * usual
        return np.tensordot(weights.astype(np.float32), self._floats[table], 1)

    def named(self, place: int, genes: tuple[str, ...]) -> Tissue:
        """The tissue at this place in ``names``; with the levels of all, if it has none."""
        own = self.prior * (1e-9 + np.equal(self.tissue, place))
        level = own / own.sum() @ self._floats["profiles"] + _USUAL_LEVEL
        return self._tissue(np.eye(len(self.names))[place], genes, level, _USUAL_SCALE)

    def nearest(self, values: np.ndarray, genes: tuple[str, ...]) -> Tissue:
        """The blend that fits the mean of these samples, or that of all if they show no tissue."""
        present = ~np.isnan(values).all(axis=0)
        mean = np.asarray(np.nanmean(values[:, present], axis=0), np.float32)
        shares, scale, fitted = self.prior, 1.0, None
        if np.count_nonzero(present[self.clock :]) > self.priors.least_genes:
            fit = self.regression(present).fit(mean[None])
            shares, scale, fitted = fit.shares[0], fit.scale[0], mean - fit.residuals[0]
        level = shares @ self._floats["profiles"]
        level += (mean - level[present]).sum() / max(len(mean), 1)
        if fitted is not None:
            level[present] = fitted
        return self._tissue(self.weights(shares), genes, level, scale)

    def _tissue(
        self, weights: np.ndarray, genes: tuple[str, ...], level: np.ndarray, scale: float
    ) -> Tissue:
        curve, noise, curve_sd = (
            np.tensordot(weights, table, 1) for table in (self.curves, self.noise, self.curve_sd)
        )
        name, offset = self.names[weights.argmax()], scale * self.offset.astype(float)
        return Tissue(name, genes, level, curve, noise, offset, curve_sd)


def compact(table: np.ndarray, step: float) -> np.ndarray:
    """Rounded to a step far below the table's own error, so that it deflates well."""
    return (np.rint(table / step) * step + 0.0).astype(np.float16)
