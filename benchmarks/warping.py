"""The calibration and power of time warping: ``python -m benchmarks.warping``.

Nulls come from the real sets. Where a course is simulated, its noise is whole samples' residuals
from a real study, so that genes move together as they do there.
"""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from scipy.stats import zscore

import genedial
from benchmarks.harness import SHARED
from benchmarks.manual import markdown, publish
from genedial.align import find_delays, gene_lags, match_probabilities
from genedial.stats.groups import centred_by

NOISY = (
    "mouse-kidney-bmal1-ko",
    "mouse-liver-hfd",
    "mouse-liver-ko-weger",
    "arabidopsis-leaf-ezer",
)
# A study, its samples that are alike, and the column by which they are split in two.
ALIKE = (
    ("mouse-kidney-bmal1-ko", {"condition": "WT"}, "replicate"),
    ("mouse-liver-hfd", {"series": "liver_NC"}, "replicate"),
    ("mouse-liver-ko-weger", {"condition": "Bmal1_WT"}, "replicate"),
    ("mouse-liver-ko-weger", {"condition": "Cry12_WT"}, "replicate"),
    ("arabidopsis-leaf-ezer", {"series": "leaf_B"}, "replicate"),
    ("human-mucosa-bjarnason", {}, "subject"),
)


@cache
def study(name):
    """A real set, on at most 5,000 of its better expressed genes."""
    data = genedial.read(SHARED / "data" / name).merged()
    level = data.values.mean(axis=0)
    kept = np.flatnonzero(level >= np.nanquantile(level, 0.5 * (len(level) > 5000)))
    return data.with_values(data.values).keep(kept[:: 1 + len(kept) // 5000])


@cache
def residuals(name):
    """Each sample less the mean of its replicates, scaled to a median SD of 1 over genes."""
    data = study(name)
    left = centred_by(data.values, data.samples.groupby(["series", "time"]).ngroup().to_numpy())
    return left / np.median(left.std(axis=0))


def real_noise(rng, samples, genes):
    """The residuals of random samples and genes of a random study."""
    enough = [
        left for left in map(residuals, NOISY) if len(left) >= samples and left.shape[1] >= genes
    ]
    left = enough[rng.integers(len(enough))]
    return left[rng.permutation(len(left))[:samples]][:, rng.permutation(left.shape[1])[:genes]]


def dataset(**series):
    """A data set from ``name=(times, values)``."""
    rows = [(name, time) for name, (times, _) in series.items() for time in times]
    sheet = pd.DataFrame(rows, columns=["series", "time"]).rename(index="s{}".format)
    values = pd.DataFrame(np.vstack([values for _, values in series.values()]), sheet.index)
    return genedial.as_dataset(values.add_prefix("g"), samples=sheet, scale="none")


def simulated(rng, t, state, noise, genes=300, real=True):
    """Smooth genes of amplitude 1 at times ``t``: a at those states, and b at ``state``."""
    speed, phase = 2 * np.pi / rng.uniform(20, 80, genes), rng.uniform(0, 2 * np.pi, genes)
    left = real_noise(rng, 2 * len(t), genes) if real else rng.normal(size=(2 * len(t), genes))
    a, b = (np.cos(np.reshape(x, (len(t), -1)) * speed + phase) for x in (t, state))
    return dataset(a=(t, a + noise * left[: len(t)]), b=(t, b + noise * left[len(t) :]))


def true_line(rng, bend=0.0):
    """An alignment whose true map is a line, or is bent by that much; and that map."""
    step, replicates = [(4, 1), (2, 1), (3, 1), (6, 3), (4, 2)][rng.integers(5)]
    t = np.arange(0, 48.0, step).repeat(replicates)
    shift, stretch, fine = rng.uniform(-3, 3), rng.uniform(0.8, 1.3), np.linspace(-20, 80, 500)
    state = (fine - shift) / stretch + bend * np.sin(fine / 7)
    data = simulated(rng, t, np.interp(t, fine, state), rng.choice([0.2, 0.4, 0.7]))
    found = genedial.align(data, ends=rng.choice(["closed", "open"]), jobs=1)
    return found, np.interp(found.map.time_a, state, fine)


def alike(rng, which, **options):
    """Some of a study's replicates or subjects aligned with the others; and the true map."""
    name, conditions, column = ALIKE[which % len(ALIKE)]
    data = study(name).where(conditions)
    units = rng.permutation(data.samples[column].unique())
    size = rng.integers(1 if column == "replicate" else 3, len(units) // 2 + 1)
    side = dict.fromkeys(units[:size], "a") | dict.fromkeys(units[size : 2 * size], "b")
    sheet = data.samples.assign(side=data.samples[column].map(side))
    data = genedial.as_dataset(data, samples=sheet)
    options = {"ends": rng.choice(["cyclic", "closed"])} | options
    found = genedial.align(data, by="side", series=["a", "b"], jobs=1, **options)
    return found, found.map.time_a


def calibration(runs):
    """Over alignments and their true maps: the shares timed, called bent, and held by the band."""
    runs = list(runs)
    timed = [(found.map, truth) for found, truth in runs if found.status == "ok"]
    bands = pd.concat(each.to_frame().assign(truth=truth) for each, truth in timed).dropna()
    return {
        "timed": len(timed) / len(runs),
        "bent": np.mean([each.p_warp <= 0.05 for each, _ in timed]),
        "held": bands["truth"].between(bands["lower"], bands["upper"]).mean(),
        "width": (bands["upper"] - bands["lower"]).median(),
    }


def noise_alone(rng):
    """Two series of real residuals, with no course."""
    t = np.arange(float(rng.choice([6, 12, 18])))
    a, b = np.split(real_noise(rng, 2 * len(t), 500), 2)
    ends = rng.choice(["closed", "open", "cyclic"])
    return genedial.align(dataset(a=(t, a), b=(t, b)), ends=ends, period=len(t), jobs=1)


def sure_matches(rng, noise, real=False):
    """Whether each match that is stated at 90% or more is right."""
    t, shift, stretch = (
        np.arange(0, 48.0, rng.choice([2, 4])),
        rng.uniform(0, 5),
        rng.uniform(0.8, 1.3),
    )
    data = simulated(rng, t, (t - shift) / stretch, noise, rng.choice([100, 500, 2000]), real)
    found = genedial.align(data, ends=rng.choice(["closed", "open"]), resamples=0)
    rows, columns = np.nonzero(match_probabilities(found).probability >= 0.9)
    return np.abs(t[columns] - shift - stretch * t[rows]) <= t[1] / 2


def interrupted(rng, kind):
    """An alignment in which b has a foreign stretch, or a stall, from 20 to 28, at pace 1."""
    t = np.arange(0, 48.0, 2)
    state = np.minimum(t, np.maximum(t - 10, 18))[:, None] + np.zeros(300)
    if kind == "gap":
        state[10:15] += rng.uniform(100, 500, 300)
    return genedial.align(simulated(rng, t, state, 0.2), gaps=kind == "gap", jobs=1)


def is_named(found, kind):
    """Whether that one interruption is named, and the pace without it is the true one."""
    timing = found.map
    if [len(timing.gaps), len(timing.stalls)] != [kind == "gap", kind == "stall"]:
        return False
    ((name, start, end),) = timing.gaps + timing.stalls
    right = name == "b" and abs(start - 19) <= 3 and abs(end - 28) <= 2
    return right and timing.stretch.lower <= 1 <= timing.stretch.upper


def late_genes(rng, noise):
    """With 30 of 300 genes three steps late: how many are found with that lag, and false calls."""
    t = np.arange(0, 48.0, 2)
    return late_calls(simulated(rng, t, t[:, None] - 6 * (np.arange(300) < 30), noise))


def late_liver_genes(rng):
    """The same for the even hours of a real liver against the odd, on its most rhythmic genes."""
    data, t = study("mouse-liver-hughes"), np.arange(48.0)
    x = data.values[np.argsort(data.time)]
    x = x[:, rng.choice(np.argsort(-np.abs(np.fft.rfft(zscore(x), axis=0)[2]))[:1000], 300, False)]
    x[1::2, :30] = np.roll(x[1::2, :30], 3, axis=0)
    return late_calls(dataset(a=(t[::2], x[::2]), b=(t[1::2], x[1::2])))


def late_calls(data):
    table = gene_lags(genedial.align(data, jobs=1), jobs=1).to_frame().reindex(data.genes)
    called = table["q_value"] <= 0.05
    return (called & table["lag"].between(4, 8))[:30].sum(), called[30:].sum(), called.sum()


def background(rng, kind):
    """Thirty times × 300 standardised genes."""
    if kind == "liver":
        data = study("mouse-liver-hughes")
        values = data.values[np.argsort(data.time)][:30]
        x = values[:, rng.choice(np.argsort(-values.var(axis=0))[:1000], 300, replace=False)]
    elif kind == "smooth":
        x = gaussian_filter1d(rng.normal(size=(50, 300)), 1.5, axis=0)[10:-10]
    else:
        x = lfilter([1], [1, -kind], rng.normal(size=(50, 300)), axis=0)[20:]
    return zscore(x)


def delayed_pairs(rng, kind, noise):
    """Of 20 planted pairs, how many are in the top 20: ours, and by lagged correlation."""
    whole = background(rng, kind)
    x = whole[6:].copy()
    for gene, delay in enumerate(rng.integers(2, 5, 20)):
        x[:, 20 + gene] = whole[6 - delay : 30 - delay, gene]
    x += rng.normal(0, noise, x.shape)
    table = find_delays(dataset(a=(np.arange(24.0), x)), top=20, jobs=1).table
    ours = [table[role].str[1:].astype(int) for role in ("leader", "follower")]
    lagged = np.max([zscore(x[:-k]).T @ zscore(x[k:]) / (24 - k) for k in range(1, 6)], axis=0)
    np.fill_diagonal(lagged, -1)
    plain = np.unravel_index(np.argsort(-lagged, axis=None)[:20], lagged.shape)
    return [int(((j - i == 20) & (i < 20)).sum()) for i, j in (ours, plain)]


def rows(rng):
    for name, runs in (
        ("A true line, real noise, 200 runs", (true_line(rng) for _ in range(200))),
        ("Halves of five studies, 120 runs", (alike(rng, k) for k in range(120))),
        ("A bent map, real noise, 40 runs", (true_line(rng, 2.0) for _ in range(40))),
    ):
        found = {key: f"{share:.0%}" for key, share in calibration(runs).items()}
        yield name, "timed {timed}; called bent {bent}; band holds {held}".format(**found)
    runs = [noise_alone(rng) for _ in range(100)]
    small, timed = np.mean(
        [[r.correspondence.p_genes <= 0.05, r.status == "ok"] for r in runs], axis=0
    )
    yield "Real noise alone, 100 runs", f"gene test passed {small:.0%}; timed {timed:.0%}"
    for name, noise, real in (("independent", 1.0, False), ("real", 0.5, True)):
        sure = np.concatenate([sure_matches(rng, noise, real) for _ in range(120)])
        yield f"90% matches, {name} noise SD {noise:g}", f"{sure.mean():.0%} of {len(sure)} right"
    named = [
        sum(is_named(interrupted(rng, kind), kind) for _ in range(20)) for kind in ("gap", "stall")
    ]
    yield "Named, with the true pace: gaps; stalls", "{}; {} of 20".format(*named)
    runs = [*(partial(late_genes, noise=sd) for sd in (0.2, 0.3, 0.5)), late_liver_genes]
    right, false, called = np.sum([[run(rng) for _ in range(10)] for run in runs], axis=1).T
    found, wrong = ("; ".join(f"{x:.0%}" for x in row) for row in (right / 300, false / called))
    yield "Genes three steps late: real noise SD 0.2; 0.3; 0.5; real liver", f"{found} found"
    yield "False calls there", wrong
    kinds = ((0.0, 0.55), (0.7, 0.45), (1.0, 0.25), ("smooth", 0.3), ("liver", 0.35))
    pairs = np.mean([[delayed_pairs(rng, *kind) for _ in range(10)] for kind in kinds], axis=1)
    ours, plain = ("; ".join(f"{x:.1f}" for x in row) for row in pairs.T)
    yield "Of 20 delays: white; autoregressive; random-walk; smooth; liver genes", ours
    yield "The same by lagged correlation", plain


if __name__ == "__main__":
    measured = list(rows(np.random.default_rng(17)))
    publish("methods/time-warping.md", "calibration", markdown(["Test", "Result"], measured))
