"""The public studies, as the accuracy tables, the tests and the built-in models use them."""

from functools import cache

import numpy as np

import genedial
from benchmarks.harness import SHARED

CLOCK_GENES = (
    *("Arntl", "Npas2", "Clock", "Nr1d1", "Nr1d2", "Per1", "Per2", "Per3", "Cry1", "Cry2"),
    *("Dbp", "Tef", "Hlf", "Ciart", "Nfil3", "Rorc", "Wee1", "Bhlhe40", "Bhlhe41"),
)
ATLASES = ("mouse-atlas-deota", "mouse-atlas-wang")
KNOCK_OUTS = ("mouse-kidney-bmal1-ko", "mouse-liver-reverb-ko")
NEW_MOUSE = (*KNOCK_OUTS, "mouse-liver-hfd", "mouse-liver-hughes", "mouse-muscle-zhang")


@cache
def study(name):
    return genedial.read(SHARED / "data" / name)


def knocked_out(data):
    if not data.sheet_has("condition"):
        return np.zeros(len(data), bool)
    return data.column("condition").str.contains("KO").to_numpy(bool)


@cache
def healthy(name):
    """A study's clock genes, without its knock-outs."""
    data = study(name).select(CLOCK_GENES)
    return data.take(~knocked_out(data))


@cache
def atlases(genes=CLOCK_GENES):
    return genedial.combine([healthy(name) for name in ATLASES]).select(genes)


@cache
def complete_blood():
    """The 20 genes of the Möller-Levet set that every sample has."""
    data = study("human-blood-moller")
    return data.select(data.genes[~np.isnan(data.values).any(axis=0)])


@cache
def blood():
    """The Möller-Levet set's 32 genes, with the eight clock genes of the same samples."""
    data = study("human-blood-moller")
    values = data.to_frame().join(study("human-blood-moller-clock").to_frame())
    return genedial.as_dataset(values, samples=data.samples, scale="log2", species="human")
