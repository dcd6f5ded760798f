"""Rhythm detection, beside MetaCycle, limma-voom, edgeR and a least-squares fit per gene."""

import os
import time
from functools import partial

import numpy as np
from scipy.signal import lombscargle

from benchmarks.harness import Case, Peer, r_seconds
from benchmarks.rhythm_peers import in_r
from genedial import circular
from genedial.rhythm import rank_genes, rhythms
from genedial.simulate import cohort

GENES = {"small": 500, "usual": 5_000, "large": 50_000}
TWO_DAYS = np.arange(0, 48, 2)
PEER_GENES = 200  # baselines loop over genes, so they are timed on this many and scaled
METACYCLE = """
suppressMessages(library(MetaCycle))
table <- read.delim("{file}", nrows = {genes})
cat(system.time(meta2d(
  "table", filestyle = "txt", inDF = table, timepoints = seq(0, 46, 2), cycMethod = "JTK",
  minper = 24, maxper = 24, outputFile = FALSE, outIntegration = "noIntegration"
))[["elapsed"]])
"""


def metacycle(folder, genes):
    timed = min(genes, GENES["usual"])
    script = METACYCLE.format(file=folder / "expression.tsv", genes=timed)
    rscript = os.environ.get("METACYCLE_RSCRIPT", "Rscript")
    name = "MetaCycle" if timed == genes else f"MetaCycle (scaled from {timed:,} genes)"
    return Peer(name, lambda: r_seconds(script, rscript) * genes / timed, floor=30, target=100)


def per_gene(name, data, fit):
    def seconds():
        fit(data.values[:, 0])
        start = time.perf_counter()
        for gene in range(PEER_GENES):
            fit(data.values[:, gene])
        return (time.perf_counter() - start) * len(data.genes) / PEER_GENES

    return Peer(f"{name} per gene (scaled from {PEER_GENES})", seconds)


def least_squares(data, *extra):
    import statsmodels.api as sm

    levels = np.eye(data.series_codes().max() + 1)[data.series_codes()]
    design = np.hstack([circular.to_unit(data.time), *extra, levels])
    return per_gene("statsmodels", data, lambda y: sm.OLS(y, design, missing="drop").fit().f_pvalue)


def in_counts(size, folder):
    genes = {"small": 2_500, "usual": 25_000, "large": 250_000}[size]
    made = cohort(subjects=1, times=np.arange(18) * 4, genes=genes, counts=True)
    made.write(folder / "counts")
    data = made.to_dataset()
    timed = data.keep(np.arange(min(genes, 25_000)))
    scale, said = genes / len(timed.genes), "" if size != "large" else " (scaled from 25,000 genes)"

    def seconds(tool):
        return in_r(tool, [timed])[0]["seconds"].max() * scale

    peers = [
        Peer(f"limma-voom{said}", partial(seconds, "voom"), floor=5, target=20),
        Peer(f"edgeR{said}", partial(seconds, "edgeR")),
    ]
    command = ["rhythms", folder / "counts", "--out", folder / "rhythms.tsv"]
    label = f"{genes:,} genes × 18 samples"
    return Case("Rhythms in counts", label, partial(rhythms, data), command, peers)


def cases(size, folder):
    yield in_counts(size, folder)
    genes, out = GENES[size], ["--out", folder / "rhythms.tsv"]
    course = cohort(subjects=1, times=TWO_DAYS, genes=genes)
    course.write(folder / "course")
    data, label = course.to_dataset(), f"{genes:,} genes × 24 times"
    command = ["rhythms", folder / "course", *out]
    jtk = partial(rhythms, method="jtk")
    peer = metacycle(folder / "course", genes)
    yield Case("JTK", label, partial(jtk, data), [*command, "--method", "jtk"], [peer])
    yield Case("Cosinor", label, partial(rhythms, data), command, [least_squares(data)])

    gaps = np.random.default_rng(0).random(data.values.shape) < 0.1
    broken = data.with_values(np.where(gaps, np.nan, data.values))
    yield Case("JTK, 10% missing", label, partial(jtk, broken))
    yield Case(
        "Cosinor, 10% missing", label, partial(rhythms, broken), None, [least_squares(broken)]
    )

    grid = 2 * np.pi * np.linspace(1 / 96, 1 / 5, 90)
    peer = per_gene("SciPy's Lomb–Scargle", data, lambda y: lombscargle(data.time, y, grid))
    scan = partial(rhythms, data, period="scan")
    yield Case("Period scan", label, scan, [*command, "--period", "scan"], [peer])

    study = cohort(subjects=5, knockdown=[0, 0.8], genes=genes)
    study.write(folder / "study")
    data, label = study.to_dataset(), f"{genes:,} genes × 60 samples of 10 subjects"
    treated = circular.to_unit(data.time) * ~data.has("condition", "control")[:, None]
    population = partial(rhythms, data, method="population")
    yield Case("Population cosinor", label, population, None, [least_squares(data)])
    command = ["rhythms", folder / "study", "--compare", "condition", *out]
    compare = partial(rhythms, data, compare="condition")
    yield Case("Compare rhythms", label, compare, command, [least_squares(data, treated)])

    genes = genes * 2 // 5
    data = cohort(subjects=66, genes=genes).to_dataset()
    label = f"{genes:,} genes × 396 samples"
    yield Case("Rank genes", label, partial(rank_genes, data), None, [least_squares(data)])
