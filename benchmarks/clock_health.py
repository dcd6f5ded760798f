"""Measure ``check``, and dial on input that has no time in it; write both in docs/accuracy.md."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import genedial
from benchmarks import studies
from benchmarks.manual import markdown, publish
from genedial import circular

WILD_TYPE = {"condition": "WT"}
CONFIDENT = 8  # hours; an arc narrower than this invites a conclusion


def untimed(data):
    return replace(data, samples=data.samples.assign(time=np.nan))


def separation(data, model, controls=None):
    """AUROC; and the shares of knock-outs, and of wild types, that are called disrupted."""
    table, broken = genedial.check(data, model, controls=controls).table, studies.knocked_out(data)
    called = table["call"] == "disrupted"
    return roc_auc_score(broken, table["score"]), called[broken].mean(), called[~broken].mean()


def healthy_calls(model):
    calls = [
        genedial.check(studies.healthy(name), model).table["call"] for name in studies.NEW_MOUSE
    ]
    return (
        pd.concat(calls)
        .value_counts(normalize=True)
        .reindex(["disrupted", "undetermined"], fill_value=0)
    )


def without_rev_erbs():
    return genedial.train(studies.atlases(tuple(g for g in studies.CLOCK_GENES if "Nr1d" not in g)))


def knock_out_rows(model):
    kidney, liver = map(studies.study, studies.KNOCK_OUTS)
    tests = {
        "Kidney, Bmal1": (kidney, model),
        "Liver, Rev-erb": (liver, model),
        "Liver, Rev-erb, without Nr1d1 and Nr1d2": (liver, without_rev_erbs()),
    }
    for name, (data, used) in tests.items():
        for times, version in (("known", data), ("unknown", untimed(data))):
            alone, anchored = separation(version, used), separation(version, used, WILD_TYPE)
            yield [
                name,
                times,
                f"{alone[0]:.2f}",
                f"{alone[1]:.0%}",
                f"{anchored[0]:.2f}",
                f"{anchored[1]:.0%}",
                f"{anchored[2]:.0%}",
            ]


def other_rows(model):
    calls = healthy_calls(model)
    yield [
        "Healthy samples of the five new mouse studies called disrupted, no controls",
        f"{calls['disrupted']:.0%}",
    ]
    yield ["The same samples that get a call", f"{1 - calls['undetermined']:.0%}"]
    lung = genedial.check(
        studies.study("human-lung-hou"), "human-tissue", controls={"condition": "normal"}
    )
    groups = lung.groups.set_index("group")
    yield [
        "Lung tumours against normal lung as controls, AUROC",
        f"{groups.loc['tumour', 'auroc']:.2f}",
    ]
    yield ["Lung tumours called disrupted", f"{groups.loc['tumour', 'disrupted']:.0%}"]
    yield [
        "Normal lung called disrupted, each held out",
        f"{groups.loc['normal', 'disrupted']:.0%}",
    ]


NONSENSE = {
    "Noise": lambda values, rng: rng.normal(8, 1.5, values.shape),
    "Gene names shuffled": lambda values, rng: values[:, rng.permutation(values.shape[1])],
    "Each gene shuffled between samples": lambda values, rng: rng.permuted(values, axis=0),
    "Every gene flat at its mean": lambda v, rng: v.mean(axis=0) + rng.normal(0, 0.25, v.shape),
}


def confidently_wrong(data, model, draws):
    table = genedial.predict(data, model, draws=draws).table
    narrow = circular.arc_length(table["lower"], table["upper"]) < CONFIDENT
    return (narrow & ~circular.on_arc(data.time, table["lower"], table["upper"])).mean()


def nonsense_rows(model):
    rng, tests = np.random.default_rng(0), [studies.healthy(n).merged() for n in studies.NEW_MOUSE]
    inputs = {
        name: [replace(data, values=spoil(data.values, rng)) for data in tests * 20]
        for name, spoil in NONSENSE.items()
    }
    kidney = studies.study(studies.KNOCK_OUTS[0])
    inputs["Kidney, Bmal1 knock-out"] = [kidney.take(studies.knocked_out(kidney))]
    for name, sets in inputs.items():
        shares = (
            np.mean([confidently_wrong(d, model, draws) for d in sets]) for draws in (1, None)
        )
        yield [name, *(f"{share:.1%}" for share in shares)]


if __name__ == "__main__":
    dial = genedial.train(studies.atlases())
    header = [
        "Knock-out",
        "Times",
        "AUROC, no controls",
        "Called, no controls",
        "AUROC, controls",
        "Called, controls",
        "Controls called",
    ]
    publish("accuracy.md", "knock-outs", markdown(header, knock_out_rows(dial)))
    publish("accuracy.md", "health", markdown(["Test", "Result"], other_rows(dial)))
    publish(
        "accuracy.md",
        "nonsense",
        markdown(["Input", "One draw", "Whole series"], nonsense_rows(dial)),
    )
