"""Time warping beside dtw-python and dtaidistance, on simulated smooth courses.

A warp is its path and score, distances included, for every tool.
"""

from functools import partial

import numpy as np
import pandas as pd

import genedial
from benchmarks.harness import Case, Peer, best_time
from genedial import align
from genedial.io import write_folder

# Times of a, times of b, genes, and the floor and target against the peers.
WARPS = {
    "small": (18, 24, 990, 1, 4),
    "usual": (200, 200, 2000, 5, 20),
    "large": (1000, 1000, 2000, 4, 25),
}
GENES = {"small": 200, "usual": 2000, "large": 20_000}
PAIRED_GENES = {"small": 200, "usual": 2000, "large": 6300}  # ten times the pairs


def courses(genes, *states):
    rng = np.random.default_rng(0)
    speed, phase = rng.uniform(3, 15, genes), rng.uniform(0, 2 * np.pi, genes)
    clean = [np.cos(np.outer(state, speed) + phase) for state in states]
    return [values + rng.normal(0, 0.3, values.shape) for values in clean]


def study(genes, times, count):
    time = np.linspace(0, 1, times)
    values = np.vstack(courses(genes, *(time ** (1 + k / 5) for k in range(count))))
    sheet = pd.DataFrame(
        {"series": np.repeat(list("abcd"[:count]), times), "time": np.tile(time, count)}
    )
    sheet = sheet.rename(index="s{}".format)
    frame = pd.DataFrame(values, sheet.index).add_prefix("g")
    return genedial.as_dataset(frame, samples=sheet, scale="none")


def saved(data, folder):
    write_folder(folder, data.to_frame(), data.samples[["series", "time"]])
    return ["align", folder, "--scale", "none"]


def dtw_python(a, b):
    from dtw import dtw

    return best_time(lambda: dtw(a, b), budget=0.5)


def dtaidistance(a, b):
    from dtaidistance import dtw, dtw_ndim

    return best_time(lambda: dtw.best_path(dtw_ndim.warping_paths_fast(a, b)[1]), budget=0.5)


def dtaidistance_pairs(values, **options):
    from dtaidistance import dtw

    rows = values.T.copy()
    return best_time(lambda: dtw.distance_matrix_fast(rows, compact=True, **options), budget=0)


def warps(size):
    n, m, genes, *bounds = WARPS[size]
    a, b = courses(genes, np.linspace(0, 1, n), np.linspace(0, 1, m) ** 1.3)
    shape, theirs = f"{n:,} × {m:,} times, {genes:,} genes", partial(dtw_python, a, b)
    peers = [
        Peer("dtw-python", theirs, *bounds),
        Peer("dtaidistance", partial(dtaidistance, a, b), *bounds),
    ]
    yield Case("Warp", shape, partial(align.warp, a, b), peers=peers)
    call = partial(align.warp, a, b, method="interpolative")
    yield Case("Warp, interpolative", shape, call, peers=[Peer("dtw-python (simple)", theirs)])


def delays(size, folder):
    data = study(PAIRED_GENES[size], 24, 1)
    peer = partial(dtaidistance_pairs, data.values)
    peers = [
        Peer("dtaidistance, distances only", peer, *((2, 8) if size == "usual" else ())),
        Peer("the same within our longest delay", partial(peer, window=6)),
    ]
    yield Case(
        "Delay search over all pairs, with q-values",
        f"{len(data.genes):,} genes × 24 times",
        partial(align.find_delays, data),
        [*saved(data, folder / "delays"), "--delays"],
        peers if size != "large" else [],  # the peer would take minutes
    )


def analyses(size, folder):
    genes = GENES[size]
    data, shape = study(genes, 24, 4), f"24 × 24 times, {genes:,} genes"
    found = align.align(data, series=["a", "b"])

    def looped(count, *bounds):
        """The baseline: that many warps by dtw-python."""
        one = partial(dtw_python, found.pair.a.values, found.pair.b.values)
        return [
            Peer(f"{count:,} dtw-python warps", lambda: count * one(), *bounds * (size == "usual"))
        ]

    call, command = partial(align.align, data, series=["a", "b"]), saved(data, folder / "four")
    yield Case(
        "Align, with band and tests", shape, call, [*command, "--series", "a,b"], looped(400, 2, 5)
    )
    yield Case("Score statistics", shape, partial(align.significance, found), peers=looped(1000))
    yield Case("Stability", shape, partial(align.stability, found), peers=looped(250, 2, 5))
    yield Case("Genes' lags", shape, partial(align.gene_lags, found))
    yield Case("Ward comparison", shape, partial(align.compare_with_ward, found))
    yield Case("Match probabilities", shape, partial(align.match_probabilities, found))
    yield Case("Superpositions", shape, partial(align.superpositions, found))
    yield Case("Multiple alignment of 4", shape, partial(align.align_many, data))
    yield Case("Ranking of 3", shape, partial(align.rank, data, query="a"))


def cases(size, folder):
    yield from warps(size)
    yield from delays(size, folder)
    yield from analyses(size, folder)
    cells = GENES[size] * 2
    call = partial(align.align, study(500, cells, 2))
    yield Case("Align cells along a pseudotime", f"2 × {cells:,} cells, 500 genes", call)
