"""Figures of clock health."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genedial.health import Check
from genedial.health.amplitude import healthy_covariance
from genedial.health.finding import Finding
from genedial.health.verdict import CALLS, DISRUPTED, LEAST_HEALTHY
from genedial.plot import style

_LOOKS = dict(zip(CALLS, (0, 1, 7), strict=True))
_MOST_GROUPS = 16
_MOST_PANELS = 6
_MOST_GENES = 20
_SIDE, _PITCH, _MARGIN = 2.3, 2.5, 0.8  # inches: a matrix, from one to the next, and for names


def ring(result: Check, *, ax: Axes | None = None) -> Axes:
    """Each group's samples, on its own levels, beside the ring that a healthy clock traces.

    A working clock goes round the ring, and a broken one stays near its centre.
    """
    ax = style.axes(ax, size=(6.0, 4.0))
    shown = _judged(result)[: len(style.MARKERS)]
    turn = np.linspace(0, 2 * np.pi, 200)
    ax.plot(np.cos(turn), np.sin(turn), color=style.GREY, linewidth=1, label="healthy ring")
    for index, (name, found) in enumerate(shown):
        place = found.samples["place"].to_numpy()
        look = style.points(index, len(result.table))
        ax.scatter(place.real, place.imag, label=f"{name}: {found.verdict.call}", **look)
    ax.set(aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    ax.set(xlabel="Amplitude × cos(phase)", ylabel="Amplitude × sin(phase)")
    style.legend(ax)
    return ax


def correlations(result: Check) -> Figure:
    """The clock genes' correlations in each group, beside those that the model expects."""
    shown = _judged(result)[: _MOST_PANELS - 1]
    panel = shown[0][1].panel
    strongest = np.argsort(-panel.cycle.shares())[:_MOST_GENES]
    order = strongest[
        np.argsort(np.angle(panel.wave[strongest] / panel.wave[strongest[0]] * 1j) % (2 * np.pi))
    ]
    genes = panel.genes[order]
    expected = healthy_covariance(panel) + np.diag(np.diag(panel.cycle.noise))
    sd = np.sqrt(np.diag(expected))
    matrices = [("The model, over a day", (expected / np.outer(sd, sd))[np.ix_(order, order)])]
    for name, found in shown:
        values = pd.DataFrame(found.panel.values, columns=found.panel.genes).reindex(columns=genes)
        matrices.append((name, values.corr("spearman").to_numpy()))

    rows, columns = -(-len(matrices) // 3), min(len(matrices), 3)
    # Laid out by measure, and labelled with plain text: ticks and fitting take most of a report.
    width, height = _MARGIN + _PITCH * columns + 0.8, (_SIDE + _MARGIN + 0.35) * rows
    figure, names = style.figure((width, height)), [style.label(gene, 12) for gene in genes]
    figure.set_layout_engine("none")
    for place, (title, matrix) in enumerate(matrices):
        left = _MARGIN + _PITCH * (place % 3)
        bottom = _MARGIN + height * (1 - (place // 3 + 1) / rows)
        ax = figure.add_axes((left / width, bottom / height, _SIDE / width, _SIDE / height))
        image = ax.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="none")
        ax.set_axis_off()
        ax.set_title(title, fontsize=10, y=1)
        for k, name in enumerate(names):
            ax.text(k, len(names) - 0.3, name, rotation=90, fontsize=7, ha="center", va="top")
            if place % 3 == 0:
                ax.text(-0.7, k, name, fontsize=7, ha="right", va="center")
    bar = ax.inset_axes((1.05, 0, 0.05, 1))
    figure.colorbar(image, cax=bar, label="Correlation", ticks=[-1, 0, 1])
    return figure


def amplitudes(result: Check, *, ax: Axes | None = None) -> Axes:
    """Each group's amplitude against its reference, with its 95% interval and its call."""
    shown = result.groups.assign(name=result.labels).dropna(subset="amplitude_ratio")
    shown = shown.head(_MOST_GROUPS).reset_index()
    ax = style.axes(ax, size=(6.6, 1.2 + 0.4 * len(shown)))
    ax.axvline(LEAST_HEALTHY, color=style.GREY, linestyle=":", label="least healthy")
    for call, rows in shown.groupby("call"):
        colour, marker = style.COLOURS[_LOOKS[str(call)]], style.MARKERS[_LOOKS[str(call)]]
        ax.hlines(rows.index, rows["amplitude_lower"], rows["amplitude_upper"], colour)
        ax.plot(
            rows["amplitude_ratio"], rows.index, marker, color=colour, label=call, clip_on=False
        )
    names = [f"{style.label(row.name, 24)}\nagainst {row.reference}" for row in shown.itertuples()]
    ax.set_yticks(shown.index, names, fontsize=8)
    ax.set(xlabel="Amplitude ratio", ylim=(len(shown) - 0.5, -0.5))
    ax.set_xlim(0, min(max(1.2, ax.get_xlim()[1]), 4))
    style.legend(ax)
    return ax


def scores(result: Check, *, ax: Axes | None = None) -> Axes:
    """Each sample's score and call, by group, with the groups' medians."""
    table = result.table
    group = (
        result.data.column(result.by).astype(object).fillna("")
        if result.by
        else np.repeat("all", len(table))
    )
    place, names = pd.factorize(np.asarray(group))
    names = names[:_MOST_GROUPS]
    ax = style.axes(ax, size=(6.6, 1.6 + 0.55 * len(names)))
    height = place + np.random.default_rng(0).uniform(-0.28, 0.28, len(place))
    for call, look in _LOOKS.items():
        if (rows := (table["call"] == call).to_numpy() & (place < len(names))).any():
            ax.scatter(
                table["score"][rows], height[rows], label=call, **style.points(look, len(table))
            )
    medians = table["score"].groupby(place).median()[: len(names)]
    ax.vlines(medians, medians.index - 0.4, medians.index + 0.4, "k", label="median")
    ax.set_yticks(range(len(names)), [style.label(name, 24) for name in names])
    ax.set(xlabel="Score: the share of amplitude lost", ylim=(len(names) - 0.5, -0.5))
    style.legend(ax)
    return ax


def _judged(result: Check) -> list[tuple[str, Finding]]:
    """The groups with enough samples to draw, the controls first and then the disrupted."""
    named = zip(result.labels, result.findings, strict=True)
    found = [(style.label(name, 24), finding) for name, finding in named if finding]
    control = result.table["control"]
    return sorted(
        found,
        key=lambda pair: (not control[pair[1].panel.rows[0]], pair[1].verdict.call != DISRUPTED),
    )
