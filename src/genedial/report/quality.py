"""The pages of a screen and of an inspection."""

from genedial.plot import quality as plot
from genedial.quality import Inspection, Quality
from genedial.report.page import Exhibit, Page

_CAPTIONS = {
    "libraries": "A failed or shallow library lies far below the rest. Suspects are ringed.",
    "components": "Principal components of the expressed genes, without bad libraries.",
    "correlations": "Correlations after each gene is centred, in order of group and time. A "
    "swapped sample is a stripe through its block.",
    "read-times": "Each sample's time, read from the genes that cycle in the other samples. A "
    "wrong label lies far from the line.",
}


def page(result: Quality) -> Page:
    return Page("Are the samples sound?", result.describe(), _exhibits(result), _tables(result))


def inspection_page(result: Inspection) -> Page:
    tables = {
        "What was understood": result.table,
        **_tables(result.quality),
        "Samples": result.data.samples.reset_index(),
    }
    return Page("How the data were read", result.describe(), _exhibits(result.quality), tables)


def _tables(quality: Quality) -> dict:
    suspects_first = quality.table.iloc[(~quality.suspect).argsort(kind="stable")]
    return {"Sample quality": suspects_first.dropna(axis=1, how="all")}


def _exhibits(quality: Quality) -> list[Exhibit]:
    return [Exhibit(name, draw(), _CAPTIONS[name]) for name, draw in plot.panels(quality).items()]
