"""Order real studies with their times hidden, and write the tables in docs/methods/order.md."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import genedial
from benchmarks import studies
from benchmarks.catalogue import MUCOSA_PROBES
from benchmarks.manual import markdown, publish
from genedial import circular

# Each study's name, and the mean errors recorded for CHIRAL and COFE.
SETS = {
    "mouse-liver-hfd": ("Liver, two diets", 0.99, 1.14),
    "mouse-kidney-bmal1-ko": ("Kidney, wild types", 0.96, 2.47),
    "mouse-liver-hughes": ("Liver, hourly", 1.14, 1.21),
    "mouse-muscle-zhang": ("Mouse muscle", 0.94, 3.49),
    "human-mucosa-bjarnason": ("Oral mucosa", 1.51, 5.57),
    "human-muscle-lundell": ("Human muscle", 1.99, 5.43),
    "human-cortex-chen": ("Cortex", 3.27, 5.19),
}
HUMAN_TRAINING = ("human-mucosa-bjarnason", "human-muscle-lundell", "human-epidermis-wu")
BLANK = 6.0


@cache
def timed(name):
    data = studies.study(name)
    if name == "human-mucosa-bjarnason":
        data = replace(data, genes=data.genes.map(lambda p: MUCOSA_PROBES.get(p, p)))
    if name == "human-cortex-chen":  # hours after sunrise
        data = replace(data, samples=data.samples.assign(time=data.time + 6))
    return replace(data, species=name.split("-")[0]).take(~studies.knocked_out(data))


def untimed(data, known=()):
    """With no word of who is who, and no times but those of the rows in ``known``."""
    time = np.where(np.isin(np.arange(len(data)), known), data.time, np.nan)
    names = data.samples.index
    sheet = pd.DataFrame(
        {"time": time, "subject": names, "series": names, "study": "cohort"}, names
    )
    return replace(data, samples=sheet)


@cache
def _mouse():
    return genedial.train(replace(studies.atlases(), species="mouse"), time_reference="ZT", jobs=1)


@cache
def model_for(name):
    """A dial model of clock genes that never saw this study."""
    if name.startswith("mouse"):
        return _mouse()
    genes = [gene.upper() for gene in studies.CLOCK_GENES]
    others = [timed(other).select(genes) for other in HUMAN_TRAINING if other != name]
    return genedial.train(genedial.combine(others), jobs=1)


def error(phase, time):
    return np.nan_to_num(circular.distance(phase, time), nan=BLANK).mean()


def turned_error(phase, time):
    """The mean error after the best turn and reflection."""
    turns = np.arange(0, 24, 0.05)[:, None]
    errors = (circular.distance(way * phase + turns, time) for way in (1, -1))
    return min(np.nan_to_num(found, nan=BLANK).mean(axis=1).min() for found in errors)


def held(table, time):
    return circular.on_arc(time, table["lower"], table["upper"]).mean()


def ordered(data, model=None, **options):
    """The ordering, or None if it is declined."""
    try:
        return genedial.order(data, model, jobs=1, **options)
    except genedial.InputError:
        return None


def windows(name, widths=(0, 4, 6, 8, 9)):
    """The rows of each stretch of the day that has enough samples, by its width in hours."""
    time = timed(name).time % 24
    hours = np.unique(time)
    for start in hours if len(hours) <= 8 else np.arange(0, 24, 4):
        for width in widths:
            after = (time - start) % 24
            rows = np.flatnonzero(after <= width)
            if len(rows) >= 8 and after[rows].max() > width - 1:
                yield width, rows


def shuffled(data, columns, rng):
    values = data.values.copy()
    values[:, columns] = rng.permuted(values[:, columns], axis=0)
    return data.with_values(values)


def accuracy():
    rows, ratios = [], []
    for name, (title, chiral, cofe) in SETS.items():
        data = timed(name)
        result, alone = ordered(untimed(data), model_for(name)), ordered(untimed(data))
        ours = turned_error(result.phase, data.time)
        bare = turned_error(alone.phase, data.time) if alone else BLANK
        width = np.median(circular.arc_length(result.table["lower"], result.table["upper"]))
        arcs = f"{held(result.table, data.time):.0%}, {width:.0f} h"
        shown = f"{bare:.2f}" if alone else "declined"
        rows.append([title, f"{ours:.2f}", chiral, arcs, shown, cofe])
        ratios.append((ours / chiral, bare / cofe))
    with_model, without = np.mean(ratios, axis=0)
    rows.append(
        ["Mean ratio to the peer", f"**{with_model:.2f}**", "", "", f"**{without:.2f}**", ""]
    )
    return markdown(["Study", "With a model", "CHIRAL", "Arcs hold", "With none", "COFE"], rows)


def part_of_the_day():
    outcomes, counts = [], Counter()
    for name in (*SETS, "human-epidermis-wu"):
        data, model = timed(name), model_for(name)
        for _, rows in windows(name):
            part, time = untimed(data.take(rows)), data.time[rows]
            alone, cohort = (genedial.predict(part, model, cohort=c) for c in (False, True))
            result, ring = ordered(part, model), ordered(part)
            for job, found in (("predict --cohort", cohort), ("order", result)):
                if found:
                    excess = error(found.phase, time) - error(alone.phase, time)
                    outcomes.append((name, job, excess, held(found.table, time)))
            counts.update(windows=1, ring=bool(ring))
            counts[result.coverage if result else "declined"] += 1
    return pd.DataFrame(outcomes, columns=["name", "job", "excess", "held"]), counts


def with_batch(data, sd, rng):
    """Half of the samples, at random, with an offset in every gene."""
    batch = np.outer(rng.permutation(len(data)) % 2, rng.normal(0, sd, len(data.genes)))
    return untimed(data.with_values(data.values + batch))


def cycling(name, rng):
    """Shuffled genes at p < 0.05; timed hits that are found; timed nulls that are found.

    Last, the timed nulls that are found if half of the samples are of a batch that is not named.
    """
    data, model = timed(name), model_for(name)
    truth = genedial.rhythms(untimed(data, known=range(len(data))), jobs=1).table
    found = genedial.order(untimed(data), model, rhythms=True, jobs=1).rhythms["q_value"] <= 0.05
    others, p_values = ~data.genes.isin(data.select(model.genes).genes), []
    for _ in range(1 + 4000 // len(data.genes)):  # so that a small study gives enough p-values
        columns = np.flatnonzero((rng.random(len(data.genes)) < 0.3) & others)
        null = genedial.order(untimed(shuffled(data, columns, rng)), model, rhythms=True, jobs=1)
        p_values.append(null.rhythms["p_value"].iloc[columns].dropna())
    p_value = pd.concat(p_values)
    hits, nulls = truth["q_value"].to_numpy() < 0.01, truth["p_value"].to_numpy() > 0.5
    spoilt = with_batch(data, 0.6, rng)
    misled = genedial.order(spoilt, model, rhythms=True, jobs=1).rhythms["q_value"] <= 0.05
    return (p_value < 0.05).mean(), found[hits].mean(), found[nulls].mean(), misled[nulls].mean()


def settled(name="human-cortex-chen", count=36, choices=20):
    """With a few times known: how often rhythms are tested, and the timed hits and nulls found."""
    data, model = timed(name), model_for(name)
    truth = genedial.rhythms(untimed(data, known=range(len(data))), jobs=1).table
    kinds, found = (truth["q_value"].to_numpy() < 0.01, truth["p_value"].to_numpy() > 0.5), []
    for seed in range(100, 100 + choices):  # other seeds guided the design
        known = np.random.default_rng(seed).choice(len(data), count, replace=False)
        result = genedial.order(untimed(data, known), model, rhythms=True, jobs=1)
        if result.in_cohort.any():
            found.append([(result.rhythms["q_value"][kind] <= 0.05).mean() for kind in kinds])
    hits, nulls = np.mean(found, axis=0)
    return [
        f"Cortex, {count} of {len(data)} times known: tested; hits and nulls found",
        f"{len(found)} of {choices}; {hits:.0%} and {nulls:.2%}",
    ]


def controls():
    rng, (parts, counts) = np.random.default_rng(0), part_of_the_day()
    names = [name for name in (*SETS, "human-epidermis-wu") if name != "human-cortex-chen"]
    null, recall, false, misled = np.array([cycling(name, rng) for name in names]).T
    passed, batched = [], []
    for name in SETS:
        data, model = timed(name), model_for(name)
        for _ in range(6):
            passed.append(bool(ordered(shuffled(untimed(data), slice(None), rng), model)))
        clean, spoilt = (ordered(d, model) for d in (untimed(data), with_batch(data, 1.5, rng)))
        lost = error(spoilt.phase, data.time) - error(clean.phase, data.time)
        batched.append((lost, held(spoilt.table, data.time)))
    lost, holds = np.array(batched).T
    rows = [
        [
            f"{counts['windows']} windows of 0–9 h, by `order`",
            f"{counts['declined']} declined; {counts['round']} taken for a day, and "
            f"{counts['ring']} with no model",
        ],
        *(
            [
                f"… `{job}`: error above alone; arcs held",
                f"{own['excess'].mean():z.2f} h, at worst {own['excess'].max():z.2f}; "
                f"{own['held'].mean():.0%}, at worst {own['held'].min():.0%}",
            ]
            for job, own in parts.groupby("job")
        ),
        [
            "An unnamed batch of SD 1.5: added error; arcs held",
            f"at worst {lost.max():.2f} h; {holds.min():.0%}",
        ],
        ["Every gene shuffled: ordered", f"{sum(passed)} of {len(passed)}"],
        ["Shuffled genes with p < 0.05", f"{null.min():.1%}–{null.max():.1%}"],
        ["Genes with q < 0.01 on true times: found", f"{recall.min():.0%}–{recall.max():.0%}"],
        ["Genes with p > 0.5 on true times: found", f"{false.min():.1%}–{false.max():.1%}"],
        ["… with an unnamed batch", f"{misled.min():.1%}–{misled.max():.1%}"],
        settled(),
    ]
    return markdown(["Test", "Result"], rows)


if __name__ == "__main__":
    publish("methods/order.md", "accuracy", accuracy())
    publish("methods/order.md", "controls", controls())
