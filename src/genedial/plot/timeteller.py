"""TimeTeller's figures: likelihood curves, Θ, and the cycle that a model has learned."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from genedial import circular
from genedial.clocks.timeteller import Curves, TimeTellerModel
from genedial.plot import marks, style


def likelihood(
    curves: Curves, row: int = 0, *, time: float = np.nan, ax: Axes | None = None
) -> Axes:
    """One sample's log-likelihood, its threshold, and the hour taken. Θ is the share shaded."""
    ax, one = style.axes(ax), Curves(curves.loglik[[row]], curves.period)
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
    return style.finish(ax, ylabel="log L")


def likelihoods(curves: Curves, titles: list[str], times: np.ndarray) -> Figure:
    """Likelihood curves. The phase is the peak, and Θ is the share of the cycle in which the curve
    is over its threshold.
    """
    figure = style.grid(len(titles), 3, (max(2.8, 6 / len(titles)), 2.2))
    for row, ax in enumerate(figure.axes):
        ax.sharey(figure.axes[0])
        likelihood(curves, row, time=times[row], ax=ax).set_title(titles[row], fontsize=10)
    return style.finish_grid(figure)


def theta_by_group(
    theta: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    threshold: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each sample's Θ, with medians and quartiles. Θ is the width of the likelihood: a disturbed
    clock raises it, but so does a new platform or tissue.
    """
    return _theta_axis(marks.strips(ax, theta, groups).xaxis, threshold)


def phase_against_theta(
    phase: ArrayLike,
    theta: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    threshold: float | None = None,
    period: float = circular.DAY,
    ax: Axes | None = None,
) -> Axes:
    """Some phases are harder to tell than others, so compare Θ between samples of like phase."""
    ax, known = style.axes(ax, (6.6, 4.0)), np.isfinite(np.asarray(phase, float))
    groups = None if groups is None else np.asarray(groups)[known]
    marks.scatter(ax, np.asarray(phase)[known], np.asarray(theta)[known], groups)
    style.cycle_axis(ax.xaxis, period, "Phase (h)")
    return _theta_axis(ax.yaxis, threshold)


def cycle(model: TimeTellerModel, projection: int = 0, *, ax: Axes | None = None) -> Axes:
    """The model's cycle, in the plane where it moves most. Dots are the training times, with
    ellipses of one standard deviation. Times whose ellipses overlap are hard to tell apart.
    """
    ax = style.axes(ax, (5.0, 4.4))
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
    ax.set_aspect("equal", "datalim")
    return style.finish(ax, xlabel="First axis (standardised expression)", ylabel="Second axis")


def _theta_axis(axis: Axis, threshold: float | None) -> Axes:
    """A log axis up to 1: healthy Θ is a few hundredths, and a flat curve's is 1."""
    ax = axis.axes
    if threshold is not None:
        rule = ax.axvline if axis is ax.xaxis else ax.axhline
        rule(threshold, color="black", ls="--", lw=1, label=f"Model's threshold, {threshold:.2g}")
    style.log_axis(axis, np.clip(axis.get_data_interval()[0], 1e-5, 0.01) / 1.3, 1.2)
    axis.set_label_text("Θ (higher is less precise)")
    return style.finish(ax)
