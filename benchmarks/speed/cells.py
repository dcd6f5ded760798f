"""The phases of single cells, in memory and from a file that does not fit in it."""

from functools import partial

import h5py
import numpy as np
import pandas as pd

import genedial
from benchmarks.harness import Case, Peer
from genedial.simulate.cells import cells

CELLS = {"small": 2000, "usual": 20_000, "large": 1_000_000}
TEMPO = 0.051  # seconds a cell, recorded on 2,000 hepatocytes; it cannot be installed here
MADE = 2000


def write(path, count):
    """An .h5ad of simulated cells with about 1,000 counted genes each.

    The counts of 2,000 cells are repeated by reference, so that the file takes little disk.
    """
    import anndata

    made, times = cells(MADE // 4, depth=2500, genes=6000), count // MADE
    counts = made.counts.astype(np.float32)
    obs = pd.concat([made.samples.drop(columns="true_phase")] * times, ignore_index=True)
    obs["subject"] += "-" + (obs.index * 5 // len(obs)).astype(str)
    obs.index = "cell" + obs.index.astype(str)
    anndata.AnnData(obs=obs, var=pd.DataFrame(index=made.genes)).write_h5ad(path)
    with h5py.File(path, "a") as file:
        matrix = file.create_group("X")
        matrix.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0"})
        matrix.attrs["shape"] = (count, len(made.genes))
        matrix["indptr"] = np.r_[0, np.tile(np.diff(counts.indptr), times).cumsum(dtype=np.int64)]
        for name in ("data", "indices"):
            block = file.create_dataset(f"uns/{name}", data=getattr(counts, name))
            layout = h5py.VirtualLayout((counts.nnz * times,), block.dtype)
            for start in range(0, counts.nnz * times, counts.nnz):
                layout[start : start + counts.nnz] = h5py.VirtualSource(block)
            matrix.create_virtual_dataset(name, layout)


def cases(size, folder):
    count = CELLS[size]
    write(path := folder / f"cells-{size}.h5ad", count)
    call = None if size == "large" else partial(genedial.predict, genedial.read(path), "mouse")
    command = ["predict", path, "--model", "mouse", "--out", folder / "cells.parquet"]
    tempo = Peer("Tempo, recorded", lambda: TEMPO * count, floor=1000, target=10_000)
    yield Case("Phase of cells", f"{count:,} cells", call, command, [tempo])
