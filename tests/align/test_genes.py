"""Each gene's lag and class, on simulated courses."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import multivariate_t

import genedial
from genedial.align.analyses.curves import _SIGNAL_TO_NOISE, Observed, correlations, evidence

T = np.arange(0, 48, 2.0)


def test_the_evidence_is_a_ratio_of_student_densities():
    rng, kernel = np.random.default_rng(0), correlations(T[:8], 4, None)
    values, free = rng.normal(size=(8, 1)), np.linalg.svd(np.ones((1, 8)))[2][1:]
    shape = free @ kernel @ free.T * 7 / np.trace(free @ kernel @ free.T)
    flat, *curves = (
        multivariate_t(shape=np.eye(7) + ratio * shape, df=1e-9).pdf(free @ values[:, 0])
        for ratio in (0, *_SIGNAL_TO_NOISE)
    )
    found = evidence(Observed(values, np.zeros(8, int), np.zeros(1), 0), [kernel])
    assert found.item() == pytest.approx(np.log(np.mean(curves) / flat))


@pytest.mark.parametrize("ends", ["closed", "cyclic"])
def test_every_class(dataset, process, ends):
    genes, noise = process(0, 200, (24, 24)), np.random.default_rng(1).normal(0, 0.2, (2, 24, 200))
    lag = np.repeat([4, -4, 0], [10, 10, 180])
    a, b = genes(T, 0), genes(T[:, None] - 2 - lag, 0)
    a[:, 20:40] = b[:, 20:50] = 0
    b[:, 50:60] = 3 + 0.6 * b[:, 50:60]
    data = dataset(a=(T, a + noise[0]), b=(T, b + noise[1]))
    table = genedial.align(data, ends=ends, per_gene=True).analyses["per_gene"].to_frame()
    assert list(table) == ["gene", "lag", "lower", "upper", "q_value", "class"]
    table = table.loc[data.genes]
    kinds = np.repeat(["late", "early", "flat", "another shape", "in step"], [10, 10, 20, 10, 150])
    assert (table["class"] == kinds).groupby(kinds).mean().min() >= 0.8
    assert (table["lag"] - lag)[:20].abs().median() < 0.5
    assert ((table["lower"] <= lag) & (lag <= table["upper"]))[table["lag"].notna()].mean() > 0.9


def test_an_inverted_gene_is_not_named_as_clearly_early_or_late(dataset, process):
    genes = process(0, 100, (24, 24))
    data = dataset(a=(T, genes(T)), b=(T, genes(T[:, None] - np.repeat([12, 4, 0], [3, 1, 96]))))
    found = genedial.align(data, ends="cyclic", per_gene=True).analyses["per_gene"]
    clear, opposed = found.describe()[0].split("half a cycle")
    assert "late: g3." in clear and all(f"g{k}" in opposed for k in range(3))
    assert found.table["lag"].abs().max() <= 12
    kinds = found.to_frame().loc[data.genes[:4], "class"]
    assert kinds.tolist() == ["opposite"] * 3 + ["late"] and found.summary()["classes"]["late"] == 1


def test_sparse_cells_along_a_pseudotime_in_obs(process):
    genes = process(0, 150, (0.6, 2))
    t, late = genes.rng.uniform(size=(2, 1500)), np.arange(150) < 10
    rates = 3 * 2 ** np.vstack([genes(t[0], 0), genes(t[1][:, None] / 1.2 - 0.15 * late, 0)])
    obs = pd.DataFrame({"dpt": t.ravel(), "condition": np.repeat(["a", "b"], 1500)})
    cells = pytest.importorskip("anndata").AnnData(
        sparse.csr_matrix(genes.rng.poisson(rates), dtype="f4"), obs.rename(index=str)
    )
    cells.var_names = [f"g{k}" for k in range(150)]
    found = genedial.align(cells, time_column="dpt", per_gene=True)
    table = found.analyses["per_gene"].to_frame().loc[cells.var_names]
    assert found.map.stretch.value == pytest.approx(1.2, abs=0.05) and "dpt" in found.sentence
    assert (table["class"][late] == "late").all() and (table["q_value"][~late] <= 0.05).sum() <= 4
    assert table["lag"][late].median() == pytest.approx(0.18, abs=0.03)


def test_missing_times_do_not_pass_for_a_lag(dataset, process):
    genes = process(0, 30, (16, 24))
    b = genes(T - 2, 0.1)
    b[4:12, 0] = np.nan
    found = genedial.align(dataset(a=(T, genes(T, 0.1)), b=(T, b)), per_gene=True)
    assert "g0" not in set(found.analyses["per_gene"].table["gene"]) and "no lag" in found.notes[-1]
    assert found.map.shift.value == pytest.approx(2, abs=0.3)


def test_no_lags_without_a_common_map(dataset, process):
    found = genedial.align(dataset(a=(T, process(0)(T)), b=(T, process(1)(T))), per_gene=True)
    assert found.analyses["per_gene"].table.empty and "no common map" in found.describe()[1]
