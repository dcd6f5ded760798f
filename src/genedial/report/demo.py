"""A tour of the three questions on simulated data, as one page."""

from dataclasses import dataclass, replace

import numpy as np

from genedial import circular
from genedial.align import align
from genedial.clocks import Model, train
from genedial.clocks.prediction import predict
from genedial.evaluate import evaluate
from genedial.health import check
from genedial.report import page_of
from genedial.report.page import Page
from genedial.simulate import Cohort, cohort
from genedial.survival import analyse


@dataclass(frozen=True)
class Demo:
    """The page, with the data and the model behind it, to try the commands on."""

    page: Page
    cohorts: dict[str, Cohort]
    model: Model


def tour(rng: int = 0) -> Demo:
    """Train a clock, read new samples, check damaged clocks, and align two time courses."""
    healthy = cohort(subjects=16, study="healthy", rng=rng)
    patients = cohort(
        subjects=60, draws=1, knockdown=[0, 0.8], hazard_ratio=3, study="patients", rng=rng + 1
    )
    fast = cohort(subjects=3, times=np.arange(0, 25, 2), study="fast", rng=rng + 2)
    slow = cohort(subjects=3, times=np.arange(0, 37, 3), period=36, study="slow", rng=rng + 3)

    model = train(healthy.to_dataset(), time_reference="ZT", rng=rng)
    held_out = evaluate(
        healthy.to_dataset(), methods="dial,timesignature", gap=12, target="phase", rng=rng
    )
    intact = patients.to_dataset().where(knockdown=0.0)
    error = circular.distance(predict(intact, model).phase, intact.hours("phase"))
    controls = {"condition": intact.column("condition").iloc[0]}
    checked = check(patients.to_dataset(), model, controls=controls, rng=rng)
    outcome = analyse(checked.table, clinical=patients.samples, duration="duration", event="event")
    courses = (
        replace(c, samples=c.samples.assign(series=c.samples["study"])) for c in (fast, slow)
    )
    aligned = align(*(course.to_dataset() for course in courses), time_unit="hours", rng=rng)

    answer = [
        "All data here are simulated.",
        f"What time is it? From one sample each, {len(error)} new subjects get their phase with a "
        f"median error of {np.nanmedian(error):.1f} h. From two draws 12 h apart, it is "
        + ", ".join(f"{a.median_error:.1f} h by {m}" for m, a in held_out.accuracies.items())
        + ".",
        "Is the clock working? Half of a second cohort have lost 80% of Bmal1. "
        + " ".join(checked.describe()),
        "Does that matter? Their hazard was simulated to be higher. " + outcome.describe()[0],
        "How do two time courses line up? One was simulated 1.5 times slower. "
        + aligned.describe()[0],
    ]
    shown = ((held_out, 2), (checked, 2), (outcome, 1), (aligned, 2))
    exhibits = [exhibit for result, count in shown for exhibit in page_of(result).exhibits[:count]]
    tables = {"Accuracy": held_out.scores(), "Clock check": checked.table}
    tables["Cox models"] = outcome.to_frame()
    caveats = ["Simulated data are cleaner than real ones; the manual has figures on real studies."]
    page = Page("genedial on simulated data", answer, tables, caveats, exhibits=exhibits)
    return Demo(page, {"healthy": healthy, "patients": patients}, model)
