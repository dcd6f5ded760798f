"""Forecasts of ``plan`` beside what ``rhythms`` then finds in other samples of the real studies."""

from dataclasses import replace

import numpy as np

import genedial
from benchmarks.atlases import atlas
from benchmarks.manual import markdown, publish
from benchmarks.studies import study
from genedial import circular

SPLITS, GENES = 20, 4000


def course(name, **where):
    """One time course, with evenly spaced genes to keep the many runs quick."""
    data = study(name).where(where) if where else study(name)
    return data.keep(np.arange(0, len(data.genes), 1 + len(data.genes) // GENES))


def nearest(data, times, free, rng):
    """The rows of the ``free`` samples nearest to these times, which are then no longer free."""
    rows = []
    for time in rng.permutation(times):
        away = circular.distance(data.time, time) + 1e-4 * rng.random(len(data))
        rows.append(np.where(free, away, np.inf).argmin())
        free[rows[-1]] = False
    return np.array(rows)


def dealt(data, sizes, rng):
    """The rows of studies of these sizes that share no sample, each spread round the day."""
    free = np.ones(len(data), bool)
    spread = [rng.choice(data.time) + np.arange(size) * 24 / size + 1e-3 for size in sizes]
    return [nearest(data, times, free, rng) for times in spread]


def relabelled(data, **columns):
    return replace(data, samples=data.samples.assign(**columns))


def forecast(pilot, samples, **options):
    table = genedial.plan(pilot, samples_total=samples, **options).table
    return table.set_index("design")["genes_found"]["even"]


def found(data, **options):
    return len(genedial.rhythms(data, **options).hits())


def rhythm(data, rng, pilot, new):
    first, second = map(data.take, dealt(data, [pilot, new], rng))
    return forecast(first, new), found(second)


def subjects(data, rng, pilot, new):
    names = data.column("subject")
    chosen = names.isin(rng.permutation(names.unique())[: pilot * names.nunique() // len(data)])
    return forecast(data.take(chosen.to_numpy()), new), found(data.take(~chosen.to_numpy()))


def shifted(data, rng, pilot, new):
    """Two groups of like animals, with the second's times written 4 h late."""
    first, *groups = dealt(data, [pilot, new // 2, new // 2], rng)
    second, late = data.take(np.concatenate(groups)), np.repeat([0, 4], new // 2)
    second = relabelled(second, time=second.time + late, group=late.astype(str))
    return forecast(data.take(first), new, shift=4), found(second, compare="group")


def as_planned(design, hours=None):
    """A trial that takes the other samples nearest to a design's times."""

    def trial(data, rng, pilot, new):
        first, free = dealt(data, [pilot], rng)[0], np.ones(len(data), bool)
        free[first] = False
        plan = genedial.plan(data.take(first), samples_total=new, hours=hours)
        second = data.take(nearest(data, plan.times[new, design], free, rng))
        return plan.table.set_index("design")["genes_found"][design], found(second)

    return trial


def permuted(data, rng, pilot, new):
    first = data.take(dealt(data, [pilot], rng)[0])
    return forecast(relabelled(first, time=rng.permutation(first.time)), new)


def from_model(without, tissue):
    """A trial of the atlas that was built without this study, on the genes that both have."""
    model = atlas("mouse", without=without)

    def trial(data, rng, _, new):
        second = data.take(dealt(data, [new], rng)[0]).select(model.genes)
        return forecast(None, new, model=model, tissue=tissue, genes=second.genes), found(second)

    return trial


def mean_and_range(runs):
    return f"{runs.mean():,.0f}" + f" ({runs.min():,.0f}–{runs.max():,.0f})" * bool(np.ptp(runs))


def main():
    liver, kidney = course("mouse-liver-hughes"), course("mouse-kidney-bmal1-ko", condition="WT")
    chow = course("mouse-liver-hfd", condition="NC")
    cases = [
        ("Liver, GSE11923", liver, rhythm, 12, 36),
        ("Liver", liver, rhythm, 12, 12),
        ("Liver, targeted", liver, as_planned("targeted"), 12, 12),
        ("Liver, hours 0–12", liver, as_planned("even", (0, 12)), 12, 13),
        ("Liver, hours 9–21", liver, as_planned("even", (9, 21)), 12, 13),
        ("Liver, 4 h shift", liver, shifted, 12, 36),
        ("Kidney, GSE216252", kidney, rhythm, 12, 18),
        ("Kidney, hours 4–16", kidney, as_planned("even", (4, 16)), 12, 12),
        ("Muscle, GSE54650", course("mouse-muscle-zhang"), rhythm, 12, 12),
        ("Human mucosa", course("human-mucosa-bjarnason"), subjects, 24, 36),
        ("Human cortex, GSE71620", course("human-cortex-chen"), rhythm, 48, 96),
        ("Liver", liver, from_model("Hughes", "liver"), "model", 24),
        ("Kidney", kidney, from_model("Bignon", "kidney"), "model", 24),
        ("Chow liver, GSE108688", chow, from_model("Quagliarini", "liver"), "model", 12),
    ]
    rows = []
    for name, data, trial, *sizes in cases:
        rng = np.random.default_rng(0)
        runs = np.array([trial(data, rng, *sizes) for _ in range(SPLITS)]).T
        rows.append([name, "{}→{}".format(*sizes), *map(mean_and_range, runs)])
    promises = [permuted(data, rng, 12, 96) for data in (liver, kidney) for _ in range(100)]
    control = f"{np.count_nonzero(promises)} of {len(promises)} pilots with permuted times"
    table = markdown(["Study", "Pilot→new", "Forecast", "Found"], rows)
    publish("plan.md", "plan", f"{table}\n{control} promised any gene.\n")


if __name__ == "__main__":
    main()
