"""limma-voom and edgeR on a cosinor design, each with filterByExpr and TMM."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

SCRIPT = """
suppressMessages(library(edgeR))
arguments <- commandArgs(TRUE)
for (stem in arguments[-1]) {
  sheet <- read.delim(paste0(stem, ".sheet"))
  counts <- matrix(readBin(paste0(stem, ".counts"), "double", 1e8), ncol = nrow(sheet))
  rownames(counts) <- seq_len(nrow(counts)) - 1
  start <- sum(proc.time()[1:2])
  wave <- cbind(cos(sheet$time * pi / 12), sin(sheet$time * pi / 12))
  design <- cbind(1, wave)
  if (any(sheet$other == 1)) design <- cbind(design, sheet$other, sheet$other * wave)
  tested <- ncol(design) - 1:0
  y <- DGEList(counts)
  y <- calcNormFactors(y[filterByExpr(y, design), , keep.lib.sizes = FALSE])
  if (arguments[1] == "voom") {
    fit <- eBayes(lmFit(voom(y, design), design))
    p <- topTable(fit, tested, number = Inf, sort.by = "none")$P.Value
    terms <- fit$coefficients
  } else {
    fit <- glmQLFit(estimateDisp(y, design), design)
    p <- glmQLFTest(fit, tested)$table$PValue
    terms <- fit$coefficients / log(2)
  }
  colnames(terms) <- c("level", "cos", "sin", "level_change", "dcos", "dsin")[seq_len(ncol(terms))]
  seconds <- sum(proc.time()[1:2]) - start
  table <- data.frame(row = rownames(y), p_value = p, q_value = p.adjust(p, "BH"), terms, seconds)
  write.table(table, paste0(stem, ".out"), sep = "\\t", row.names = FALSE)
}
"""


def in_r(tool, studies, compare=None):
    """A table like ours for each study. With ``compare``, its first group is the reference.

    ``seconds`` is the CPU time of the analysis, without starting R or reading.
    """
    with tempfile.TemporaryDirectory() as folder:
        script, stems = Path(folder) / "peer.R", [f"{folder}/{n}" for n in range(len(studies))]
        script.write_text(SCRIPT)
        for stem, data in zip(stems, studies, strict=True):
            other = pd.factorize(data.column(compare))[0] if compare else 0
            pd.DataFrame({"time": data.time, "other": other}).to_csv(
                f"{stem}.sheet", sep="\t", index=False
            )
            np.asarray(data.counts, float).tofile(f"{stem}.counts")
        subprocess.run(["Rscript", script, tool, *stems], check=True, capture_output=True)
        tables = [pd.read_csv(f"{stem}.out", sep="\t", index_col="row") for stem in stems]
    return [
        table.reindex(range(len(data.genes))).assign(
            gene=data.genes,
            amplitude=lambda t: np.hypot(t["cos"], t["sin"]),
            peak=lambda t: np.arctan2(t["sin"], t["cos"]) * 12 / np.pi % 24,
        )
        for table, data in zip(tables, studies, strict=True)
    ]
