"""Figures of clock health."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial.health import Check
from genedial.health.amplitude import healthy_covariance
from genedial.health.finding import Finding
from genedial.health.verdict import CALLS, DISRUPTED, LEAST_HEALTHY
from genedial.plot import marks, style

_LOOKS = dict(zip(CALLS, (0, 1, 7), strict=True))
_MOST_GROUPS = 16
_MOST_PANELS = 6
_MOST_GENES = 20
_SIDE, _PITCH, _MARGIN = 2.3, 2.5, 0.8  # inches: a matrix, from one to the next, and for names


def ring(result: Check, *, ax: Axes | None = None) -> Axes:
    """Up to eight groups, each on its own levels. A working clock goes round the ring, and a broken
    one stays near the centre. Noise scatters both.
    """
    ax = style.axes(ax or style.figure((7.2, 4), "none").add_axes((0.09, 0.12, 0.47, 0.85)))
    turn = np.linspace(0, 2 * np.pi, 200)
    ax.plot(np.cos(turn), np.sin(turn), label="healthy ring", **style.GUIDE)
    for index, (name, found) in enumerate(_judged(result)[: len(style.COLOURS)]):
        place, look = found.samples["place"].to_numpy(), style.points(index, len(result.table))
        ax.scatter(place.real, place.imag, label=f"{name}: {found.verdict.call}", **look)
    ax.set(xlabel="Amplitude × cos(phase)", ylabel="Amplitude × sin(phase)")
    return style.finish(ax, aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])


def correlations(result: Check) -> Figure:
    """Up to five groups. In a working clock, genes that peak together rise and fall together."""
    shown = _judged(result)[: _MOST_PANELS - 1]
    panel = shown[0][1].panel
    strongest = np.argsort(-panel.cycle.shares())[:_MOST_GENES]
    peaks = np.angle(panel.wave[strongest] / panel.wave[strongest[0]] * 1j) % (2 * np.pi)
    order = strongest[np.argsort(peaks)]
    genes = panel.genes[order]
    expected = healthy_covariance(panel) + np.diag(np.diag(panel.cycle.noise))
    sd = np.sqrt(np.diag(expected))
    matrices = [("The model, over a day", (expected / np.outer(sd, sd))[np.ix_(order, order)])]
    for name, found in shown:
        values = pd.DataFrame(found.panel.values, columns=found.panel.genes).reindex(columns=genes)
        matrices.append((name, values.corr("spearman").to_numpy()))

    # One hidden axes in inches, with plain text: ticks and their fitting take most of a report.
    tall, cell = _SIDE + _MARGIN + 0.35, _SIDE / len(genes)
    width, height = 2 * _MARGIN + _PITCH * min(len(matrices), 3), tall * -(-len(matrices) // 3)
    figure = style.figure((width, height), "none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    ax.set_axis_off()
    for place, (title, matrix) in enumerate(matrices):
        left, top = _MARGIN + _PITCH * (place % 3), 0.35 + tall * (place // 3)
        box = (left, left + _SIDE, top + _SIDE, top)
        image = ax.imshow(matrix, "RdBu_r", vmin=-1, vmax=1, extent=box, interpolation="none")
        ax.text(left + _SIDE / 2, top - 0.08, title, ha="center")
        for at, gene in zip(cell * (np.arange(len(genes)) + 0.5), genes, strict=True):
            name = style.label(gene, 12)
            ax.text(left + at, top + _SIDE + 0.04, name, rotation=90, size=7, ha="center", va="top")
            if place % 3 == 0:
                ax.text(left - 0.04, top + at, name, size=7, ha="right", va="center")
    bar = ax.inset_axes((width - _MARGIN - 0.08, 0.35, 0.12, _SIDE), transform=ax.transData)
    figure.colorbar(image, cax=bar, label="Correlation", ticks=[-1, 0, 1])
    return figure


def amplitudes(result: Check, *, ax: Axes | None = None) -> Axes:
    """Each group's amplitude, for 16 at most, with its 95% interval."""
    shown = result.groups.assign(name=result.labels).dropna(subset="amplitude_ratio").reset_index()
    style.need(len(shown), "No group has enough samples for an amplitude.")
    shown = shown.head(_MOST_GROUPS)
    names = (f"{style.label(row.name, 24)}\nagainst {row.reference}" for row in shown.itertuples())
    ax = style.rows(ax, names, 0.4)
    ax.axvline(LEAST_HEALTHY, color=style.GREY, linestyle=":", label="lowest healthy")
    for call, rows in shown.groupby("call"):
        ratios = rows[["amplitude_ratio", "amplitude_lower", "amplitude_upper"]]
        marks.intervals(ax, rows.index, ratios, _LOOKS[str(call)], label=str(call))
    widest = np.clip(ax.get_xlim()[1], 1.2, 4)
    return style.finish(ax, xlabel="Amplitude ratio", xlim=(-0.02 * widest, widest))


def scores(result: Check, *, ax: Axes | None = None) -> Axes:
    """Each sample's score, with medians and quartiles. 0 is the reference's amplitude, and 1 a
    flat clock.
    """
    table, groups = result.table, result.data.column(result.by) if result.by else None
    ax = marks.strips(ax, table["score"], groups, table["call"], _LOOKS)
    low, high = ax.get_xlim()
    ax.set_xlim(min(low, -0.05), max(high, 1.05))
    return style.finish(ax, xlabel="Score: the share of amplitude lost")


def _judged(result: Check) -> list[tuple[str, Finding]]:
    """The groups with enough samples to draw, the controls first and then the disrupted."""
    named = zip(result.labels, result.findings, strict=True)
    found = [(style.label(name, 24), finding) for name, finding in named if finding]
    control = result.table["control"]
    return sorted(
        found,
        key=lambda pair: (not control[pair[1].panel.rows[0]], pair[1].verdict.call != DISRUPTED),
    )
