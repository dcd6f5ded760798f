"""Plant faults in real studies and count what the screen names; write it in docs/quality.md."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

import genedial
from benchmarks.harness import SHARED
from benchmarks.manual import markdown, publish
from benchmarks.studies import knocked_out, study
from genedial import circular
from genedial.quality import screen
from genedial.stats.fdr import q_values
from genedial.stats.groups import centred_by

TRIALS = 5
NO_DAY = ("yeast-spellman", "neural-human-mouse")
AS_THEY_ARE = ("arabidopsis-seedling-edwards", "neural-human-mouse")
CELLS = ("mouse-liver-cells-droin", "mouse-scn-microglia-wen")
COUNTS = ("mouse-kidney-bmal1-ko", "mouse-liver-hfd", "mouse-scn-wen", "mouse-liver-ko-weger")
TWO_GROUPS = (
    *("mouse-kidney-bmal1-ko", "mouse-liver-hfd", "mouse-liver-reverb-ko", "mouse-liver-cry-ko"),
    *("mouse-liver-ko-weger", "arabidopsis-leaf-ezer", "arabidopsis-seedling-michael"),
)


def bulk_studies():
    for folder in sorted((SHARED / "data").iterdir()):
        if folder.name in AS_THEY_ARE:
            yield folder.name, genedial.read(folder, scale="none")
        elif folder.is_dir() and folder.name not in CELLS:
            yield folder.name, study(folder.name)


def courses(name, data):
    """The time courses of a study that have a clock: one for each tissue of an atlas."""
    if name in NO_DAY or np.isnan(data.time).any() or len(data) < 8:
        return []
    data = data.take(~knocked_out(data))
    series = data.series_codes()
    return [data.take(series == code) for code in set(series)] if "atlas" in name else [data]


def relabelled(data, **columns):
    return replace(data, samples=data.samples.assign(**columns))


def swapped(data, columns, pair):
    order = np.arange(len(data))
    order[list(pair)] = pair[::-1]
    return relabelled(data, **{name: data.samples[name].to_numpy()[order] for name in columns})


def a_pair(allowed, rng):
    pairs = np.argwhere(allowed)
    return tuple(rng.choice(pairs)) if len(pairs) else None


def hits(data, kept=slice(None)):
    """How many genes a plain cosinor finds at q < 0.05, with a level for each series."""
    series = pd.factorize(data.series_codes()[kept])[0]
    values = np.nan_to_num(centred_by(data.values[kept, ::3], series))
    basis = np.linalg.qr(centred_by(circular.to_unit(data.time[kept]), series))[0]
    explained = ((basis.T @ values) ** 2).sum(axis=0) / ((values**2).sum(axis=0) + 1e-9)
    freedom = len(series) - series.max() - 3
    return (q_values((1 - explained).clip(0, 1) ** (freedom / 2)) < 0.05).sum()


def time_trials(name, data, rng, unseen):
    """For each trial: its row of the table, and whether each sample that it counts was named."""
    who = "people" if name.startswith("human") else name.split("-")[0]
    who = {"mouse": "mice", "baboon": "baboons", "arabidopsis": "plants"}.get(who, who)
    who = "cultures" if name in ("human-u2os-hoffmann", "human-enteroid-rosselot") else who
    clean, series, found = ~screen(data).suspect, data.series_codes(), hits(data)
    together = (series[:, None] == series) & clean[:, None] & clean
    gaps = circular.distance(data.time[:, None], data.time)
    for _ in range(TRIALS):
        for row, allowed in {f"8–12 h, {who}": gaps >= 8, "4 h": gaps == 4}.items():
            if pair := a_pair(allowed & together, rng):
                named = screen(wrong := swapped(data, ["time"], pair)).suspect
                yield f"Swaps of {row}", named[list(pair)]
                yield "Bystanders of a swap", np.delete(named & clean, pair)
                if row != "4 h" and found >= 10 and hits(wrong) < 0.8 * found:
                    among = "held out" if unseen else "people" if who == "people" else "others"
                    yield f"Harmful swaps, {among}", named[list(pair)]
        permuted = relabelled(data, time=rng.permutation(data.time))
        named = screen(permuted).status == "wrong time"
        yield "Times permuted", named
        yield "Permuted runs with hits, unscreened", [any_hit := hits(permuted) > 0]
        yield "Permuted runs with hits", [hits(permuted, ~named) > 0 if named.any() else any_hit]
        row, values = rng.choice(np.flatnonzero(clean)), data.values.copy()
        values[row] += rng.normal(size=values.shape[1]) * 4 * values.std(axis=0)
        yield "Noise of 4 SD added", screen(data.with_values(values)).suspect[[row]]


def group_trials(data, rng):
    condition = data.samples["condition"].to_numpy(str)
    wild = np.char.endswith(condition, "WT")  # two wild types are the same thing
    allowed = (condition[:, None] != condition) & (data.time[:, None] == data.time)
    unnamed = replace(data, samples=data.samples.drop(columns="condition").assign(series="all"))
    for _ in range(2 * TRIALS):
        pair = a_pair(allowed & ~(wild[:, None] & wild), rng)
        named = screen(swapped(data, ["condition", "series"], pair)).suspect
        yield "Conditions swapped", named[list(pair)]
        yield "Bystanders of a swap", np.delete(named, pair)
        order = rng.permutation(len(data))
        permuted = relabelled(unnamed, condition=condition[order])
        yield "Conditions permuted", screen(permuted).suspect
    yield "Conditions not given", screen(unnamed).suspect
    broken = knocked_out(data)
    for _ in range(2 * TRIALS * broken.any()):
        kept = ~broken
        kept[rng.choice(np.flatnonzero(broken), 2, replace=False)] = True
        named = screen(unnamed.take(kept)).status == "wrong time"
        yield "Two unmarked knock-outs", named[broken[kept]]


def depth_trials(data, rng):
    for _ in range(TRIALS):
        row, counts = rng.integers(len(data)), data.counts.astype(int)
        counts[row] = rng.binomial(counts[row], 0.001)
        table = pd.DataFrame(counts, data.samples.index, data.genes)
        cpm = table.div(table.sum(axis=1), axis=0) * 1e6
        for values, scale in (table, "counts"), (cpm, "linear"), (np.log2(cpm + 1), "log2"):
            thinned = genedial.as_dataset(values, samples=data.samples, scale=scale)
            yield "A thousandth of the reads", screen(thinned).suspect[[row]]


def trials(rng):
    for name, data in bulk_studies():
        quality = screen(data, period=None if name in NO_DAY else circular.DAY)
        print(name, *quality.notes[1:])
        yield "As published", quality.suspect
        for place, course in enumerate(courses(name, data)):
            if "atlas" in name:
                yield "Atlases by tissue", screen(course).suspect
            unseen = "moller" in name or (name.startswith("mouse-atlas") and place % 3 > 0)
            yield from time_trials(name, course, rng, unseen)
        if name in TWO_GROUPS:
            yield from group_trials(data, rng)
        if name in COUNTS:
            yield from depth_trials(data, rng)


if __name__ == "__main__":
    named = defaultdict(list)
    for row, outcome in trials(np.random.default_rng(0)):
        named[row].extend(outcome)
    rows = [[row, f"{sum(named[row]):,}/{len(named[row]):,}"] for row in named]
    rows.sort()
    publish("quality.md", "planted", markdown(["Samples", "Named"], rows))
