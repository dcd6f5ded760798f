"""What 12 timed samples of a study are worth. Writes the table in docs/methods/dial.md."""

import numpy as np

import genedial
from benchmarks.harness import SHARED
from benchmarks.manual import markdown, publish
from genedial import circular
from genedial.clocks.matching import panel_of
from genedial.clocks.reading import estimate
from genedial.cycle.draws import Draws

SAMPLES, REPEATS = 12, 20
CLOCK_GENES = (
    *("Arntl", "Npas2", "Clock", "Nr1d1", "Nr1d2", "Per1", "Per2", "Per3", "Cry1", "Cry2"),
    *("Dbp", "Tef", "Hlf", "Ciart", "Nfil3", "Rorc", "Wee1", "Bhlhe40", "Bhlhe41"),
)
HUMAN = [gene.upper() for gene in CLOCK_GENES]
# The test's study and samples, then the studies and genes of a base model that never saw it.
TESTS = {
    "Epidermis": ("human-epidermis-wu", {}, ["human-muscle-lundell"], HUMAN),
    "Cortex": ("human-cortex-chen", {}, ["human-muscle-lundell"], HUMAN),
    "Blood": ("human-blood-arnardottir", {}, ["human-blood-moller"], None),
    "Mouse hypothalamus": (
        "mouse-atlas-zhang",
        {"subject": "hypothalamus"},
        ["mouse-atlas-wang", "mouse-liver-hfd", "mouse-liver-hughes"],
        CLOCK_GENES,
    ),
}


def outcome(model, data):
    """The mean error of single samples, the share of arcs that hold, and their median width."""
    found = estimate(model, Draws.alone(panel_of(data, model)[0], data.time))
    ends = found.columns["lower"], found.columns["upper"]
    error = np.nan_to_num(circular.distance(found.phase, data.time), nan=6).mean()
    return error, circular.on_arc(data.time, *ends).mean(), np.median(circular.arc_length(*ends))


def measure(name, repeats=REPEATS):
    """The base model's error, and the outcome after adapting, on the study's other subjects."""
    study, where, studies, genes = TESTS[name]
    parts = [genedial.read(SHARED / "data" / other) for other in studies]
    base = genedial.train(genedial.combine([p.select(genes or p.genes) for p in parts]))
    data = genedial.read(SHARED / "data" / study).where(where).select(base.genes)
    data = data.with_values(data.values)
    who = data.samples["subject"].to_numpy()
    who = who if len(set(who)) > 1 else np.arange(len(who))
    rng, rows = np.random.default_rng(0), []
    for _ in range(repeats):
        own = np.concatenate([np.flatnonzero(who == w) for w in rng.permutation(np.unique(who))])
        own = own[:SAMPLES]
        model = genedial.train(data.take(own), base=base)
        others = data.take(~np.isin(who, who[own]))
        rows.append([outcome(base, others)[0], *outcome(model, others)])
    return np.mean(rows, axis=0)


if __name__ == "__main__":
    header = ["Study", "Before, h", "After, h", "Arcs that hold", "Their width, h"]
    rows = [[name, *map(format, measure(name), (".2f", ".2f", ".0%", ".0f"))] for name in TESTS]
    publish("methods/dial.md", "adaptation", markdown(header, rows))
