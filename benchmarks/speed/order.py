"""Ordering an untimed cohort, with a model and from the data alone."""

from functools import partial

import genedial
from benchmarks.harness import Case, Peer
from benchmarks.order import untimed

SAMPLES = {"small": 24, "usual": 150, "large": 1500}
GENES = 5000
CHIRAL_SECONDS = 2.6


def cases(size, folder):
    made = genedial.simulate(subjects=SAMPLES[size], draws=1, genes=GENES, random_times=True)
    data = untimed(made.to_dataset())
    data.to_frame().round(3).T.to_csv(source := folder / "cohort.csv", index_label="gene")
    shape, model = f"{len(data):,} × {GENES:,}", genedial.load_model("mouse")
    peers = [Peer("CHIRAL, recorded", lambda: CHIRAL_SECONDS, 4, 20)] * (size == "usual")
    command, call = ["order", source, "--model", "mouse"], partial(genedial.order, data, model)
    yield Case("Order, with a model", shape, call, command, peers)
    if size != "small":
        yield Case("From the data alone", shape, partial(genedial.order, data), ["order", source])
        with_rhythms = [*command, "--rhythms", folder / "genes.tsv"]
        yield Case("With rhythms", shape, partial(call, rhythms=True), with_rhythms)
