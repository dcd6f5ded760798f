"""Rhythms in counts beside limma-voom and edgeR, and their negative controls.

Run ``python -m benchmarks.rhythms``. It needs R with edgeR, and rewrites the methods page's tables.
"""

import time
from functools import cache

import numpy as np

import genedial
from benchmarks import rhythm_controls as controls
from benchmarks.harness import SHARED
from benchmarks.manual import markdown, publish
from benchmarks.rhythm_peers import in_r
from genedial import circular, rhythms

PAGE, TOOLS = "methods/rhythms.md", ("genedial", "voom", "edgeR")


@cache
def study(name):
    return genedial.read(SHARED / "data" / name)


def tables(tool, studies, compare=None):
    if tool == "genedial":
        return [rhythms(data, compare=compare).table for data in studies]
    return in_r(tool, studies, compare)


def found(table):
    return (table["q_value"] <= 0.05).to_numpy()


def replicated(rows, others):
    """How often these genes have p < 0.05 in another study, and peak within 4 h."""
    agree = []
    for other in others:
        both = rows.merge(other.dropna(subset="p_value"), on="gene", suffixes=("", "_there"))
        near = circular.distance(both["peak"], both["peak_there"]) < 4
        agree += list(near & (both["p_value_there"] < 0.05))
    return np.mean(agree)


def discoveries(table, others, top):
    best = table.sort_values(["q_value", "p_value"]).head(top)
    return f"{found(table).sum():,} ({replicated(best, others):.0%})"


def power(chow, kidney):
    """Rows of genes found. Zhang's atlas is the prior, so it is no judge of replication."""
    wang = study("mouse-atlas-wang")
    judges = {
        "liver": [study("mouse-liver-hughes"), wang.where(series="liver_young")],
        "kidney": [wang.where(series="kidney_young"), wang.where(series="kidney_aged")],
    }
    rows, seconds = [], {}
    for label, tissue, data, top in [
        ("Chow liver", "liver", chow, 1600),
        ("Wild-type kidney", "kidney", kidney, 3300),
    ]:
        others = [rhythms(other).table for other in judges[tissue]]
        results = {tool: tables(tool, [data])[0] for tool in TOOLS}
        rows.append(
            [
                f"{label}: genes found (top {top:,} that replicate)",
                *(discoveries(t, others, top) for t in results.values()),
            ]
        )
        prior = rhythms(study("mouse-atlas-zhang").where(tissue=tissue))
        rows.append(
            ["… with `--prior`", discoveries(rhythms(data, prior=prior).table, others, top), "", ""]
        )
        seconds[tissue] = [
            cpu_seconds(data),
            *(results[tool]["seconds"].max() for tool in TOOLS[1:]),
        ]
    whole = [study("mouse-kidney-bmal1-ko")]
    rows.append(
        [
            "Kidney knock-out: genes that differ",
            *(found(tables(tool, whole, "condition")[0]).sum() for tool in TOOLS),
        ]
    )
    return [*rows, ["Chow liver: CPU seconds", *(f"{s:.2g}" for s in seconds["liver"])]]


def cpu_seconds(data):
    times = []
    for _ in range(5):
        start = time.process_time()
        rhythms(data)
        times.append(time.process_time() - start)
    return min(times)


