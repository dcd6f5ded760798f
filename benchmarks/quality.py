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


def time_trials(name, data, rng):
    """For each trial: its row of the table, and whether each sample that it counts was named."""
    who = "people" if name.startswith("human") else name.split("-")[0]
    who = {"mouse": "mice", "baboon": "baboons", "arabidopsis": "plants"}.get(who, who)
    who = "cultures" if name in ("human-u2os-hoffmann", "human-enteroid-rosselot") else who
    clean, series = ~screen(data).suspect, data.series_codes()
    together = (series[:, None] == series) & clean[:, None] & clean
    gaps = circular.distance(data.time[:, None], data.time)
    for _ in range(TRIALS):
        for row, allowed in {f"8–12 h, {who}": gaps >= 8, "4 h": gaps == 4}.items():
            if pair := a_pair(allowed & together, rng):
                named = screen(swapped(data, ["time"], pair)).suspect
                yield f"Times swapped by {row}", named[list(pair)]
                yield "Bystanders of a swap", np.delete(named & clean, pair)
        permuted = relabelled(data, time=rng.permutation(data.time))
        yield "Times permuted", screen(permuted).table["status"] == "wrong time"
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
        for course in courses(name, data):
            if "atlas" in name:
                yield "As published, atlases by tissue", screen(course).suspect
            yield from time_trials(name, course, rng)
        if name in TWO_GROUPS:
            yield from group_trials(data, rng)
        if name in COUNTS:
            yield from depth_trials(data, rng)


if __name__ == "__main__":
    named = defaultdict(list)
    for row, outcome in trials(np.random.default_rng(0)):
        named[row].extend(outcome)
    rows = [[row, f"{sum(named[row]):,} of {len(named[row]):,}"] for row in named]
    rows.sort(key=lambda row: -np.mean(named[row[0]]))
    publish("quality.md", "planted", markdown(["Samples", "Named"], rows))
