"""Figures of a survival analysis."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from genedial.errors import InputError
from genedial.plot import style
from genedial.survival import Survival, models
from genedial.survival.curves import Curve
from genedial.survival.result import p_text

MOST_FOREST_ROWS = 40
_MOST_STEPS = 600
_MOST_TICKS = 150


def kaplan_meier(result: Survival, ax: Axes | None = None) -> Axes:
    """Each class's survival curve with its 95% band, above the numbers at risk."""
    ax = style.axes(ax, size=(6.0, 4.3 + 0.2 * len(result.curves)))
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
        ax.axvline(time, color=style.GREY, linewidth=0.7, linestyle=":")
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
    band = {"step": "post", "color": look["color"], "alpha": 0.13, "linewidth": 0}
    ax.fill_between(times, steps["lower"], steps["upper"], **band)
    if (censored := curve.censored > 0).sum() <= _MOST_TICKS:
        ax.plot(curve.time[censored], curve.survival[censored], "|", ms=5, color=look["color"])


def _below(ax: Axes, time: float, line: int, text: str, offset: float = 0, **look: Any) -> None:
    look |= {"xytext": (offset, -46 - 13 * line), "textcoords": "offset points"}
    ax.annotate(text, (time, 0), xycoords=ax.get_xaxis_transform(), size=9, **look)


def forest(result: Survival, ax: Axes | None = None, *, subgroups: bool = False) -> Axes:
    """Hazard ratios with 95% intervals; per SD for numbers, so that they can be compared.

    It shows every term among all patients or, with ``subgroups``, the score in each group.
    """
    rows = _score_rows(result) if subgroups else result.table[result.table["group"] == "all"]
    rows = rows.sort_values("model", key=lambda m: m.factorize()[0], kind="stable")
    rows = rows.head(MOST_FOREST_ROWS)
    ax = style.axes(ax, size=(7.6, 1.0 + 0.26 * (len(rows) + rows["model"].nunique())))
    names: list[str] = []
    for index, (model, block) in enumerate(rows.groupby("model", sort=False)):
        _beside(ax, len(names), 0, f"{model}".capitalize(), ha="right", weight="bold")
        names.append("")
        for _, row in block.iterrows():
            _draw_ratio(ax, len(names), row, index)
            group = f"{style.label(row['group'], 22)} (n = {row['n']:,}): " if subgroups else ""
            names.append(group + _term(row))
    ax.axvline(1, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set_yticks(range(len(names)), names, size=9)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.set(xscale="log", ylim=(len(names) - 0.4, -0.6), xlabel="Hazard ratio (95% interval)")
    low, high = ax.get_xlim()
    ax.set_xlim(max(min(low, 0.48), 1e-3), min(max(high, 2.1), 1e3))
    _plain_log_ticks(ax)
    return ax


def _score_rows(result: Survival) -> pd.DataFrame:
    return result.table[result.table["term"].isin([result.score, "class"])]


def _term(row: pd.Series) -> str:
    contrast = "per SD" if row["contrast"] == models.PER_UNIT else style.label(row["contrast"], 28)
    return contrast if row["term"] == "class" else f"{style.label(row['term'], 20)}, {contrast}"


def _draw_ratio(ax: Axes, y: int, row: pd.Series, index: int) -> None:
    suffix = "_per_sd" if row["contrast"] == models.PER_UNIT else ""
    ratio, lower, upper = (row[name + suffix] for name in ("hazard_ratio", "lower", "upper"))
    if np.isnan(ratio):
        _beside(ax, y, 1, row["status"], color="#555555", style="italic")
        return
    ax.plot([lower, upper], [y, y], color=style.COLOURS[index])
    ax.plot(ratio, y, marker=style.MARKERS[index], color=style.COLOURS[index], ms=5)
    _beside(ax, y, 1, f"{ratio:#.3g} ({lower:#.3g}–{upper:#.3g}), {p_text(row['p_value'])}")


def _beside(ax: Axes, y: int, side: int, text: str, **look: Any) -> None:
    look |= {"xytext": (6 if side else -4, 0), "textcoords": "offset points", "va": "center"}
    ax.annotate(text, (side, y), xycoords=ax.get_yaxis_transform(), size=9, **look)


def _plain_log_ticks(ax: Axes) -> None:
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 150 else (1,)))
    ax.xaxis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.10g}"))
    ax.xaxis.set_minor_formatter(ticker.NullFormatter())


def power_rows(result: Survival) -> pd.DataFrame:
    """The rows that ``power`` draws: each group's first term of the fullest model."""
    rows = _score_rows(result).dropna(subset="patients_needed")
    return rows[rows["model"].isin(rows["model"].tail(1))].drop_duplicates("group")


def power(result: Survival, ax: Axes | None = None) -> Axes:
    """The chance of p < 0.05 as each group grows, if its true effect is the one observed."""
    ax = style.axes(ax, size=(6.4, 3.8))
    growth = np.geomspace(0.25, 20, 80)
    rows = power_rows(result).head(len(style.COLOURS))
    for index, (_, row) in enumerate(rows.iterrows()):
        chance = models.power(growth * row["n"], row["patients_needed"])
        label = f"{style.label(row['group'], 22)} (n = {row['n']:,})"
        ax.plot(growth, chance, label=label, **style.line(index))
    ax.axhline(models.POWER, color=style.GREY, linewidth=0.7, zorder=0)
    ax.set(xscale="log", xlim=growth[[0, -1]], ylim=(0, 1.02), ylabel="Power at p < 0.05")
    ax.set_xlabel("Cohort size, as a multiple of this one")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    _plain_log_ticks(ax)
    if len(rows):
        ax.set_title(f"{_term(rows.iloc[0])} ({rows['model'].iloc[0]})", size=10)
        style.legend(ax)
    return ax


def response(result: Survival, ax: Axes | None = None) -> Axes:
    """The share of each class that responded to treatment, with its 95% interval."""
    if result.response is None:
        raise InputError("There is no response to draw: name its column with `response=`.")
    ax = style.axes(ax, size=(4.6, 3.6))
    rates = result.response.rates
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
