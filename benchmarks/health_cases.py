"""Real samples, relabelled or spoiled so that the right answer of ``check`` is known.

A trial is a data set whose ``condition`` is ``control`` for the controls, and the name of a model.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import genedial
from benchmarks import atlases, studies
from benchmarks.catalogue import BY_NAME

CONTROLS = {"condition": "control"}
DEOTA, WANG, ZHANG = ATLASES = ("mouse-atlas-deota", "mouse-atlas-wang", "mouse-atlas-zhang")
BRAIN = ("brainstem", "cerebellum", "hypothalamus", "scn")
WEAK = (*BRAIN, "spleen", "Spleen")
KIDNEY, WEGER = "mouse-kidney-bmal1-ko", "mouse-liver-ko-weger"
KNOCK_OUTS = {
    "Kidney, Bmal1": (KIDNEY, "WT", "Bmal1_cKO"),
    "Liver, Rev-erb": ("mouse-liver-reverb-ko", "WT", "Reverb_DKO"),
    "Liver, Bmal1, 4 genes": (WEGER, "Bmal1_WT", "Bmal1_KO"),
    "Liver, Cry1/2, 4 genes": (WEGER, "Cry12_WT", "Cry12_KO"),
}
COUNTED = (KIDNEY, "mouse-liver-hfd")
HEALTHY = (*COUNTED, "mouse-liver-hughes", "mouse-muscle-zhang")
TIMETELLER_PANEL = ("Arntl", "Npas2", "Clock", "Nr1d1", "Nr1d2", "Per2", "Per3", "Dbp", "Tef")
UNTOUCHED = {
    "Mure": ("baboon-atlas-mure", "tissue"),
    "Lundell": ("human-muscle-lundell", "condition"),
    "Wu": ("human-epidermis-wu", None),
    "Chen": ("human-cortex-chen", None),
    "Arnardottir": ("human-blood-arnardottir", None),
    "GSE38625": ("mouse-skin-geyfman", None),
    "Wen": ("mouse-scn-wen", None),
    "Ezer": ("arabidopsis-leaf-ezer", "condition"),
    "Michael": ("arabidopsis-seedling-michael", "condition"),
}
_OTHERS = 500


@cache
def slim(name):
    """The clock's genes and a few hundred others, which are as good as all and much quicker."""
    data = studies.study(name)
    clock = data.genes.isin(data.select(studies.CLOCK_GENES).genes)
    level = data.values.mean(axis=0)
    expressed = np.flatnonzero(~clock & (level >= np.nanmedian(level)))
    step = 1 + len(expressed) // _OTHERS
    data = data.keep(np.append(np.flatnonzero(clock), expressed[::step]))
    return data.with_values(data.values)


def peripheral(name):
    """An atlas without its weak clocks, or Deota's brown fat, whose times look mislabelled."""
    data = slim(name)
    return data.take(~data.samples["subject"].isin([*WEAK, "BAT"]).to_numpy())


@cache
def model(without=ZHANG, method="dial", genes=None):
    """From the two atlases other than this one. None holds any other test's samples."""
    genes = genes or (studies.CLOCK_GENES if method == "dial" else TIMETELLER_PANEL)
    parts = [peripheral(name).select(genes) for name in ATLASES if name != without]
    data = genedial.combine([part.with_values(part.values) for part in parts])
    return genedial.train(data, method=method, jobs=1)


def labelled(data, condition):
    """With new groups, and nothing else in the sheet that gives them away."""
    sheet = data.samples[["time", "study"]].assign(condition=condition)
    sheet = sheet.assign(subject=sheet.index, series=sheet.index)
    return replace(data, samples=sheet, defaulted=frozenset({"subject", "series"}))


def untimed(data):
    return replace(data, samples=data.samples.assign(time=np.nan))


def wild_types(name, whole=False):
    data = studies.study(name) if whole else slim(name)
    return data.take(~studies.knocked_out(data))


def halves(data, rng):
    """Controls and cases at random, but with like hours."""
    order = np.lexsort((rng.random(len(data)), np.nan_to_num(data.time) % 24))
    case = np.argsort(order) % 2 == rng.integers(2)
    return labelled(data, np.where(case, "case", "control")), case


def tissues(names=ATLASES, step=1):
    """Each tissue as the controls of all the others of its atlas, and of its age."""
    for name in names:
        atlas = peripheral(name)
        ages = ("young", "aged") if name == WANG else ()
        for data in [atlas.where(condition=age) for age in ages] or [atlas]:
            tissue = data.samples["subject"].to_numpy(object)
            for control in pd.unique(tissue)[::step]:
                yield labelled(data, np.where(tissue == control, "control", tissue)), name


def spoiled(change, sets, repeats):
    """``change(shape, rng)`` is added to the cases' half."""
    rng = np.random.default_rng(0)
    for data in sets * repeats:
        data, case = halves(data, rng)
        values = data.values + case[:, None] * change(data.values.shape, rng)
        yield data.with_values(values), ZHANG


def offsets(sd):
    return lambda shape, rng: rng.normal(0, sd, shape[1])


def noise(sd):
    return lambda shape, rng: rng.normal(0, sd, shape)


def loading(sd):
    return lambda shape, rng: rng.normal(0, sd, (shape[0], 1))


def mice(whole=False):
    return [wild_types(name, whole) for name in HEALTHY]


def lungs():
    return [studies.study("human-lung-hou").where(condition="normal")]


def shallow(share, repeats):
    rng = np.random.default_rng(0)
    for name in COUNTED * repeats:
        data, case = halves(wild_types(name, whole=True), rng)
        counts = rng.binomial(data.counts.astype(int), np.where(case, share, 1)[:, None])
        frame = pd.DataFrame(counts, data.samples.index, data.genes)
        yield genedial.as_dataset(frame, samples=data.samples, scale="counts"), ZHANG


def windows(inside, outside, hours=8, step=4, whole=False):
    """Samples from within a few hours get one label, and the rest the other."""
    for data in mice(whole):
        for start in range(0, 24, step):
            near = (data.time - start) % 24 < hours
            if near.sum() >= 6:
                yield labelled(data, np.where(near, inside, outside)), ZHANG


def untouched():
    """Healthy studies that chose no threshold of the calls, each with an atlas built without it."""
    for name, (folder, by) in UNTOUCHED.items():
        study = BY_NAME[name]
        data = studies.study(folder)
        data = replace(data, samples=data.samples.assign(time=data.time + study.later))
        yield data, atlases.atlas(study.species.replace("baboon", "human"), name), by


def among_wild_types(data, count=3, repeats=3):
    """One group, with a few knock-outs in it; and which those are."""
    rng, case = np.random.default_rng(0), data.has("condition", "case")
    for _ in range(repeats):
        keep = ~case
        keep[rng.choice(np.flatnonzero(case), count, replace=False)] = True
        yield labelled(data.take(keep), "all"), case[keep]


def knock_out(name):
    study, wild_type, mutant = KNOCK_OUTS[name]
    data = studies.study(study).where(condition=[wild_type, mutant])
    return labelled(data, np.where(studies.knocked_out(data), "case", "control"))


def levelled(data):
    """Each gene's level in the cases is moved onto that in the controls."""
    case = data.has("condition", "case")
    gap = data.values[case].mean(axis=0) - data.values[~case].mean(axis=0)
    return data.with_values(data.values - case[:, None] * gap)


def mislabelled(data, step=5):
    """One knock-out after another is labelled as a control."""
    for row in np.flatnonzero(data.has("condition", "case"))[::step]:
        condition = data.samples["condition"].to_numpy(object).copy()
        condition[row] = "control"
        yield labelled(data, condition)
