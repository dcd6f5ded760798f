"""Whole processes on a small file: start-up, and the compiling that a first run does."""

import sys
from functools import partial

from benchmarks.harness import Case, Peer, best_time, process
from genedial.simulate import cohort


def cases(size, folder):
    if size != "small":
        return
    study = folder / "study"
    cohort(subjects=4, knockdown=[0, 0.5], counts=True).write(study)
    pandas = partial(best_time, partial(process, [sys.executable, "-c", "import pandas"]), 3)
    predict = ["predict", study, "--model", "mouse"]
    yield Case("Help", "", None, ["--help"], [Peer("import pandas", pandas)])
    peer = Peer("import pandas", pandas, 0.25, 0.5)
    yield Case("Predict with a built-in model", "48 × 200", None, predict, [peer])
    compiled = {
        "demo": ["demo", "--out", folder / "demo"],
        "align": ["align", study, "--by", "condition"],
        "TimeSignature training": ["train", study, "--method", "timesignature"],
    }
    for name, arguments in compiled.items():
        yield Case(f"First run, which compiles: {name}", "", None, arguments, cold=True)
        yield Case(f"Later runs: {name}", "", None, arguments)
