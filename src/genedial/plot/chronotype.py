"""Subjects' offsets against the shifts of their own genes."""

from matplotlib.axes import Axes

from genedial import circular
from genedial.clocks.chronotype import Chronotypes
from genedial.plot import style

_MOST_DETAILED = 40  # subjects; more would be buried under their intervals and genes
_MOST_GENES = 10


def offset_against_genes(result: Chronotypes, *, ax: Axes | None = None) -> Axes:
    """Each subject's offset against how much earlier its genes peak than the population's.

    A subject whose whole clock is shifted lies on the dashed line (Vlachou et al., Fig. 1D).
    """
    ax = style.axes(ax, size=(6.6, 4.0))
    ax.set(
        xlabel="Offset: phase − time (h)", ylabel="Genes peak earlier than the population by (h)"
    )
    table = result.table.dropna(subset=["offset", "gene_shift"])
    if table.empty or result.mean_offset is None:
        ax.text(0.5, 0.5, "No subject has both", ha="center", transform=ax.transAxes)
        return ax
    centre, shift = result.mean_offset, table["gene_shift"].to_numpy()
    offset = centre + circular.difference(table["offset"].to_numpy(), centre, result.period)
    if len(table) <= _MOST_DETAILED:
        genes = result.gene_shifts.to_numpy()[table.index, :_MOST_GENES]
        ax.scatter(
            offset.repeat(genes.shape[1]), genes, s=8, c=style.GREY, marker="_", label="One gene"
        )
        half = (table["upper"] - table["lower"]).to_numpy() / 2
        faint = (style.COLOURS[0], 0.5)
        ax.hlines(shift, offset - half, offset + half, faint, linewidth=1, label="90% interval")
        for row in {offset.argmin(), offset.argmax()}:
            name = style.label(table["subject"].iloc[row], 16)
            at = (offset[row], shift[row])
            ax.annotate(name, at, (4, 4), textcoords="offset points", fontsize=8)
    ax.scatter(offset, shift, label="Subject", zorder=3, **style.points(0, len(table)))
    ax.axline((centre, 0), slope=1, color="black", ls="--", lw=0.8, label="Whole clock shifted")
    style.legend(ax)
    return ax
