"""Judge the samples of one study, against its own controls or against the model's reference."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
import pandas as pd

from genedial import circular, parallel
from genedial.clocks.dial.reference import Reference
from genedial.clocks.dial.scores import score
from genedial.cycle.curves import Cycle
from genedial.cycle.em import adapt
from genedial.health.p_values import LEVEL, p_values
from genedial.stats.holdout import grouped_folds, held_out_units

LEAST_CONTROLS = 6
_KINDS = ("timed", "untimed", "free")
_FOLDS = 20
_DAMPED = 0.6
_DRIVERS = 3
_STRESS = 4.0  # controls fix the study's gain and hour, so departures from those say more


@dataclass(frozen=True)
class Samples:
    """The panel's values, and each phase by the clock as a fraction of the cycle, or NaN."""

    genes: Sequence[str]
    values: np.ndarray
    expected: np.ndarray

    def take(self, rows: np.ndarray) -> "Samples":
        return Samples(self.genes, self.values[rows], self.expected[rows])


def by_reference(samples: Samples, reference: Reference, *, trained_on: bool) -> pd.DataFrame:
    """Without controls. ``trained_on`` says that the model was trained on this very study."""
    spread = reference.cycle.spread(new_platform=reference.across_studies)
    found = _measure(samples, reference.cycle, spread)
    for kind in _KINDS:
        found[f"p_{kind}"] = p_values(found[kind].to_numpy(), getattr(reference, kind))
    found = _conclude(found, samples)
    # A new platform moves each gene by its own amount, just as an incoherent clock does. And a
    # yardstick wide enough for many platforms lets broken clocks through unless they are doubted.
    platform = (found["p_value"] <= LEVEL) & (found["p_free"] <= LEVEL) & (not trained_on)
    lenient = (found["p_value"] > LEVEL) & (found["log_odds"] > 0) & reference.across_studies
    return found.assign(unsure=platform | lenient)


def by_controls(
    samples: Samples,
    reference: Reference,
    control: np.ndarray,
    subject: np.ndarray,
    *,
    rng: parallel.Rng,
    jobs: int,
) -> pd.DataFrame:
    """Anchored on the samples that ``control`` marks. Each is scored with its subject held out."""
    timed = ~np.isnan(samples.expected)
    if (timed & control).sum() < LEAST_CONTROLS:  # then nothing shows how far healthy clocks stray
        samples, timed = (
            Samples(samples.genes, samples.values, samples.expected * np.nan),
            timed & False,
        )
    controls = np.flatnonzero(control)
    units = held_out_units(subject[controls], samples.values[controls], samples.expected[controls])
    tasks = [(controls[~held], controls[held]) for held in grouped_folds(units, _FOLDS, rng)]
    if not control.all():
        tasks.append((controls, np.flatnonzero(~control)))
    task = partial(_anchored, samples, reference.cycle)
    found = pd.concat(parallel.run(task, tasks, jobs=jobs, label="Anchoring")).sort_index()
    for kind in _KINDS:
        scores = found[kind].to_numpy()
        healthy = scores[control & timed if kind == "timed" and timed.any() else control]
        own = p_values(scores, healthy, among_them=True)
        found[f"p_{kind}"] = np.where(control, own, p_values(scores, healthy))
    return _conclude(found, samples).assign(unsure=False)


def _anchored(samples: Samples, cycle: Cycle, task: tuple[np.ndarray, np.ndarray]) -> pd.DataFrame:
    anchors, scored = samples.take(task[0]), samples.take(task[1])
    genes = np.flatnonzero(~np.isnan(anchors.values).all(axis=0))
    moved = adapt(cycle.keep(genes), anchors.values[:, genes], anchors.expected).cycle
    names = [samples.genes[gene] for gene in genes.tolist()]
    scored = Samples(names, scored.values[:, genes], scored.expected)
    return _measure(scored, moved, moved.spread(), _STRESS).set_axis(task[1])


def _measure(
    samples: Samples, cycle: Cycle, spread: np.ndarray, stress: float = 1.0
) -> pd.DataFrame:
    """The scores, and the genes furthest from where they should be."""
    scores = score(cycle, spread, samples.values, samples.expected, stress)
    phase = np.nan_to_num(np.where(np.isnan(samples.expected), scores.phase, samples.expected))
    gaps = pd.DataFrame(samples.values - cycle.at(phase))
    z = gaps.sub(gaps.median(axis=1), axis=0).fillna(0).to_numpy() / np.sqrt(np.diag(spread))
    worst = np.argsort(-np.abs(z), axis=1)[:, :_DRIVERS]
    words = np.array([[f"{gene} low", f"{gene} high"] for gene in samples.genes], object)
    named = words[worst, (np.take_along_axis(z, worst, axis=1) > 0).astype(int)]
    return pd.DataFrame(asdict(scores)).assign(drivers=list(map(", ".join, named)))


def _conclude(found: pd.DataFrame, samples: Samples) -> pd.DataFrame:
    """Add the score that counts, its p-value, and the kind of departure that would explain it."""
    untimed = np.isnan(samples.expected)
    mended = (found["p_free"] > LEVEL) | (2 * found["free"] ** 2 < found["untimed"] ** 2)
    kinds = {
        "damped": mended & (found["amplitude"] < _DAMPED),
        "shifted": found["p_untimed"] > LEVEL,
    }
    return found.assign(
        score=np.where(untimed, found["untimed"], found["timed"]),
        p_value=np.where(untimed, found["p_untimed"], found["p_timed"]),
        departure=np.select(list(kinds.values()), list(kinds), "incoherent"),
        shift=circular.difference(found["phase"], samples.expected, 1.0),
    )
