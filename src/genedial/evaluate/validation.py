"""Train on some subjects, predict the others, and score the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular, parallel
from genedial.clocks.draws import OK, errors
from genedial.clocks.estimator import Clock
from genedial.clocks.findings import blanks
from genedial.clocks.methods import clock_type
from genedial.clocks.reading import library_faults
from genedial.clocks.training import make_clock
from genedial.clocks.training_set import known_phases, screened
from genedial.cycle.draws import subject_codes
from genedial.data import Data
from genedial.errors import InputError, listing
from genedial.evaluate.comparisons import compare
from genedial.evaluate.metrics import Accuracy, accuracy
from genedial.evaluate.result import WALL_CLOCK, Evaluation
from genedial.evaluate.schedule import Schedule
from genedial.evaluate.splits import make_splits, with_test_set
from genedial.evaluate.trial import Outcome, Trial
from genedial.io import as_dataset

_STILL_SCORED = (
    "Suspects with a sound library train no model, but are still scored: to drop the samples that "
    "fit worst would flatter every method. `genedial.read(data, exclude=)` drops them."
)


def evaluate(
    data: Data,
    *,
    samples: pd.DataFrame | None = None,
    methods: str | Sequence[str] = "dial",
    hold_out: str | None = None,
    folds: int | None = None,
    test: Data | None = None,
    draws: int | None = None,
    gap: float | None = None,
    target: str | None = None,
    settings: Mapping[str, Any] | None = None,
    cohort: bool = False,
    clock_prior: bool = False,
    spacings: Sequence[float] = (),
    panel_sizes: Sequence[int] = (),
    keep_suspects: bool = False,
    rng: parallel.Rng = 0,
    jobs: int = -1,
) -> Evaluation:
    """Measure methods on subjects that they never saw. Genes and tuning stay inside each fold.

    Parameters
    ----------
    data, samples
        One or more studies, and their sample sheet if they have none.
    methods
        The names of one or more methods.
    hold_out
        Hold out each value of this column in turn, such as subject or study.
    folds
        How many folds; by default, five of subjects.
    test
        Instead, train on all of ``data`` and test on these samples.
    draws
        Draws per prediction, or 0 for whole series; by default, what each method needs.
    gap
        Hours between those draws; 12 for two.
    target
        The sheet's column of phases to learn and to be judged against; by default, ``time``.
        With one, the draw time itself is scored too, as ``wall-clock``.
    settings
        The methods' settings. Each goes to the methods that have it.
    cohort
        Estimate the platform's offsets from all the test samples together (dial only).
    clock_prior
        Let the hour of the draw inform the phase (dial only, with a target).
    spacings
        Also measure two draws at each of these gaps.
    panel_sizes
        Also measure dial with each of these many genes.
    keep_suspects
        Train even on samples that look failed, outlying or mislabelled, and score them all.
    rng, jobs
        The seed of the folds and resamples, and how many threads; -1 is one per core.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> data = genedial.simulate(subjects=6, genes=19).to_dataset()
    >>> genedial.evaluate(data, folds=2).accuracies["dial"].mean_error < 2
    True
    """
    fit_seed, score_seed = parallel.seeds(rng, 2)
    clocks = _clocks(methods, settings or {}, fit_seed)
    period = next(iter(clocks.values())).period
    data = as_dataset(data, samples=samples)
    if test is not None and (hold_out or folds):
        raise InputError("`test=` takes the place of `hold_out=` and `folds=`; give only one.")
    parts = [data] if test is None else [data, as_dataset(test)]
    screens = [screened(p, known_phases(p, target), period, keep_suspects) for p in parts]
    if test is None:
        data = data.merged()
        splits, notes = make_splits(data, hold_out, folds, rng)
    else:
        data, splits, notes = with_test_set(*parts)
    trusted = np.concatenate([quality.weights > 0 for quality in screens])
    faults = np.concatenate([library_faults(quality) for quality in screens])
    if (~trusted & (faults == OK)).any():
        notes.insert(0, _STILL_SCORED)
    notes[:0] = [note for quality in screens for note in quality.notes]
    truth = known_phases(data, target)
    biological = not np.array_equal(truth, data.time, equal_nan=True)
    if clock_prior and not biological:
        raise InputError("`clock_prior=True` would give the answer away without a `target=`.")
    designs = (Schedule.asked(draws, gap), *(Schedule.asked(2, spacing) for spacing in spacings))
    trial = Trial(data, truth, trusted, faults, splits, designs, cohort, clock_prior)
    tested, known = data.take(trial.tested), np.where(faults == OK, truth, np.nan)[trial.tested]
    if np.isnan(known).all():
        raise InputError("No test sample has a known time to be judged against.")

    if len(panel_sizes) and "dial" not in clocks:
        raise InputError("`panel_sizes=` varies dial's panel, so dial must be among the methods.")
    smaller = [replace(clocks["dial"]).set_params(panel_size=size) for size in panel_sizes]
    outcomes = trial.run([*clocks.values(), *smaller], jobs)
    by_method = dict(zip(clocks, outcomes, strict=False))
    found = {name: own[0] for name, own in by_method.items()}
    if biological and np.isfinite(tested.time).any():
        found[WALL_CLOCK] = trial.wall_clock(period)
    by_spacing = [
        (name, *at) for name in clocks for at in zip(spacings, by_method[name][1:], strict=True)
    ]
    by_size = [
        ("dial", n, own[0]) for n, own in zip(panel_sizes, outcomes[len(clocks) :], strict=True)
    ]

    subject = subject_codes(tested)
    score = partial(
        accuracy, truth=known, subject=subject, period=period, rng=score_seed, jobs=jobs
    )
    sheet = pd.DataFrame({"subject": subject, "study": tested.samples["study"].to_numpy()})
    if tested.sheet_has("condition"):
        sheet["condition"] = tested.column("condition").to_numpy()
    tables, losses, scored = [], [], ~np.isnan(known)
    for name, (_, own) in found.items():
        about = {"method": name, "sample": tested.samples.index, "time": tested.time}
        tables.append(own.to_frame(about, {"error": circular.distance(own.phase, known, period)}))
        losses.append(sheet.assign(method=name, loss=errors(own.phase, known, period))[scored])
        unread = blanks(pd.Series(np.where(np.isnan(own.phase), own.status, OK)[scored]))
        notes += [*own.notes, *(f"{name}: {why} Each counts as chance." for why in unread)]
    table = pd.concat(tables, ignore_index=True)
    return Evaluation(
        table=table.assign(target=np.tile(known, len(found))) if biological else table,
        data=tested,
        truth=known,
        period=period,
        accuracies={name: score(own.estimate.phase) for name, own in found.items()},
        designs={name: own.design for name, own in found.items()},
        comparisons=compare(pd.concat(losses)),
        spacings=_sweep("gap", by_spacing, score),
        panel_sizes=_sweep("genes", by_size, score),
        notes=tuple(dict.fromkeys([*notes, *data.notes])),
    )


def _clocks(
    methods: str | Sequence[str], settings: Mapping[str, Any], seed: int
) -> dict[str, Clock]:
    names = methods.split(",") if isinstance(methods, str) else methods
    types = {
        kind.model_type.method: kind for kind in (clock_type(str(name).strip()) for name in names)
    }
    if not types:
        raise InputError("Name at least one method.")
    known = dict.fromkeys(name for kind in types.values() for name in kind.setting_names())
    if unknown := [name for name in settings if name not in known]:
        raise InputError(f"There is no setting {listing(unknown)}, only {listing(known, 20)}.")
    return {
        method: make_clock(
            method, rng=seed, **{k: v for k, v in settings.items() if k in kind.setting_names()}
        )
        for method, kind in types.items()
    }


def _sweep(
    name: str, points: Sequence[tuple[str, float, Outcome]], score: Callable[..., Accuracy]
) -> pd.DataFrame:
    rows = []
    for method, value, outcome in points:
        found = score(outcome.estimate.phase)
        interval = found.intervals.get("mean_error", (np.nan, np.nan))
        rows.append((method, value, found.mean_error, *interval, found.median_error, found.nauc))
    columns = ["method", name, "mean_error", "lower", "upper", "median_error", "nauc"]
    return pd.DataFrame(rows, columns=columns)
