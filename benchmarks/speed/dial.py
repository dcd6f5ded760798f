"""Dial's training and prediction, held-out validation, and the clock check."""

from functools import partial

import genedial
from benchmarks.harness import SHARED, Case, Peer
from benchmarks.speed import timesignature, timeteller
from genedial.evaluate import evaluate
from genedial.simulate import cohort

SUBJECTS = {"small": 10, "usual": 100, "large": 1000}


def training(size, folder):
    data = timesignature.simulated(timesignature.GENES[size])
    source = timesignature.written(data, folder / "study") if size != "large" else None
    sets = [("simulated", data, source, ())]
    if size == "usual" and SHARED.is_dir():
        sets.append(("mouse-atlas-wang", timesignature.atlas(), None, (1, None)))
    for name, data, source, goals in sets:
        glmnet = Peer("cv.glmnet", partial(timesignature.glmnet_seconds, data, folder), *goals)
        job, peers = f"Dial training, one core, {name}", [glmnet] * (size != "large")
        yield timesignature.training(job, data, source, folder, peers, method="dial", jobs=1)


def prediction(size, folder):
    count = timeteller.SCORED[size]
    values, sheet = timeteller.resampled(cohort(subjects=50, genes=19).to_dataset(), count)
    data, model = genedial.as_dataset(values, samples=sheet), genedial.load_model("mouse")
    values.to_csv(folder / "samples.csv", index_label="sample")
    goals = (100, None) if size != "small" else ()
    yield Case(
        "Dial, single samples",
        f"{count:,} samples",
        partial(genedial.predict, data, model, draws=1),
        ["predict", folder / "samples.csv", "--model", "mouse"],
        [
            Peer(
                "TimeTeller's R package, recorded",
                lambda: timeteller.R_SECONDS_PER_SAMPLE * count,
                *goals,
            )
        ],
    )
    yield Case("Dial, series of six", f"{count:,} samples", partial(genedial.predict, data, model))


def analyses(size, folder):
    made = cohort(subjects=SUBJECTS[size], genes=500, knockdown=[0, 0.6])
    made.write(folder / "cohort")
    data, source = made.to_dataset(), folder / "cohort"
    shape = timesignature.shape(data)
    yield Case("Evaluate dial, five folds", shape, partial(evaluate, data), ["evaluate", source])
    call = partial(genedial.check, data, "mouse", controls={"condition": "control"})
    command = ["check", source, "--model", "mouse", "--controls", "condition=control"]
    yield Case("Check, with controls and groups", shape, call, command)
    report = partial(genedial.write_report, call(), folder / "page.html")
    yield Case("Its report", shape, report, [*command, "--report", folder / "page.html"])


def cases(size, folder):
    yield from training(size, folder)
    yield from prediction(size, folder)
    yield from analyses(size, folder)
