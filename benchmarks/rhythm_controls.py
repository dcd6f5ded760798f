"""Real counts, altered so that the right answer is known."""

import numpy as np
import pandas as pd

from genedial import as_dataset, circular, rhythms
from genedial.stats.size_factors import median_ratios


def counted(counts, genes, **sheet):
    names = [f"s{row}" for row in range(len(counts))]
    frame = pd.DataFrame(counts, names, genes)
    return as_dataset(frame, samples=pd.DataFrame(sheet, names), scale="counts")


def some_genes(data, count):
    """Evenly spaced expressed genes, which keeps many runs quick."""
    genes = np.flatnonzero(data.counts.mean(axis=0) > 10)
    genes = genes[np.linspace(0, len(genes) - 1, count).astype(int)]
    return counted(data.counts[:, genes], data.genes[genes], time=data.time)


def permuted(data, rng):
    return counted(data.counts, data.genes, time=rng.permutation(data.time))


def halves(data, rng):
    """Two groups that differ in nothing: each time's animals, dealt at random."""
    group = np.empty(len(data), object)
    group[np.lexsort([rng.random(len(data)), data.time])] = np.resize(["a", "b"], len(data))
    return counted(data.counts, data.genes, time=data.time, group=group)


def swinging(data, rng, swing=0.14):
    """An abundant gene swings the total. Also which genes were shuffled, and so cannot cycle."""
    sizes = median_ratios(data.counts, 10)
    counts = rng.binomial(data.counts.astype(int), (sizes.min() / sizes)[:, None])
    flat = rhythms(data).table["q_value"].fillna(1).to_numpy() > 0.05
    counts[:, flat] = rng.permuted(counts[:, flat], axis=0)
    total = counts.sum(axis=1) * 2 ** (swing * (1 + np.cos(data.time * np.pi / 12)))
    counts = np.column_stack([counts, (total - counts.sum(axis=1)).round()])
    return counted(counts, [*data.genes, "abundant"], time=data.time), np.r_[flat, False]


def fourfold(data, rng, reads=(12, 60)):
    """Halves in which the clearest genes have few reads, and four times fewer in b. Also those."""
    genes = rhythms(data).table["p_value"].nsmallest(len(data.genes) // 10).index
    split, counts = halves(data, rng), data.counts.astype(int)
    share = np.minimum(rng.uniform(*reads, len(genes)) / counts[:, genes].mean(axis=0), 1)
    fewer = np.where(split.has("group", "b"), 0.25, 1)[:, None]
    counts[:, genes] = rng.binomial(counts[:, genes], share * fewer)
    return counted(
        counts, data.genes, time=data.time, group=split.column("group").to_numpy()
    ), genes


def moved(data, rng, shift=4):
    """Halves in which b's times are written ``shift`` hours later."""
    split = halves(data, rng)
    time = circular.wrap(split.time + shift * split.has("group", "b"))
    return counted(data.counts, data.genes, time=time, group=split.column("group").to_numpy())


def failed(data, rng, reads=2000):
    counts, row = data.counts.copy(), rng.integers(len(data))
    counts[row] = rng.binomial(counts[row].astype(int), reads / counts[row].sum())
    return counted(counts, data.genes, time=data.time)


def swapped(data, rng):
    """Two samples 12 hours apart trade their times."""
    time, one = data.time.copy(), rng.integers(len(data))
    other = rng.choice(np.flatnonzero(circular.distance(time, time[one]) == 12))
    time[[one, other]] = time[[other, one]]
    return counted(data.counts, data.genes, time=time)


def modules(data, rng, count=100, size=40):
    """Sets of the genes that correlate best with one gene: the hardest case for a test of sets."""
    values = data.values - data.values.mean(axis=0)
    values /= values.std(axis=0)
    seeds = rng.choice(len(data.genes), count, replace=False)
    return {f"m{g}": data.genes[np.argsort(-values[:, g] @ values)[:size]] for g in seeds}


def random_sets(data, rng, count=500):
    sizes = rng.integers(5, 200, count)
    return {f"r{n}": rng.choice(data.genes, size, replace=False) for n, size in enumerate(sizes)}
