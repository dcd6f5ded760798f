"""TimeTeller's phase and Θ, its training, and chronotypes, on simulated cohorts."""

import numpy as np

import genedial
from benchmarks.harness import Case, Peer
from genedial.clocks.chronotype import chronotypes
from genedial.simulate import cohort

R_SECONDS_PER_SAMPLE = 5e-3  # measured once elsewhere; no registry has the package
SCORED = {"small": 100, "usual": 100_000, "large": 1_000_000}
TRAINED = {"small": (10, 19), "usual": (10, 5_000), "large": (100, 5_000)}  # subjects, genes


def resampled(source, count):
    """Time courses drawn again and again, which is far quicker than simulating each one."""
    rows, names = np.arange(count) % len(source), np.arange(count).astype(str)
    values = source.to_frame().iloc[rows].set_axis(names).round(3)
    sheet = source.samples[["time"]].iloc[rows].set_axis(names).rename_axis("sample")
    return values, sheet.assign(subject=np.arange(count) // 6)


def cases(size, folder):
    source = cohort(subjects=50, genes=19).to_dataset()
    model = genedial.train(source, method="timeteller", panel_size=10)
    genedial.save_model(model, folder / "model.json")
    count = SCORED[size]
    values, sheet = resampled(source.select(model.genes), count)
    data = genedial.as_dataset(values, samples=sheet, scale="log2")
    values.to_csv(folder / "samples.csv", index_label="sample")
    yield Case(
        "TimeTeller phase and Θ",
        f"{count:,} samples",
        lambda: genedial.predict(data, model),
        ["predict", folder / "samples.csv", "--model", folder / "model.json"],
        [Peer("R package, recorded", lambda: R_SECONDS_PER_SAMPLE * count, 100, 1000)],
    )
    table = genedial.predict(data, model).table
    yield Case("Chronotypes", f"{count:,} samples", lambda: chronotypes(table, data, model.genes))

    subjects, genes = TRAINED[size]
    simulated = cohort(subjects=subjects, genes=genes)
    simulated.write(folder / "study")
    study = simulated.to_dataset()
    yield Case(
        "TimeTeller training, with panel and Θ threshold",
        f"{len(study):,} × {genes:,}",
        lambda: genedial.train(study, method="timeteller"),
        ["train", folder / "study", "--method", "timeteller", "--out", folder / "trained.json"],
    )
