"""Measure ``check`` where the answer is known; write the tables of its methods page."""

from itertools import chain

import numpy as np
import pandas as pd

import genedial
from benchmarks import atlases, studies
from benchmarks import health_cases as cases
from benchmarks.health_cases import CONTROLS, ZHANG, untimed
from benchmarks.manual import markdown, publish

PAGE = "methods/clock-health.md"


def calls(data, without=ZHANG, controls=CONTROLS):
    """The calls on the cases' samples and groups."""
    model = "human-tissue" if data.samples["study"].iloc[0].startswith("human") else None
    found = genedial.check(data, model or cases.model(without), controls=controls)
    case = (data.samples["condition"] != "control").to_numpy()
    return found.table["call"][case], found.groups.query("group != 'control'")["call"]


def theta(data, without=ZHANG):
    """Whether each case's Θ is over the model's threshold, and over 95% of the controls'."""
    genes = tuple(
        gene
        for gene, values in zip(
            cases.TIMETELLER_PANEL, data.panel(cases.TIMETELLER_PANEL)[0].T, strict=True
        )
        if np.isfinite(values).all()
    )
    if len(genes) < 7 or data.samples["study"].iloc[0].startswith("human"):
        return np.empty((0, 2))
    model = cases.model(without, "timeteller", genes)
    found, control = genedial.predict(data, model).table["theta"], data.has("condition", "control")
    limits = [model.theta_threshold, np.quantile(found[control], 0.95)]
    return found[~control].to_numpy()[:, None] > limits


def rates(trials, controls=CONTROLS):
    """Shares of samples disrupted and healthy, and of groups disrupted: timed, then untimed."""
    trials, found = list(trials), []
    for version in (lambda data: data, untimed):
        both = [calls(version(data), without, controls) for data, without in trials]
        samples, groups = (pd.concat(side) for side in zip(*both, strict=True))
        found.append([(samples == "disrupted").mean(), (samples == "healthy").mean()])
        found[-1].append((groups == "disrupted").mean())
    return np.array(found)


def negative_controls(repeats=4):
    mice, lungs = cases.mice(), cases.lungs()

    def offsets(sets, count):
        return chain(*(cases.spoiled(cases.offsets(sd), sets, count) for sd in (0.25, 0.5)))

    return {
        "Tissue pairs, three atlases": cases.tissues(),
        "Gene offsets, SD 0.25 and 0.5": offsets(mice, repeats),
        "Those in normal lungs": offsets(lungs, 5 * repeats),
        "Depth: a quarter and a tenth": chain(
            *(cases.shallow(x, repeats // 2) for x in (0.25, 0.1))
        ),
        "Noise, SD 0.25": cases.spoiled(cases.noise(0.25), mice + lungs, repeats),
        "Loading, SD 0.5": cases.spoiled(cases.loading(0.5), mice + lungs, repeats),
        "Controls from two adjacent times": cases.windows("control", "case"),
        "Cases from two adjacent times": cases.windows("case", "control", whole=True),
    }


def percent(*shares):
    return "/".join("–" if np.isnan(share) else f"{share:.0%}" for share in shares)


def over(thetas):
    thetas = np.vstack(thetas)
    return percent(*thetas.mean(axis=0)) if len(thetas) else "–"


def healthy_rows():
    for name, trials in negative_controls().items():
        trials = list(trials)
        disrupted, healthy, groups = rates(trials).T
        published = over([theta(*trial) for trial in trials])
        yield [name, percent(*disrupted), percent(*groups), percent(*healthy), published]
    yield ["Brain and spleen, no controls", *without_controls(weak_tissues()), "–"]
    yield ["Nine other studies, no controls", *without_controls(cases.untouched()), "–"]


def weak_tissues():
    for folder, name in zip(cases.ATLASES, ("Deota", "Wang", "Zhang"), strict=True):
        data = studies.study(folder)
        data = data.take(data.samples["subject"].isin(cases.WEAK).to_numpy())
        yield data, atlases.atlas("mouse", name), "series"


def without_controls(trials):
    """Samples called, groups called and samples healthy, each timed and untimed."""
    trials, shares = list(trials), []
    for version in (lambda data: data, untimed):
        found = [genedial.check(version(data), model, by=by) for data, model, by in trials]
        samples = pd.concat([each.table["call"] for each in found])
        groups = pd.concat([each.groups["call"] for each in found])
        called = [samples == "disrupted", groups == "disrupted", samples == "healthy"]
        shares.append([share.mean() for share in called])
    return [percent(*pair) for pair in zip(*shares, strict=True)]


def broken(data, controls=CONTROLS):
    """The share of the cases' samples that are called, and the group's call."""
    samples, groups = calls(data, controls=controls)
    return (samples == "disrupted").mean(), groups.item()


def share_in_a_mix(data):
    """With both kinds in one group, and no controls."""
    row = genedial.check(cases.labelled(data, "all"), cases.model()).groups.iloc[0]
    return row["broken"]


def passing(data):
    """The share of knock-outs that are called healthy, when a few are among their wild types."""
    found = [
        genedial.check(mixed, cases.model()).table["call"][case]
        for mixed, case in cases.among_wild_types(data)
    ]
    return (pd.concat(found) == "healthy").mean()


def broken_rows():
    for name in cases.KNOCK_OUTS:
        data = cases.knock_out(name)
        alone = data.take(data.has("condition", "case"))
        timed, without_times = broken(data), broken(untimed(data))
        yield [
            name,
            f"{timed[1]}/{without_times[1]}",
            broken(alone, None)[1],
            percent(timed[0], without_times[0]),
            percent(broken(cases.levelled(data))[0]),
            percent(np.mean([broken(version)[0] for version in cases.mislabelled(data)])),
            percent(share_in_a_mix(data), share_in_a_mix(untimed(data))),
            percent(passing(data), passing(untimed(data))),
            over([theta(data)]),
        ]


def lung_rows():
    lung = studies.study("human-lung-hou")
    found = genedial.check(lung, "human-tissue", controls={"condition": "normal"})
    for row in found.groups.itertuples():
        amplitude = f"{row.amplitude_lower:.2f}–{row.amplitude_upper:.2f} of {row.reference}'"
        amplitude += "s" * (row.reference == "the model")
        yield [row.group.capitalize(), row.call, amplitude, percent(row.disrupted)]


if __name__ == "__main__":
    header = ["Difference", "Samples called", "Groups called", "Samples healthy", "Θ"]
    publish(PAGE, "healthy", markdown(header, healthy_rows()))
    header = ["Knock-out", "Group", "No controls", "Samples called", "Levels moved"]
    header += ["One bad control", "Share, in a 50% mix", "Passing, 3 among wild types", "Θ"]
    publish(PAGE, "broken", markdown(header, broken_rows()))
    publish(PAGE, "lung", markdown(["Group", "Call", "Amplitude", "Samples called"], lung_rows()))
