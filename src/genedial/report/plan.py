"""The page of a plan."""

from genedial.plan import Plan
from genedial.plot import plan as plot
from genedial.report.page import Exhibit, Page


def page(result: Plan) -> Page:
    """What each design should find, where it is weak, and its times."""
    found = (
        "Even times have one sample each, and replicated times several. The best times do most "
        "for the worst-placed peak, and targeted times for the peaks that these genes have. "
        "Designs of equal power lie on each other."
    )
    weak = "A dip is a time of peak at which the design is likelier to miss a gene."
    return Page(
        title="How many samples, and when",
        answer=result.describe(),
        exhibits=[
            Exhibit("discoveries", plot.discoveries(result), found),
            Exhibit("power-by-peak", plot.power_by_peak(result), weak),
        ],
        tables={"Designs, with the times of each group": result.table},
        caveats=[
            "These are averages. Genes move together, so one study can find half or twice as "
            "many, and a forecast from a small pilot is as uncertain."
        ],
    )
