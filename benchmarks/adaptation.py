"""What 12 timed samples of a study are worth. Writes the table in docs/methods/dial.md."""

import numpy as np

import genedial
from benchmarks.atlases import atlas
from benchmarks.harness import SHARED
from benchmarks.manual import markdown, publish
from genedial import circular
from genedial.clocks.matching import panel_of
from genedial.clocks.reading import estimate
from genedial.cycle.draws import Draws

SAMPLES, REPEATS = 12, 20
# The test's folder and samples, and the built-in model as it is without that study.
TESTS = {
    "Epidermis": ("human-epidermis-wu", {}, lambda: atlas("human", "Wu")),
    "Cortex": ("human-cortex-chen", {}, lambda: atlas("human", "Chen")),
    "Blood": ("human-blood-arnardottir", {}, lambda: genedial.load_model("human-blood")),
    "Mouse hypothalamus": (
        "mouse-atlas-zhang",
        {"subject": "hypothalamus"},
        lambda: atlas("mouse", "Zhang"),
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
    study, where, build = TESTS[name]
    base, data = build(), genedial.read(SHARED / "data" / study).where(where)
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
