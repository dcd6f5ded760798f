"""The pages of a screen and of an inspection."""

from dataclasses import replace

from genedial.plot.quality import panels
from genedial.quality import Inspection, Quality
from genedial.report.page import Page


def page(result: Quality) -> Page:
    suspects_first = result.table.iloc[(~result.suspect).argsort(kind="stable")]
    page = Page("Are the samples sound?", result.describe(), {"Sample quality": suspects_first})
    for name, plot in panels(result).items():
        page.draw(name, *plot)
    return page


def inspection_page(result: Inspection) -> Page:
    screen, samples = page(result.quality), result.data.samples.reset_index()
    tables = {"What was understood": result.table, **screen.tables, "Samples": samples}
    return replace(screen, title="How the data were read", answer=result.describe(), tables=tables)
