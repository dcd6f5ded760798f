"""Figures of a survival analysis."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from genedial.plot import marks, style
from genedial.survival import Survival, models
from genedial.survival.curves import Curve
from genedial.survival.result import p_text

_MOST_FOREST_ROWS = 40
_MOST_STEPS = 600
_MOST_TICKS = 150


def kaplan_meier(result: Survival, ax: Axes | None = None) -> Axes:
    """Kaplan–Meier curves with 95% bands. In a small class, ticks mark censored patients."""
    ax = style.axes(ax, (6.0, 4.3 + 0.2 * len(result.curves)))
    end = result.patients["duration"].max() or 1
    ticks = np.asarray(ticker.MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(0, end))
    ticks = ticks[ticks <= end]
    _below(ax, 0, 0, "Number at risk", offset=-14, ha="left", weight="bold")
    for index, (name, curve) in enumerate(result.curves.items()):
        _draw_curve(ax, curve, index, result.classes.labels[index])
        _below(ax, 0, index + 1, name, offset=-20, ha="right", color=style.COLOURS[index])
        for tick, count in zip(ticks, curve.at(ticks)["at_risk"], strict=True):
            _below(ax, tick, index + 1, f"{count:,}", ha="center")
    for time in result.at:
        ax.axvline(time, linestyle=":", **style.GUIDE)
    ax.set(xticks=ticks, xlim=(0, end * 1.02), ylim=(0, 1.02), ylabel="Survival")
    ax.set_xlabel(f"Follow-up ({style.label(result.duration)})")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    ax.legend(title=style.label(result.score), frameon=False, fontsize=9, alignment="left")
    if len(result.log_rank):
        test = result.log_rank.iloc[0]
        kind = "Log-rank" if result.classes.corrected_p_value is None else "Corrected log-rank"
        ax.set_title(f"{kind} test, {test['comparison']}: {p_text(test['p_value'])}", size=10)
    return ax


def _draw_curve(ax: Axes, curve: Curve, index: int, label: str) -> None:
    times = np.concatenate([[0], curve.time[curve.events > 0], curve.time[-1:]])
    if len(times) > _MOST_STEPS:  # finer than the eye can see, and it keeps pages small
        times = np.linspace(0, times[-1], _MOST_STEPS)
    steps, look = curve.at(times), style.line(index)
    ax.step(times, steps["survival"], where="post", label=label, **look)
    marks.band(ax, times, steps["lower"], steps["upper"], index, step="post")
    if (censored := curve.censored > 0).sum() <= _MOST_TICKS:
        ax.plot(curve.time[censored], curve.survival[censored], "|", ms=5, color=look["color"])


def _below(ax: Axes, time: float, line: int, text: str, offset: float = 0, **look: Any) -> None:
    look |= {"xytext": (offset, -46 - 13 * line), "textcoords": "offset points"}
    ax.annotate(text, (time, 0), xycoords=ax.get_xaxis_transform(), size=9, **look)


def forest(result: Survival, ax: Axes | None = None, *, subgroups: bool = False) -> Axes:
    """Hazard ratios from Cox models, in 40 rows at most. Right of 1, the event comes sooner.

    It shows every term among all patients or, with ``subgroups``, the score in each group.
    Numbers are per SD, so that they can be compared.
    """
    rows = _score_rows(result) if subgroups else result.table[result.table["group"] == "all"]
    rows = rows.sort_values("model", key=lambda m: m.factorize()[0], kind="stable")
    rows = rows.head(_MOST_FOREST_ROWS)
    model = rows["model"].factorize()[0]
    places = np.arange(len(rows)) + model + 1  # each model's rows follow its heading
    ax = style.rows(ax, [""] * (places.max(initial=0) + 1), 0.26, 7.6)
    for y, index, (_, row) in zip(places, model, rows.iterrows(), strict=True):
        if y - 1 not in places:
            _beside(ax, y - 1, 0, row["model"].capitalize(), weight="bold")
        _beside(ax, y, 0, f"{_group(row)}: " * subgroups + _term(row))
        suffix = "_per_sd" if row["contrast"] == models.PER_UNIT else ""
        ratio, lower, upper = (row[name + suffix] for name in ("hazard_ratio", "lower", "upper"))
        marks.intervals(ax, [y], [[ratio, lower, upper]], index)
        text = f"{ratio:#.3g} ({lower:#.3g}–{upper:#.3g}), {p_text(row['p_value'])}"
        _beside(ax, y, 1, row["status"] if np.isnan(ratio) else text)
    ax.axvline(1, **style.GUIDE)
    ax.spines["left"].set_visible(False)
    low, high = ax.dataLim.intervalx
    style.log_axis(ax.xaxis, np.clip(low / 1.1, 1e-3, 0.48), np.clip(high * 1.1, 2.1, 1e3))
    return style.finish(ax, yticks=[], xlabel="Hazard ratio (95% interval)")


def _score_rows(result: Survival) -> pd.DataFrame:
    return result.table[result.table["term"].isin([result.score, "class"])]


def _term(row: pd.Series) -> str:
    contrast = "per SD" if row["contrast"] == models.PER_UNIT else style.label(row["contrast"], 28)
    return contrast if row["term"] == "class" else f"{style.label(row['term'], 20)}, {contrast}"


def _group(row: pd.Series) -> str:
    return f"{style.label(row['group'], 22)} (n = {row['n']:,})"


def _beside(ax: Axes, y: int, side: int, text: str, **look: Any) -> None:
    look |= {"ha": "left" if side else "right", "va": "center", "textcoords": "offset points"}
    ax.annotate(text, (side, y), (6 if side else -4, 0), ax.get_yaxis_transform(), size=9, **look)


def power(result: Survival, ax: Axes | None = None) -> Axes:
    """Power of a larger study with the same follow-up, if the true effect is the one seen here.
    It is for planning, and is no evidence for the effect.
    """
    rows = _score_rows(result).dropna(subset="patients_needed")
    style.need(len(rows), "The score has no hazard ratio, so there is no power to draw.")
    fullest = rows[rows["model"] == rows["model"].iloc[-1]].drop_duplicates("group")
    ax, growth = style.axes(ax, (6.4, 3.8)), np.geomspace(0.25, 20, 80)
    for index, (_, row) in enumerate(fullest.head(len(style.COLOURS)).iterrows()):
        chance = models.power(growth * row["n"], row["patients_needed"])
        ax.plot(growth, chance, label=_group(row), **style.line(index))
    ax.axhline(models.POWER, **style.GUIDE)
    style.log_axis(ax.xaxis, growth[0], growth[-1])
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    ax.set_title(f"{_term(fullest.iloc[0])} ({fullest['model'].iloc[0]})", size=10)
    ax.set_xlabel("Cohort size, as a multiple of this one")
    return style.finish(ax, ylim=(0, 1.02), ylabel="Power at p < 0.05")


def response(result: Survival, ax: Axes | None = None) -> Axes:
    """Response to treatment in each class, with 95% intervals."""
    if result.response is None:
        raise style.NothingToDrawError("There is no response: name its column with `response=`.")
    ax, rates = style.axes(ax, (4.6, 3.6)), result.response.rates
    places = np.arange(len(rates))
    colours = [style.COLOURS[result.classes.names.index(name)] for name in rates["class"]]
    ax.bar(places, rates["rate"], 0.6, color=colours, alpha=0.75)
    ax.vlines(places, rates["lower"], rates["upper"], color="black", linewidth=1)
    counts = rates[["class", "responders", "n"]].to_numpy()
    ax.set_xticks(places, [f"{name}\n{hits:,} of {n:,}" for name, hits, n in counts])
    ax.set_xlabel(f"Class of {style.label(result.score)}")
    ax.set_ylabel(f"Responded ({style.label(result.response.name)})")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    return ax
