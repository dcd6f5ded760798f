"""Reading and writing tables, beside pandas."""

from timeit import timeit

import numpy as np
import pandas as pd

import genedial
from benchmarks.harness import Case, Peer, best_time
from genedial.io import load, read_chunks, table_bytes

SHAPES = {"small": (500, 24), "usual": (20_000, 1000), "large": (200_000, 1000)}


def write(path, values, genes):
    """A table of ``genes`` rows. They repeat those of ``values``, which is quicker to write."""
    table = pd.DataFrame(values).add_prefix("s")
    header, *rows = table_bytes(table).splitlines(keepends=True)
    with path.open("wb") as file:
        file.write(b"gene\t" + header)
        file.writelines(b"g%d\t%s" % (i, rows[i % len(rows)]) for i in range(genes))
    return path


def read_csv(path, **goals):
    def call():
        return pd.read_csv(path, sep="\t", index_col=0)

    once = path.stat().st_size > 1e9
    return Peer(
        "pandas.read_csv", lambda: timeit(call, number=1) if once else best_time(call), **goals
    )


def cases(size, folder):
    rng, (genes, samples) = np.random.default_rng(0), SHAPES[size]
    label = f"{genes:,} × {samples:,}"
    logs = write(folder / "log2.tsv", rng.normal(8, 2, (500, samples)).round(4), genes)
    goals = {} if size == "small" else {"floor": 0.7, "target": 1}
    command = None if size == "large" else ["inspect", logs]
    peers = [read_csv(logs, **goals)]
    yield Case("Read log2 values", label, lambda: genedial.read(logs), command, peers)
    logs.unlink()
    if size != "large":
        means = rng.lognormal(3, 2, (500, 1))
        counts = write(folder / "counts.tsv", rng.poisson(means, (500, samples)), genes)
        yield Case(
            "Read and normalise counts",
            label,
            lambda: genedial.read(counts),
            None,
            [read_csv(counts)],
        )
        yield written(rng, genes * samples // 100)
    yield from single_cells(rng, genes // 2, folder)


def written(rng, rows):
    table = pd.DataFrame(rng.normal(size=(rows, 4))).assign(sample="GSM1", status="ok")
    peer = Peer(
        "DataFrame.to_csv", lambda: best_time(lambda: table.to_csv(sep="\t", float_format="%.8g"))
    )
    return Case("Write a table", f"{rows:,} rows", lambda: table_bytes(table), None, [peer])


def single_cells(rng, cells, folder):
    import anndata
    from scipy import sparse

    block = sparse.csr_matrix(rng.poisson(0.05, (250, 2000)) * 50, dtype=np.float32)
    adata = anndata.AnnData(sparse.vstack([block] * (cells // 250)))
    adata.obs["donor"] = np.arange(cells) % 20
    adata.write_h5ad(path := folder / "cells.h5ad")
    label = f"{cells:,} cells × 2,000 genes"

    def dense_sums():
        whole = anndata.read_h5ad(path)
        return whole.to_df().groupby(whole.obs["donor"]).sum()

    goals = {"floor": 2, "target": 5} if cells >= 10_000 else {}
    peer = Peer("anndata, dense groupby", lambda: best_time(dense_sums), **goals)
    command = ["inspect", path, "--pseudobulk", "donor"]
    yield Case("Pseudobulk", label, lambda: load(path, pseudobulk="donor"), command, [peer])
    peer = Peer("anndata.read_h5ad", lambda: best_time(lambda: anndata.read_h5ad(path)))
    yield Case(
        "Read in pieces", label, lambda: sum(map(len, read_chunks(path, size=10**6))), None, [peer]
    )
