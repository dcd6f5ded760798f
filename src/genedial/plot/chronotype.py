"""Subjects' offsets against the shifts of their own genes."""

from matplotlib.axes import Axes

from genedial import circular
from genedial.clocks.chronotype import Chronotypes
from genedial.plot import marks, style

_MOST_DETAILED = 40  # subjects; more would be buried under their intervals and genes
_MOST_GENES = 10


def offset_against_genes(result: Chronotypes, *, ax: Axes | None = None) -> Axes:
    """Each subject's offset against the shift of its own genes' cosinor peaks. On the dashed line,
    the offset is explained by a shift of the whole clock: a chronotype.

    After Vlachou et al., Fig. 1D.
    """
    ax, table = style.axes(ax, (6.6, 4.0)), result.table.dropna(subset=["offset", "gene_shift"])
    if table.empty or result.mean_offset is None:
        return marks.message(ax, "No subject has both an offset and a shift of its genes")
    centre, shift = result.mean_offset, table["gene_shift"].to_numpy()
    offset = centre + circular.difference(table["offset"].to_numpy(), centre, result.period)
    if len(table) <= _MOST_DETAILED:
        genes = result.gene_shifts.to_numpy()[table.index, :_MOST_GENES]
        across = offset.repeat(genes.shape[1])
        ax.scatter(across, genes, s=8, c=style.GREY, marker="_", label="One gene")
        half = (table["upper"] - table["lower"]).to_numpy() / 2
        ax.hlines(shift, offset - half, offset + half, lw=1, alpha=0.5, label="90% interval")
        ends = list({offset.argmin(), offset.argmax()})
        marks.name_points(ax, table["subject"].iloc[ends], offset[ends], shift[ends])
    ax.scatter(offset, shift, label="Subject", zorder=3, **style.points(0, len(table)))
    ax.axline((centre, 0), slope=1, color="black", ls="--", lw=0.8, label="Whole clock shifted")
    ax.set_ylabel("Genes peak earlier than the population by (h)")
    return style.finish(ax, xlabel="Offset: phase − time (h)")
