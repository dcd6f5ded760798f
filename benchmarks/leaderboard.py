"""Run every phase method on every test, and write the table in docs/accuracy.md."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from benchmarks import studies
from benchmarks.manual import markdown, publish
from genedial import circular
from genedial.clocks import METHODS
from genedial.evaluate import evaluate

SPLITS = 5  # with few subjects, one split into folds is a noisy measure
RESAMPLES = 2000


@dataclass
class Row:
    """One test: the study (None for the new mouse studies) and the options of ``evaluate``."""

    name: str
    study: str | None
    options: dict = field(default_factory=dict)

    @property
    def draws(self):
        gap = self.options.get("gap")
        return f"2, {gap} h apart" if gap else "1, `--cohort`" if "cohort" in self.options else "1"

    def runs(self, methods):
        options = {"methods": methods, "draws": 2 if "gap" in self.options else 1, **self.options}
        if self.study is None:
            # Some methods need their whole panel, so all train on the genes that the test has.
            tests = map(studies.healthy, studies.NEW_MOUSE)
            return [
                evaluate(studies.atlases(tuple(test.merged().genes)), test=test, **options)
                for test in tests
            ]
        if self.study == "human-blood-moller":
            return [evaluate(studies.complete_blood(), rng=s, **options) for s in range(SPLITS)]
        return [evaluate(studies.study(self.study), hold_out="subject", **options)]

    def outcomes(self, runs, method):
        """A row per prediction: its study, the unit to resample, its error and its coverage."""
        parts = []
        for run in runs:
            table, sheet = run.of(method), run.data.samples
            held = circular.on_arc(run.truth, table["lower"], table["upper"])
            columns = {
                "study": sheet["study"].to_numpy(),
                "unit": (sheet["subject"] if self.study else sheet.index).to_numpy(),
                "error": table["error"].fillna(6),
                "blank": table["error"].isna(),
                "covered": held.astype(float).where(table["lower"].notna()),
            }
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts)


ROWS = [
    Row("Mouse, new studies", None),
    Row("Mouse, new studies", None, {"cohort": True}),
    Row("Mouse, new studies", None, {"gap": 4}),
    Row("Mouse, new studies", None, {"gap": 12}),
    Row("Mouse atlas, by tissue", "mouse-atlas-deota"),
    Row("Human mucosa", "human-mucosa-bjarnason"),
    Row("Human muscle", "human-muscle-lundell", {"gap": 4}),
    Row("Human blood", "human-blood-moller"),
    *(Row("Human blood", "human-blood-moller", {"gap": gap}) for gap in (3, 6, 12)),
]


def mean_error(outcomes):
    """The mean of the studies' mean errors."""
    return outcomes.groupby("study")["error"].mean().mean()


def interval(outcomes):
    rng, means = np.random.default_rng(0), []
    for _, part in outcomes.groupby("study"):
        units = part.groupby("unit")["error"].agg(["sum", "size"]).to_numpy()
        total, count = units[rng.integers(len(units), size=(RESAMPLES, len(units)))].sum(axis=1).T
        means.append(total / count)
    return np.quantile(np.mean(means, axis=0), [0.025, 0.975])


def cells(row):
    methods = ["dial"] if "cohort" in row.options else list(METHODS)
    runs = row.runs(methods)
    outcomes = {method: row.outcomes(runs, method) for method in methods}
    errors = {m: mean_error(o) for m, o in outcomes.items() if not o["blank"].all()}
    texts = dict.fromkeys(METHODS, "–")
    for method, error in errors.items():
        low, high = interval(outcomes[method])
        bold = "**" if error == min(errors.values()) else ""
        texts[method] = f"{bold}{error:.2f}{bold} ({low:.1f}–{high:.1f})"
    return [row.name, row.draws, *texts.values(), f"{outcomes['dial']['covered'].mean():.0%}"]


if __name__ == "__main__":
    header = ["Test", "Draws", *METHODS, "Dial's 90% arcs hold"]
    publish("accuracy.md", "leaderboard", markdown(header, [cells(row) for row in ROWS]))
