"""Planning a study from a pilot, and from a built-in model."""

from functools import partial

import genedial
from benchmarks.harness import Case

GENES = {"small": 500, "usual": 20_000, "large": 200_000}
TOTALS = [24, 48, 96]


def cases(size, folder):
    made = genedial.simulate(subjects=12, draws=1, genes=GENES[size])
    made.write(folder / "pilot")
    totals = ["--samples-total", ",".join(map(str, TOTALS))]
    call, shape = partial(genedial.plan, samples_total=TOTALS), f"12 × {GENES[size]:,}"
    command = ["plan", folder / "pilot", *totals]
    yield Case("Plan, from a pilot", shape, partial(call, made.to_dataset()), command)
    if size == "usual":
        command = ["plan", "--tissue", "liver", *totals]
        yield Case("From a model", "liver", partial(call, tissue="liver"), command)
