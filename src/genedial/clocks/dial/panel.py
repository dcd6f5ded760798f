"""Choose dial's genes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from genedial import circular
from genedial.cycle.curves import Cycle, precision
from genedial.cycle.fitting import RIDGE, TimedDraws, fit_cycle
from genedial.errors import InputError
from genedial.stats.groups import centred_by, means_by
from genedial.stats.harmonic import least_squares

_BLOCK_CELLS = 2**17
_LEAST_SHARE = 0.25


@dataclass(frozen=True)
class Recipe:
    """How to make a cycle: from the best ``candidates`` genes, pruned to any ``size``.

    The rest are ``Dial``'s settings, with genes as their columns.
    """

    harmonics: int
    candidates: int
    size: int | None = None
    include: Sequence[int] = ()
    omit: Sequence[int] = ()
    min_level: float | None = None
    housekeepers: int = 0

    def fit(self, timed: TimedDraws, rows: np.ndarray) -> tuple[np.ndarray, Cycle]:
        """The columns chosen from these rows alone, with housekeepers last, and their cycle."""
        values = timed.draws.values
        allowed = np.ones(values.shape[1], bool)
        if self.min_level is not None:
            allowed = means_by(values[rows], 0 * rows)[0] >= self.min_level
        allowed[[*self.omit, *self.include]] = False
        ranked = rank_by_signal(timed, rows)
        genes = np.array([*self.include, *ranked[allowed[ranked]][: self.candidates]], int)
        genes = genes[: max(self.candidates, len(self.include))]
        if len(genes) < 3:
            raise InputError(
                "Fewer than three genes vary and are measured in enough samples"
                + ", and reach min_level" * (self.min_level is not None)
                + "."
            )
        if self.housekeepers:
            genes = self._with_housekeepers(genes, timed.take(rows), allowed)
        cycle = fit_cycle(timed.keep(genes).take(rows), self.harmonics)
        if self.size and len(genes) > self.size + self.housekeepers:
            fixed = np.isin(genes, self.include) | (np.arange(len(genes))[::-1] < self.housekeepers)
            genes = genes[prune(cycle, self.size + self.housekeepers, fixed)]
            cycle = fit_cycle(timed.keep(genes).take(rows), self.harmonics)
        return genes, cycle

    def _with_housekeepers(
        self, genes: np.ndarray, timed: TimedDraws, allowed: np.ndarray
    ) -> np.ndarray:
        """Add the genes that vary least. A gene that is barely detected only seems steady."""
        values = timed.draws.values
        level = values.mean(axis=0)  # NaN, and so never chosen, with any gap
        pool = np.flatnonzero(allowed & (level >= np.nanmedian(values[:, genes])))
        if len(pool) < 2 * self.housekeepers:
            raise InputError(
                f"Too few genes are well expressed in every sample to choose {self.housekeepers} "
                "housekeepers from."
            )
        changes = centred_by(values[:, pool], timed.study)
        changes -= np.median(changes, axis=1, keepdims=True)  # each sample's loading
        steady = pool[np.argsort(changes.var(axis=0), kind="stable")[: self.housekeepers]]
        return np.concatenate([genes[~np.isin(genes, steady)], steady])


def rank_by_signal(timed: TimedDraws, rows: np.ndarray) -> np.ndarray:
    """The usable genes, best first, by their rhythm against all other variation within studies.

    Only ``rows`` are looked at. A gene that many samples lack is marked down in proportion.
    """
    study = timed.study[rows]
    terms = np.column_stack(
        [circular.to_unit(timed.phase[rows], 1.0), study[:, None] == np.unique(study)]
    )
    values, step = timed.draws.values, max(64, _BLOCK_CELLS // len(rows))
    blocks = (values[rows, start : start + step] for start in range(0, values.shape[1], step))
    score = np.concatenate([_signal(terms, block) for block in blocks])
    return np.argsort(-score, kind="stable")[: np.count_nonzero(score)]


def _signal(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    ridge: Any = np.where(np.arange(terms.shape[1]) < 2, RIDGE, 1e-9)  # the levels are free
    fit = least_squares(terms, values, ridge=ridge)
    values -= terms @ fit
    values[missing := np.isnan(values)] = 0
    seen, power = len(values) - missing.sum(axis=0), fit[0] ** 2 + fit[1] ** 2
    left = np.einsum("ij,ij->j", values, values) + RIDGE * power
    usable = (seen >= max(_LEAST_SHARE * len(values), 6)) & (left > 1e-8 * seen)
    return np.where(usable, power * seen**2, 0) / np.maximum(left, 1e-12)


def prune(cycle: Cycle, size: int, fixed: np.ndarray) -> np.ndarray:
    """The ``size`` genes that fix phase best together, found by dropping the least missed.

    The best genes one by one often peak at the same hour, and leave other hours blind. Those
    that ``fixed`` marks stay.
    """
    kept = np.arange(len(cycle.level))
    while len(kept) > size:
        loss = np.where(fixed[kept], np.inf, _variance_without(cycle.keep(kept)))
        kept = np.delete(kept, loss.argmin())
    return kept


def _variance_without(cycle: Cycle) -> np.ndarray:
    """The variance of a single draw's estimated (cos, sin) if each gene in turn were left out."""
    inverse, _ = precision(cycle.spread())
    pull = inverse @ cycle.curve[:2].T
    lost = pull[:, :, None] * pull[:, None] / np.diag(inverse)[:, None, None]
    information = cycle.curve[:2] @ pull - lost + 1e-6 * np.eye(2)
    return np.trace(np.linalg.inv(information), axis1=1, axis2=2)
