"""TimeTeller's figures: likelihood curves, Θ, and the cycle that a model has learned."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from genedial import circular
from genedial.clocks.timeteller import Curves, TimeTellerModel
from genedial.plot import style

_MOST_ROWS = 20
_THETA = "Θ (higher is less precise)"
_THETA_TICKS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)


def likelihood(
    curves: Curves, row: int = 0, *, time: float = np.nan, ax: Axes | None = None
) -> Axes:
    """One sample's log-likelihood, its threshold, and the hour taken. Θ is the share shaded."""
    ax = style.axes(ax)
    one = Curves(curves.loglik[[row]], curves.period)
    times = np.append(one.times, one.period)
    loglik, threshold = np.pad([one.loglik[0], one.threshold()[0]], [(0, 0), (0, 1)], "wrap")
    ax.plot(times, loglik, label="Log-likelihood", **style.line(0))
    ax.plot(times, threshold, label="Threshold", **style.line(1))
    shade: dict = {"facecolor": (style.COLOURS[0], 0.3), "label": "Counts towards Θ"}
    ax.fill_between(times, loglik, threshold, loglik >= threshold, interpolate=True, **shade)
    if not np.isnan(time):
        at = float(circular.wrap(time, one.period))
        ax.axvline(at, color="black", linestyle=":", clip_on=False, label="Time taken")
    style.cycle_axis(ax.xaxis, one.period, "Phase (h)")
    ax.set(xlim=(0, one.period), ylabel="log L")
    return ax


def theta_by_group(
    theta: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    threshold: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each sample's Θ, with the median and quartiles of its group."""
    parts = _split(pd.DataFrame({"theta": np.asarray(theta)}), groups, _MOST_ROWS)
    ax = style.axes(ax, size=(5.6, max(2.2, 1.2 + 0.32 * len(parts))))
    count, rng = sum(map(len, parts.values())), np.random.default_rng(0)
    for row, part in enumerate(parts.values()):
        jittered = row + rng.uniform(-0.25, 0.25, len(part))
        ax.scatter(part["theta"], jittered, **style.points(0, count))
        lower, median, upper = part["theta"].quantile([0.25, 0.5, 0.75])
        ax.plot([lower, upper], [row, row], color="black", linewidth=1.5)
        ax.plot([median, median], [row - 0.3, row + 0.3], color="black", linewidth=2)
    if threshold is not None:
        ax.axvline(threshold, color="black", ls="--", lw=1)
        ax.set_title(f"Dashed: the model's threshold, {threshold:.2g}", loc="right", fontsize=9)
    names = [f"{style.label(name, 24)} ({len(part):,})" for name, part in parts.items()]
    ax.set_yticks(range(len(parts)), names)
    ax.set(xlabel=_THETA, ylim=(max(len(parts), 1) - 0.4, -0.6))
    _theta_axis(ax, "x")
    return ax


def phase_against_theta(
    phase: ArrayLike,
    theta: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    threshold: float | None = None,
    period: float = circular.DAY,
    ax: Axes | None = None,
) -> Axes:
    """Each sample's phase, in hours, and its Θ."""
    ax = style.axes(ax, size=(6.6, 4.0))
    table = pd.DataFrame({"phase": np.asarray(phase), "theta": np.asarray(theta)})
    parts = _split(table, groups, len(style.COLOURS))
    for index, (name, part) in enumerate(parts.items()):
        look = style.points(index, len(table))
        ax.scatter(part["phase"], part["theta"], label=style.label(name, 20), **look)
    if threshold is not None:
        ax.axhline(threshold, color="black", ls="--", lw=1, label="Model's threshold")
    style.cycle_axis(ax.xaxis, period, "Phase (h)")
    ax.set(xlim=(0, period), ylabel=_THETA)
    _theta_axis(ax, "y")
    if parts:
        style.legend(ax)
    return ax


def cycle(model: TimeTellerModel, projection: int = 0, *, ax: Axes | None = None) -> Axes:
    """The mean's path round the day in one projection, with each training time's 1 SD ellipse.

    The view is of the plane in which the mean moves most.
    """
    ax = style.axes(ax, size=(5.0, 4.4))
    path = model.cycle.gaussians(np.linspace(0, 1, 241))[0][:, projection]
    centre = path.mean(axis=0)
    plane = np.linalg.svd(path - centre, full_matrices=False).Vh[:2].T
    ax.plot(*((path - centre) @ plane).T, color=style.COLOURS[0])
    means = (model.cycle.means[:, projection] - centre) @ plane
    variances, axes = np.linalg.eigh(plane.T @ model.cycle.covariances[:, projection] @ plane)
    circle = circular.to_unit(np.linspace(0, 1, 61), 1)
    ellipses = means[:, None] + circle @ (axes * np.sqrt(np.abs(variances))[:, None]).mT
    for knot, mean, ellipse in zip(model.cycle.knots, means, ellipses, strict=True):
        ax.fill(*ellipse.T, facecolor=(style.GREY, 0.15), edgecolor=style.GREY, linewidth=0.6)
        name = f"{circular.wrap(round(knot * model.period, 1), model.period):g} h"
        outward = 16 * mean / max(np.hypot(*mean), 1e-9)
        ax.annotate(name, mean, outward, textcoords="offset points", ha="center", va="center")
    ax.plot(*means.T, "o", color=style.COLOURS[0], markersize=5)
    ax.set(xlabel="First axis (standardised expression)", ylabel="Second axis")
    ax.set_aspect("equal", "datalim")
    return ax


def _split(table: pd.DataFrame, groups: ArrayLike | None, most: int) -> dict[str, pd.DataFrame]:
    """The complete rows by group; past ``most`` groups, the smallest are joined."""
    names = pd.Series("All samples" if groups is None else np.asarray(groups), table.index, object)
    names = names.where(names.notna(), "(blank)").astype(str)[table.notna().all(axis=1)]
    if names.nunique() > most:
        names = names.where(names.isin(names.value_counts().index[: most - 1]), "(others)")
    return dict(list(table.loc[names.index].groupby(names, sort=False)))


def _theta_axis(ax: Axes, which: str) -> None:
    """A log axis up to 1: healthy Θ is a few hundredths, and a flat curve's is 1."""
    least = np.clip(getattr(ax.dataLim, f"{which}min"), 1e-5, 0.01)
    ticks = [tick for tick in _THETA_TICKS if tick >= least]
    ax.set(**{f"{which}lim": (least / 1.3, 1.2)})
    ax.set(**{f"{which}scale": "log"})
    getattr(ax, f"{which}axis").set_ticks(ticks, [f"{tick:g}" for tick in ticks])
