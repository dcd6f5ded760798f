"""Set each group of samples against a reference group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genedial import parallel
from genedial.clocks.dial.reference import Checkable
from genedial.cycle.draws import subject_codes
from genedial.data import Dataset
from genedial.errors import InputError
from genedial.health.amplitude import compare_amplitude
from genedial.health.correlation import correlation_distance
from genedial.health.judging import Samples
from genedial.health.random_panels import against_random_panels

COLUMNS = (
    *("stratum", "group", "reference", "n", "median_score", "disrupted", "auroc", "p_value"),
    *("amplitude_ratio", "amplitude_lower", "amplitude_upper"),
    *("shift", "shift_lower", "shift_upper"),
    *("ccd", "ccd_expected", "ccd_p_value", "panel_effect", "random_effect", "random_p_value"),
)
_LEAST_SAMPLES = 5
_LEAST_SUBJECTS = 4
_MOST_COMPARISONS = 100
_CCD_GENES = 12


def compare_groups(
    data: Dataset,
    model: Checkable,
    samples: Samples,
    table: pd.DataFrame,
    *,
    by: str | None,
    strata: str | None,
    rng: int,
    jobs: int,
) -> tuple[pd.DataFrame, list[str]]:
    """A row per group and stratum, and notes. The reference is the controls, or the first group."""
    if by is None:
        if strata:
            raise InputError("--strata needs groups to compare: name their column with --by.")
        return pd.DataFrame(columns=COLUMNS), []
    group = data.column(by).to_numpy(object)
    scored = table["score"].notna().to_numpy() & pd.notna(group)
    layers = {"all": scored}
    if strata:
        layer = data.column(strata)
        layers |= {
            name: scored & (layer == name).to_numpy(bool, na_value=False)
            for name in layer.dropna().unique()
        }
    names = pd.unique(group[scored])
    if len(names) * len(layers) > _MOST_COMPARISONS:
        return pd.DataFrame(columns=COLUMNS), [
            f"Groups were not compared: over {_MOST_COMPARISONS} is too many."
        ]
    control = table["control"].to_numpy()
    reference = "the controls" if control.any() or not len(names) else names[0]
    healthy = control if control.any() else group == reference

    comparison = _Comparison(data, model, samples, table, rng, jobs)
    rows = []
    for stratum, inside in layers.items():
        for name in pd.unique(group[inside]):
            members = inside & (group == name)
            row = {"stratum": stratum, "group": name, "reference": reference, "n": members.sum()}
            row["median_score"] = table["score"][members].median()
            row["disrupted"] = (table["call"][members] == "disrupted").mean()
            sides = np.flatnonzero(members & ~healthy), np.flatnonzero(inside & healthy)
            rows.append(
                row | (comparison.of(*sides) if min(map(len, sides)) >= _LEAST_SAMPLES else {})
            )
    groups = pd.DataFrame(rows, columns=COLUMNS)
    return groups, _notes(groups.dropna(subset="auroc"))


@dataclass(frozen=True)
class _Comparison:
    data: Dataset
    model: Checkable
    samples: Samples
    table: pd.DataFrame
    seed: int
    jobs: int

    def of(self, cases: np.ndarray, healthy: np.ndarray) -> dict[str, float]:
        rows = np.concatenate([cases, healthy])
        case = np.arange(len(rows)) < len(cases)
        samples, cycle = self.samples.take(rows), self.model.reference.cycle
        unit = _units(subject_codes(self.data.take(rows)), case)
        phase = samples.expected
        if np.isnan(phase).any():
            phase = self.table["phase"].to_numpy()[rows] / self.model.period
        measured = np.flatnonzero(~np.isnan(samples.values).any(axis=0))
        strongest = samples.values[:, measured[np.argsort(-cycle.shares()[measured])[:_CCD_GENES]]]
        seeds = parallel.seeds(self.seed, 3)
        return (
            _rank_test(self.table["score"].to_numpy()[rows], case, unit)
            | compare_amplitude(samples, cycle, case, unit, self.model.period, seeds[0], self.jobs)
            | correlation_distance(strongest, case, unit, phase, seeds[1], self.jobs)
            | against_random_panels(self.data.values[rows], samples.values, case, phase, seeds[2])
        )


def _units(subject: np.ndarray, case: np.ndarray) -> np.ndarray:
    """What counts as independent: a subject within a side, unless a side has only a few."""
    if min(len(np.unique(subject[side])) for side in (case, ~case)) < _LEAST_SUBJECTS:
        return np.arange(len(case))
    return np.unique(2 * subject + case, return_inverse=True)[1]


def _rank_test(score: np.ndarray, case: np.ndarray, unit: np.ndarray) -> dict[str, float]:
    from scipy.stats import mannwhitneyu

    wins = mannwhitneyu(score[case], score[~case], method="asymptotic").statistic
    means = (pd.Series(score[side]).groupby(unit[side]).mean() for side in (case, ~case))
    return {"auroc": wins / case.sum() / (~case).sum(), "p_value": mannwhitneyu(*means).pvalue}


def _notes(compared: pd.DataFrame) -> list[str]:
    notes = {
        "A group's amplitude and shift need sampling times that go round the cycle.": (
            compared["amplitude_ratio"].isna()
        ),
        "The input has too few other genes to show whether a difference is the clock's own.": (
            compared["random_p_value"].isna()
        ),
        "Random panels differ between some groups as much as the clock's genes do, so that "
        "difference may not be particular to the clock.": (
            (compared["random_p_value"] > 0.05) & (compared["p_value"] <= 0.05)
        ),
    }
    return [note for note, applies in notes.items() if applies.any()]
