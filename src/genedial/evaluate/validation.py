"""Train on some subjects, predict the others, and score the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genedial import circular, parallel
from genedial.clocks.draws import Estimate, statuses
from genedial.clocks.estimator import Clock, known_phases
from genedial.clocks.folds import subject_codes
from genedial.clocks.methods import clock_type, make_clock
from genedial.clocks.prediction import blanks, estimate_by_cohort, panel_of
from genedial.data import Data, Dataset, as_dataset, combine
from genedial.errors import InputError, listing
from genedial.evaluate.comparisons import compare
from genedial.evaluate.design import WHOLE_SERIES, Design
from genedial.evaluate.metrics import accuracy, errors
from genedial.evaluate.result import WALL_CLOCK, Evaluation
from genedial.evaluate.splits import Split, make_splits

_SWEEP = ["mean_error", "lower", "upper", "median_error", "nauc"]
_FIRST_COLUMNS = ["method", "sample", "time", "phase", "lower", "upper", "error", "status"]


@dataclass(frozen=True)
class _Trial:
    """What all folds share. A design of None is the one that the method needs."""

    data: Dataset
    truth: np.ndarray
    designs: tuple[Design | None, ...]
    cohort: bool
    clock_prior: bool

    def run(self, task: tuple[Clock, Split]) -> list[tuple[Design, Estimate, list[str]]]:
        """Fit one fold, and estimate its test samples under each design."""
        clock, split = task
        model = replace(clock).fit(self.data.take(split.train), self.truth[split.train]).model_
        test = self.data.take(split.test)
        values, _ = panel_of(test, model)
        outcomes = []
        for design in self.designs:
            design = design or Design(model.draws_needed or WHOLE_SERIES)
            sample, draws = design.arrange(test, model.period)
            found, notes = estimate_by_cohort(
                model,
                replace(draws, values=values[sample]),
                test.samples["study"].to_numpy()[sample] if self.cohort else None,
                clock_prior=self.clock_prior,
                any_spacing=design.gap is not None,
            )
            outcomes.append((design, found.take(np.arange(len(test))), notes))
        return outcomes


def evaluate(
    data: Data,
    *,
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
    rng: parallel.Rng = 0,
    jobs: int = -1,
) -> Evaluation:
    """Measure methods on subjects that they never saw. Genes and tuning stay inside each fold.

    Parameters
    ----------
    hold_out, folds
        Hold out each value of this column in turn, or deal them into so many folds. The default
        is five folds of subjects.
    test
        Instead, train on all of ``data`` and test on these samples.
    draws, gap
        Read each sample with others of its series: so many draws in all, so many hours apart.
        0 draws is the whole series. The default is what each method needs.
    target
        The sheet's column of phases to learn and to be judged against; by default, ``time``.
        With one, the draw time itself is scored too, as ``wall-clock``.
    settings
        The methods' settings. Each goes to the methods that have it.
    cohort, clock_prior
        As in ``predict``.
    spacings, panel_sizes
        Also measure two draws at each of these gaps, and dial with each of these many genes.
    """
    fit_seed, score_seed = parallel.seeds(rng, 2)
    clocks = _clocks(methods, settings or {}, fit_seed)
    period = next(iter(clocks.values())).period
    data, splits, notes = _split(as_dataset(data), test, hold_out, folds, rng)
    truth = known_phases(data, target)
    biological = not np.array_equal(truth, data.time, equal_nan=True)
    if clock_prior and not biological:
        raise InputError("--clock-prior would give the answer away; judge it against a --target.")
    designs = (_design(draws, gap), *(_design(2, spacing) for spacing in spacings))
    trial = _Trial(data, truth, designs, cohort, clock_prior)

    entrants = [*clocks.values(), *(_with_panel(clocks, size) for size in panel_sizes)]
    tasks = [(clock, split) for clock in entrants for split in splits]
    outcomes = parallel.run(trial.run, tasks, jobs=jobs, label="Validating")
    notes += [note for outcome in outcomes for note in outcome[0][2]]
    places = np.concatenate([np.flatnonzero(split.test) for split in splits])
    tested, known = data.take(np.sort(places)), truth[np.sort(places)]
    if np.isnan(known).all():
        raise InputError("No test sample has a known time to be judged against.")
    subject = subject_codes(tested)
    score = partial(
        accuracy, truth=known, subject=subject, period=period, rng=score_seed, jobs=jobs
    )

    def joined(entrant: int, design: int = 0) -> Estimate:
        own = outcomes[entrant * len(splits) :][: len(splits)]
        return Estimate.join([outcome[design][1] for outcome in own]).take(np.argsort(places))

    def sweep(name: str, points: list[tuple[str, float, Estimate]]) -> pd.DataFrame:
        scored = [(method, value, score(found.phase)) for method, value, found in points]
        rows = [
            (
                m,
                v,
                a.mean_error,
                *a.intervals.get("mean_error", [np.nan] * 2),
                a.median_error,
                a.nauc,
            )
            for m, v, a in scored
        ]
        return pd.DataFrame(rows, columns=["method", name, *_SWEEP])

    found = {name: joined(index) for index, name in enumerate(clocks)}
    used = {name: outcomes[i * len(splits)][0][0].describe(period) for i, name in enumerate(clocks)}
    if biological and np.isfinite(tested.time).any():
        found[WALL_CLOCK] = _wall_clock(data.time, truth, splits, period).take(np.argsort(places))
        used[WALL_CLOCK] = "the draw time alone"
    table = pd.concat(
        [_rows(*item, tested, known, period) for item in found.items()], ignore_index=True
    )
    for name, part in table.groupby("method", sort=False):
        notes += [f"{name}: {note} Each counts as chance." for note in blanks(part["status"])]
    by_spacing = [
        (name, spacing, joined(index, 1 + place))
        for index, name in enumerate(clocks)
        for place, spacing in enumerate(spacings)
    ]
    by_size = [("dial", size, joined(len(clocks) + i)) for i, size in enumerate(panel_sizes)]
    return Evaluation(
        table=table.assign(target=np.tile(known, len(found))) if biological else table,
        data=tested,
        truth=known,
        period=period,
        accuracies={name: score(estimated.phase) for name, estimated in found.items()},
        designs=used,
        comparisons=compare(_losses(found, tested, known, period)),
        spacings=sweep("gap", by_spacing),
        panel_sizes=sweep("genes", by_size),
        notes=tuple(dict.fromkeys([*data.notes, *notes])),
    )


def _clocks(
    methods: str | Sequence[str], settings: Mapping[str, Any], seed: int
) -> dict[str, Clock]:
    names = methods.split(",") if isinstance(methods, str) else methods
    types = {kind.model_type.method: kind for kind in (clock_type(name.strip()) for name in names)}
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


def _with_panel(clocks: dict[str, Clock], size: int) -> Clock:
    if "dial" not in clocks:
        raise InputError("--panel-sizes varies dial's panel, so dial must be among the methods.")
    return replace(clocks["dial"]).set_params(panel_size=size)


def _design(draws: int | None, gap: float | None) -> Design | None:
    if draws is not None and not 0 <= draws <= 100:
        raise InputError(f"--draws must be from 1 to 100, or 0 for whole series, not {draws}.")
    if gap is not None and not 0 < gap < np.inf:
        raise InputError(f"The gap between draws must be a positive number of hours, not {gap}.")
    if gap is not None and draws in (0, 1):
        raise InputError("--gap needs two or more draws.")
    return None if draws is gap is None else Design(2 if draws is None else draws, gap)


def _split(
    data: Dataset, test: Data | None, hold_out: str | None, folds: int | None, rng: parallel.Rng
) -> tuple[Dataset, list[Split], list[str]]:
    if test is None:
        return data.merged(), *make_splits(data, hold_out, folds, rng)
    if hold_out or folds:
        raise InputError("--test takes the place of --hold-out and --folds; give one or the other.")
    both = combine([data, as_dataset(test)]).merged()
    held = np.arange(len(both)) >= len(data)
    who = pd.MultiIndex.from_frame(both.samples[["study", "subject"]])
    if len(shared := who[held].intersection(who[~held])):
        names = listing(shared.get_level_values("subject"))
        raise InputError(f"The training and test data share subjects of one study: {names}.")
    return both, [Split(~held, held)], ["Trained once, and tested on separate data."]


def _wall_clock(
    time: np.ndarray, truth: np.ndarray, splits: list[Split], period: float
) -> Estimate:
    """The draw time, plus how far the truth ran ahead of it among the training subjects."""
    phases = []
    for split in splits:
        ahead = (truth - time)[split.train]
        ahead = ahead[~np.isnan(ahead)]
        phases.append(time[split.test] + (circular.mean(ahead, period) if len(ahead) else np.nan))
    phase = circular.wrap(np.concatenate(phases), period)
    return Estimate(phase, statuses(len(phase), {"draw time unknown": np.isnan(phase)}))


def _rows(
    method: str, found: Estimate, data: Dataset, truth: np.ndarray, period: float
) -> pd.DataFrame:
    error = circular.distance(found.phase, truth, period)
    values = [
        method,
        data.samples.index,
        data.time,
        found.phase,
        np.nan,
        np.nan,
        error,
        found.status,
    ]
    return pd.DataFrame(dict(zip(_FIRST_COLUMNS, values, strict=True)) | found.columns)


def _losses(
    found: dict[str, Estimate], data: Dataset, truth: np.ndarray, period: float
) -> pd.DataFrame:
    groups = {
        name: data.column(name).to_numpy()
        for name in ("study", "condition")
        if data.sheet_has(name) or name == "study"
    }
    sheet = pd.DataFrame({"subject": subject_codes(data), **groups})
    parts = [
        sheet.assign(method=name, loss=errors(e.phase, truth, period)) for name, e in found.items()
    ]
    return pd.concat([part[~np.isnan(truth)] for part in parts])