def faults(chow, kidney, rng):
    """Rows on 2,000 genes of each study."""
    small = [controls.some_genes(data, 2000) for data in (chow, kidney)]

    def row(label, studies, measure, compare=None, tools=TOOLS):
        shares = [
            np.mean([measure(n, t) for n, t in enumerate(tables(tool, studies, compare))])
            for tool in tools
        ]
        return [label, *(f"{share:.1%}" for share in shares), *[""] * (len(TOOLS) - len(tools))]

    swings, flat = zip(*(controls.swinging(data, rng) for data in small * 5), strict=True)
    levels, thinned = zip(*(controls.fourfold(small[1], rng) for _ in range(10)), strict=True)
    rows = [
        row(
            "False discoveries when composition swings by 0.14 log2",
            swings,
            lambda n, t: flat[n][found(t)].mean(),
        ),
        row(
            "Same rhythm, fourfold level, 3–60 reads: p < 0.05",
            levels,
            lambda n, t: (t["p_value"][thinned[n]].dropna() < 0.05).mean(),
            "group",
        ),
    ]
    clean = {tool: [found(t) for t in tables(tool, small)] for tool in TOOLS}
    for label, spoil in [
        ("a failed library", controls.failed),
        ("two times swapped", controls.swapped),
    ]:
        spoilt = [spoil(data, rng) for data in small * 6]
        kept = [
            [np.mean([found(t)[clean[tool][at]].mean() for t in results[at::2]]) for at in (0, 1)]
            for tool in TOOLS
            for results in [tables(tool, spoilt)]
        ]
        cells = [f"{liver:.0%}, {kidney:.0%}; {(liver + kidney) / 2:.0%}" for liver, kidney in kept]
        rows.append([f"Hits kept with {label}: liver, kidney; mean", *cells])
    shuffled = [controls.permuted(data, rng) for data in small * 50]
    return [
        *rows,
        row(
            "Times permuted: runs with any hit, of 100",
            shuffled,
            lambda _, t: found(t).any(),
            tools=TOOLS[:2],
        ),
    ]


def calibration(chow, kidney, rng):
    small = [controls.some_genes(data, 2000) for data in (chow, kidney)]
    splits = [
        rhythms(controls.halves(small[1], rng), compare="group", reference="a") for _ in range(100)
    ]
    later = [
        rhythms(controls.moved(small[1], rng), compare="group", reference="a") for _ in range(100)
    ]

    def holds(results, name, truth):
        rows = [result.overall.iloc[0] for result in results]
        return np.mean(
            [not (r[f"{name}_lower"] > truth or r[f"{name}_upper"] < truth) for r in rows]
        )

    def sets_under(data, sets):
        return (rhythms(data, sets=sets).enrichment["p_value"] < 0.05).mean()

    sets = [controls.modules(data, rng) for data in small]
    priors = [
        rhythms(study("mouse-atlas-zhang").where(tissue=t)).table for t in ("liver", "kidney")
    ]
    priors = [
        table[table["gene"].isin(data.genes)] for table, data in zip(priors, small, strict=True)
    ]
    rows = {
        "Kidney halves: any gene differs": np.mean([len(result.hits()) > 0 for result in splits]),
        "Kidney halves: overall ratio's interval holds 1": holds(splits, "amplitude_ratio", 1),
        "One half 4 h later: overall shift's interval holds 4": holds(later, "shift", 4),
        "Kidney halves: correlated sets that move, p < 0.05": np.mean(
            [sets_under_halves(small[1], sets[1], rng) for _ in range(30)]
        ),
        "Times permuted: correlated sets, p < 0.05": np.mean(
            [sets_under(controls.permuted(small[n % 2], rng), sets[n % 2]) for n in range(60)]
        ),
        "Random sets, p < 0.05": np.mean(
            [sets_under(data, controls.random_sets(data, rng)) for data in small]
        ),
        "Times permuted, with `--prior`: any hit": np.mean(
            [
                len(rhythms(controls.permuted(small[n % 2], rng), prior=priors[n % 2]).hits()) > 0
                for n in range(100)
            ]
        ),
    }
    return [[label, f"{share:.1%}"] for label, share in rows.items()]


def sets_under_halves(data, sets, rng):
    result = rhythms(controls.halves(data, rng), compare="group", sets=sets)
    return (result.enrichment["p_value"].dropna() < 0.05).mean()


def main():
    rng = np.random.default_rng(0)
    chow = study("mouse-liver-hfd").where(condition="NC")
    kidney = study("mouse-kidney-bmal1-ko").where(condition="WT")
    rows = [*power(chow, kidney), *faults(chow, kidney, rng)]
    publish(PAGE, "peers", markdown(["At 5% FDR", *TOOLS], rows))
    publish(PAGE, "controls", markdown(["Control", "Share"], calibration(chow, kidney, rng)))


if __name__ == "__main__":
    main()
