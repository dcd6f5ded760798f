"""Whole transcriptomes against the mouse atlas."""

from functools import partial

import numpy as np
import pandas as pd

import genedial
from benchmarks.harness import Case, Peer
from genedial import circular

SAMPLES = {"small": 10, "usual": 200, "large": 2000}
ALLOWED = 0.005  # seconds a sample


def cases(size, folder):
    count, model, rng = SAMPLES[size], genedial.load_model("mouse"), np.random.default_rng(0)
    liver = model.tissue("liver")
    rhythm = circular.to_unit(rng.uniform(0, 24, count)) @ liver.curve
    values = liver.level + rhythm + rng.normal(0, 0.5, rhythm.shape)
    data = genedial.as_dataset(pd.DataFrame(values, columns=liver.genes), scale="log2")
    yield Case(
        "Atlas, whole transcriptomes",
        f"{count:,} × {len(liver.genes):,}",
        partial(genedial.predict, data, model),
        peers=[Peer("5 ms a sample", lambda: ALLOWED * count, 1, 10)],
    )
