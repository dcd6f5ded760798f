"""How often unlabelled ΔCt is asked about, and how often log2 is; and the table of usual levels.

    python -m benchmarks.direction [--write]

Panels are cut from real studies, each judged by levels from the other studies. Their ΔCt is
simulated: a housekeeper's level less the log2 value, with an error of one cycle for each primer.
A turned clock has 36 h added to its hours, as a culture's might.
"""

import sys
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd

import genedial
from benchmarks.manual import markdown, publish
from benchmarks.studies import CLOCK_GENES, knocked_out, study
from genedial.data.times import parse_times
from genedial.genes import approved
from genedial.genes import table as gene_table

# The folders of one laboratory's study are held out together.
MAMMALS = [
    ["mouse-atlas-wang"],
    ["mouse-atlas-zhang", "mouse-muscle-zhang"],
    ["mouse-atlas-deota"],
    ["mouse-kidney-bmal1-ko"],
    ["mouse-liver-hfd"],
    ["mouse-liver-cry-ko"],
    ["mouse-liver-hughes"],
    ["mouse-liver-reverb-ko"],
    ["mouse-scn-wen"],
    ["baboon-atlas-mure"],
    ["human-blood-arnardottir"],
    ["human-cortex-chen"],
    ["human-enteroid-rosselot"],
    ["human-epidermis-wu"],
    ["human-muscle-lundell"],
]
PLANTS = [[f"arabidopsis-{name}"] for name in ("leaf-ezer", "seedling-hsu", "seedling-michael")]
PLANT_CLOCK = ("CCA1", "LHY", "RVE8", "PRR9", "PRR7", "PRR5", "TOC1", "GI", "ELF3", "ELF4", "LUX")
CLOCK_TIME = ("human-blood-arnardottir", "human-epidermis-wu", "human-muscle-lundell")
PANELS = [
    ("clock", 3),
    ("clock", 6),
    ("clock", 12),
    ("mixed", 24),
    ("any", 3),
    ("any", 12),
    ("any", 96),
]


@cache
def tissues(name):
    data = study(name).merged()
    data = data.take(~knocked_out(data))
    if "atlas" not in name:
        return [data]
    return [data.where(subject=tissue) for tissue in data.column("subject").unique()]


def profiles(name):
    """Genes × tissues: the mean log2 value."""
    parts = tissues(name)
    table = pd.DataFrame([part.to_frame().mean().to_numpy() for part in parts]).T
    table.index = approved(parts[0].names, species=parts[0].find_species()).astype(object)
    return table[(table.index != b"") & ~table.index.duplicated()]


def usual_levels(*kingdoms):
    """Each gene's mean and SD, from lists of studies' profiles. Each study weighs the same."""
    parts = []
    for studies in kingdoms:
        table = pd.concat(studies, axis=1, ignore_index=True)
        weight = table.notna() * np.concatenate([[1 / s.shape[1]] * s.shape[1] for s in studies])
        total, level = weight.sum(axis=1), table.iloc[:, 0] - table.iloc[:, 0].median()
        for _ in range(3):  # studies list different genes, so their offsets need the levels
            centred = table - table.sub(level, axis=0).median()
            level = (centred * weight).sum(axis=1) / total
        squares = (centred.sub(level, axis=0) ** 2 * weight).sum(axis=1)
        spread = np.sqrt((squares + 2 * 1.3**2) / (total + 1))
        parts.append(
            pd.DataFrame({"level": level, "spread": spread})[total > 0.9 + (len(studies) > 3)]
        )
    table = pd.concat(parts).dropna().sort_index()
    return np.array(table.index.tolist()), *table.to_numpy().T


def panels(name, kind, size, count, rng):
    """Tables of log2 values, with the sheet of their times. qPCR is aimed at expressed genes."""
    parts = tissues(name)
    for _ in range(count):
        data = parts[rng.integers(len(parts))]
        data = data.take(np.sort(rng.permutation(len(data))[:24]))
        level = data.values.mean(axis=0)
        expressed = np.flatnonzero(level > np.nanquantile(level, 0.4))
        found = data.panel(PLANT_CLOCK if "arab" in name else CLOCK_GENES, orthologues=True)[1]
        clock = rng.permutation([c[0] for c in found.columns if c and not np.isnan(level[c[0]])])
        clock = clock[: {"clock": size, "mixed": size // 3, "any": 0}[kind]].astype(int)
        others = rng.choice(np.setdiff1d(expressed, clock), size - len(clock), replace=False)
        hours = data.time
        if name in CLOCK_TIME:
            hours = [f"{int(hour % 24)}:{int(hour % 1 * 60):02}" for hour in hours]
        sheet = pd.DataFrame({"time": hours}, data.samples.index)
        yield data.keep(np.append(clock, others)).to_frame(), sheet, np.nanquantile(level, 0.995)


def asked(table, sheet):
    """Whether every job asks for the scale, and whether ``rhythms`` does."""
    try:
        return False, genedial.read(table, samples=sheet).sign_unknown
    except genedial.InputError:
        return True, True


def measure(seed=2, count=12):
    rng, rows = np.random.default_rng(seed), []
    known = {group[0]: profiles(group[0]) for group in MAMMALS + PLANTS}
    for group in MAMMALS + PLANTS:
        others = [[known[g[0]] for g in kingdom if g != group] for kingdom in (MAMMALS, PLANTS)]
        with patch.object(gene_table, "usual_levels", return_value=usual_levels(*others)):
            for kind, size in PANELS:
                for logs, sheet, housekeeper in panels(group[0], kind, size, count, rng):
                    delta = housekeeper - logs + rng.normal(0, 1, size)
                    late = sheet.assign(time=parse_times(sheet["time"]) + 36)
                    tried = [(logs, sheet), (delta, sheet), (delta, late)]
                    answers = [answer for one in tried for answer in asked(*one)]
                    rows.append((group[0], kind, size, *answers))
    columns = [f"{what} {job}" for what in ("log2", "ct", "turned") for job in ("all", "rhythms")]
    return pd.DataFrame(rows, columns=["study", "kind", "size", *columns])


def main():
    if "--write" in sys.argv:
        name, *sizes = usual_levels(*([profiles(g[0]) for g in k] for k in (MAMMALS, PLANTS)))
        level, spread = ((10 * size).round().astype("i1") for size in sizes)
        np.savez_compressed(gene_table.file("levels"), name=name, level=level, spread=spread)
    genes = {"clock": "{} clock genes", "mixed": "{}, a third of the clock", "any": "{} at random"}
    rows = []
    for (kind, size), found in measure().groupby(["kind", "size"], sort=False):
        shares = found[
            ["log2 all", "ct all", "log2 rhythms", "ct rhythms", "turned rhythms"]
        ].mean()
        rows.append([genes[kind].format(size), *(f"{share:.0%}" for share in shares)])
    header = [
        "Genes",
        "log2, any job",
        "ΔCt, any job",
        "log2, `rhythms`",
        "ΔCt, `rhythms`",
        "ΔCt, turned",
    ]
    publish("samples-and-genes.md", "direction", markdown(header, rows))


if __name__ == "__main__":
    main()
