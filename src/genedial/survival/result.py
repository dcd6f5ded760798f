"""What a survival analysis found."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genedial.result import Result
from genedial.survival.classes import Classes
from genedial.survival.curves import Curve
from genedial.survival.response import Response


@dataclass(frozen=True, eq=False, repr=False)
class Survival(Result):
    """A score set against survival.

    Attributes
    ----------
    score, duration
        The names of those columns.
    table
        A row per Cox coefficient: ``group model term hazard_ratio lower upper p_value n events``,
        and diagnostics.
    patients
        Those analysed: ``sample score duration event class``.
    curves
        A Kaplan–Meier curve for each class.
    log_rank
        ``group comparison chi_square df p_value``.
    at
        The times at which survival is to be stated.
    left_out
        The samples that were not analysed, by the reason.
    """

    figure = "survival:kaplan_meier"
    page = "survival:page"

    score: str
    duration: str
    table: pd.DataFrame
    patients: pd.DataFrame
    classes: Classes
    curves: dict[str, Curve]
    log_rank: pd.DataFrame
    at: tuple[float, ...]
    response: Response | None
    left_out: dict[str, list[str]]
    notes: tuple[str, ...]

    def curve_frame(self) -> pd.DataFrame:
        """``class time at_risk events censored survival lower upper``."""
        frames = {name: curve.to_frame() for name, curve in self.curves.items()}
        return pd.concat(frames, names=["class"]).reset_index("class").reset_index(drop=True)

    def class_frame(self) -> pd.DataFrame:
        """``class n events median_survival``."""
        rows = [(k, c.at_risk[0], c.events.sum(), c.median) for k, c in self.curves.items()]
        return pd.DataFrame(rows, columns=["class", "n", "events", "median_survival"])

    def survival_at(self) -> pd.DataFrame:
        """``class time at_risk survival lower upper`` at the chosen times."""
        frames = (
            pd.DataFrame({"class": name, "time": self.at, **curve.at(self.at)})
            for name, curve in self.curves.items()
        )
        return pd.concat(frames, ignore_index=True)

    def summary(self) -> dict:
        """The score's own Cox model, then the classes, the tests and who was left out."""
        own = self.table.iloc[0].drop(["group", "model", "term", "contrast"]).to_dict()
        return {
            "score": self.score,
            **own,
            "cutoffs": list(self.classes.cutoffs),
            "corrected_p_value": self.classes.corrected_p_value,
            "classes": self.class_frame().to_dict("records"),
            "log_rank": self.log_rank.to_dict("records"),
            "survival_at": self.survival_at().to_dict("records"),
            "response": self.response and self.response.summary(),
            "left_out": self.left_out,
        }

    def describe(self) -> list[str]:
        """The answer in plain words."""
        said = [self._describe_score()]
        rows = self.table[self.table["model"] == "multivariate"]
        if len(rows) and rows["status"].iloc[0] == "ok":
            terms = ", ".join(rows["term"].unique()[1:])
            said.append(f"Adjusted for {terms}: {_effect(rows.iloc[0])}.")
        if len(self.log_rank):
            said += self._describe_classes()
        if self.response:
            tests = self.response.tests
            rates = self.response.rates[["class", "rate"]].to_numpy()
            said.append(
                f"The mean {self.score} is {tests['mean_score_of_responders']:.3g} in responders "
                f"and {tests['mean_score_of_others']:.3g} in the others (rank test "
                f"{p_text(tests['rank_test_p_value'])}). Response rates: "
                f"{', '.join(f'{name} {rate:.0%}' for name, rate in rates)}."
            )
        return said

    def _describe_score(self) -> str:
        row = self.table.iloc[0]
        among = f"Among {row['n']:,} patients with {row['events']:,} events"
        if row["status"] != "ok":
            return f"{among}, {self.score} has no hazard ratio: {row['status']}."
        if row["p_value"] >= 0.05:
            finding = f"{self.score} shows no clear link with survival"
        else:
            way = "shorter" if row["hazard_ratio_per_sd"] > 1 else "longer"
            finding = f"a higher {self.score} goes with {way} survival"
        return f"{among}, {finding}: {_effect(row)}."

    def _describe_classes(self) -> list[str]:
        test, labels = self.log_rank.iloc[0], self.classes.labels
        search = "" if self.classes.corrected_p_value is None else ", corrected for the search"
        said = [
            f"The classes are {', '.join(labels[:-1])} and {labels[-1]}; for {test['comparison']}, "
            f"the log-rank test gives {p_text(test['p_value'])}{search}."
        ]
        for time, rows in self.survival_at().groupby("time"):
            shares = (
                f"{name} {'not followed so long' if np.isnan(share) else f'{share:.0%}'}"
                for name, share in zip(rows["class"], rows["survival"], strict=True)
            )
            said.append(f"Survival at {self.duration} = {time:g}: {', '.join(shares)}.")
        return said


def _effect(row: pd.Series) -> str:
    return (
        f"hazard ratio {row['hazard_ratio']:.4g} per unit (95% interval {row['lower']:.4g} to "
        f"{row['upper']:.4g}), or {row['hazard_ratio_per_sd']:.3g} per SD; {p_text(row['p_value'])}"
    )


def p_text(p: float) -> str:
    """A p-value for a sentence or a figure."""
    if np.isnan(p):
        return "no p-value"
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"
