"""Write the tables of docs/accuracy.md: ``python -m benchmarks.leaderboard [TABLE ...]``."""

import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import genedial
from benchmarks import atlases, held_out, rivals, studies
from benchmarks.catalogue import BY_NAME, WEAK_CLOCKS
from benchmarks.manual import markdown, publish
from genedial import circular
from genedial.clocks import METHODS
from genedial.clocks.draws import STOPPED
from genedial.cycle.draws import Draws

ARC = "Arcs (width)"


def arc(found):
    """The share of arcs that hold the truth, and their median width."""
    return f"{found['held'].mean():.0%} ({found['width'].median():.0f})"


def under_headings(rows):
    """With a first cell blank where it repeats the one above."""
    above = [None, *(row[0] for row in rows)]
    return [[first * (first != above[i]), *rest] for i, (first, *rest) in enumerate(rows)]


def against_rivals(tests, methods):
    rows = []
    for test in tests:
        found = {m: outcomes for m in methods if (outcomes := test.outcomes(m)) is not None}
        errors = {m: rivals.mean_error(o) for m, o in found.items() if not o["blank"].all()}
        texts = dict.fromkeys(methods, "–")
        for method, error in errors.items():
            texts[method] = f"**{error:.2f}**" if error == min(errors.values()) else f"{error:.2f}"
        ours = next(iter(found))
        texts[ours] += " ({:.1f}–{:.1f})".format(*rivals.interval(found[ours]))
        rows.append([*test.label, *texts.values(), arc(found[ours])])
    return ["Test", "Draws", *methods, ARC], under_headings(rows)


def new_studies():
    return against_rivals(rivals.NEW_STUDIES, ["atlas", *METHODS])


def new_subjects():
    return against_rivals(rivals.NEW_SUBJECTS, list(METHODS))


def tissues():
    """A row per study; in a study of many tissues, weak clocks apart from the rest."""
    rows = []
    for species in atlases.CLOCKS:
        for study in held_out.testable(species):
            designs = ({}, {"core": True}, {"gap": 12})
            alone, core, paired = (held_out.of_atlas(study, **design) for design in designs)
            if alone is None:
                continue
            weak = alone["tissue"].isin(WEAK_CLOCKS).to_numpy()
            group = np.where(weak, alone["tissue"], "")
            for one in pd.unique(group):
                own = group == one
                names = alone["tissue"][own].unique()
                tissue = names[0] if len(names) == 1 else f"({len(names)} tissues)"
                errors = (f"{found['error'][own].mean():.2f}" for found in (alone, core, paired))
                name = study.name + " †" * (study.role == "report")
                first, *others = errors
                rows.append(
                    [f"{species.capitalize()} {tissue}, {name}", first, arc(alone[own]), *others]
                )
    return ["Tissue, study", "One sample", ARC, "Clock genes alone", "Two draws"], rows


ADAPTED = {"Wu": "epidermis", "Chen": "cortex", "Arnardottir": "blood", "Zhang": "hypothalamus"}


def after_adapting(name, repeats=20, count=12):
    """The outcomes of a study's other subjects, for each random choice of timed samples."""
    study, rng = BY_NAME[name], np.random.default_rng(0)
    data = atlases.tissues_of(study)[ADAPTED[name]]
    blood = ADAPTED[name] == "blood"
    base = genedial.train(studies.blood()) if blood else atlases.atlas(study.species, name)
    values, _ = data.panel(base.genes)
    people = data.samples["subject" if study.species == "human" else "time"]
    subject, parts = pd.factorize(people)[0], []
    for _ in range(repeats):
        timed = np.argsort(rng.permutation(subject.max() + 1)[subject], kind="stable")[:count]
        draws = Draws.pooled(values[timed], data.time[timed], subject[timed])
        rest = data.take(~np.isin(subject, subject[timed]))
        table = held_out.read(base.adapted(draws, draws.time), rest)
        parts.append(held_out.outcomes(rest.time, table))
    return pd.concat(parts)


def adapted():
    found = {name: after_adapting(name) for name in ADAPTED}
    rows = [
        [f"{ADAPTED[n].capitalize()}, {n}", f"{o['error'].mean():.2f}", arc(o)]
        for n, o in found.items()
    ]
    return ["Tissue, study", "One sample", ARC], rows


def blood():
    """The cards of the two blood models, which ``scripts.build_models`` measures."""
    cards = {
        f"`{name}`": genedial.load_model(name).card.held_out
        for name in ("human-blood", "human-blood-melatonin")
    }
    rows = []
    for test in dict.fromkeys(test for card in cards.values() for test in card):
        # As in `held_out.in_words`.
        cells = (re.findall(r"[\d.]+(?= h)|\d+%", card.get(test, "")) for card in cards.values())
        said = [f"{c[0]}; {c[1]} ({c[3]})" if c[1:] else "".join(c) or "–" for c in cells]
        rows.append([test.removeprefix("New subject, "), *said])
    return ["Test", *cards], rows


SPOILERS = {
    "Noise": lambda values, rng: rng.normal(8, 1.5, values.shape),
    "Gene names shuffled": lambda values, rng: values[:, rng.permutation(values.shape[1])],
    "Each gene shuffled between samples": lambda values, rng: rng.permuted(values, axis=0),
    "Every gene flat at its mean": lambda v, rng: v.mean(axis=0) + rng.normal(0, 0.25, v.shape),
}


def confidently_wrong(model, data, draws):
    """The share of samples whose arc is under 8 h wide and misses their time."""
    table = held_out.read(model, data, draws=draws)
    ends = table["lower"], table["upper"]
    return np.mean((circular.arc_length(*ends) < 8) & ~circular.on_arc(data.time, *ends))


def without_time(spoil, *, whole, repeats, names=tuple(rivals.FIVE)):
    """``confidently_wrong`` for one draw and for whole series, over some of the five studies."""
    rng, shares = np.random.default_rng(0), []
    for name in names:
        tissue = rivals.FIVE[name]
        model = atlases.atlas("mouse", name) if whole else atlases.core("mouse", name)
        data = atlases.tissues_of(BY_NAME[name])[tissue].select(model.genes).merged()
        for _ in range(repeats):
            spoilt = replace(data.with_values(spoil(data.values, rng)), scale="none")
            shares.append([confidently_wrong(model, spoilt, n) for n in (1, 0)])
    return np.mean(shares, axis=0)


def nonsense():
    rows = {
        name: [
            *without_time(spoil, whole=True, repeats=3),
            *without_time(spoil, whole=False, repeats=20),
        ]
        for name, spoil in SPOILERS.items()
    }
    kidney, model = studies.study(studies.KNOCK_OUTS[0]), atlases.atlas("mouse", "Bignon")
    kidney = kidney.take(studies.knocked_out(kidney))
    rows["Kidney, Bmal1 knock-out"] = [
        confidently_wrong(one, kidney, draws) for one in (model, model.core) for draws in (1, 0)
    ]
    header = [
        "Input",
        "All genes, one draw",
        "Whole series",
        "Clock genes, one draw",
        "Whole series",
    ]
    return header, [[name, *(f"{share:.1%}" for share in row)] for name, row in rows.items()]


KNOCK_OUTS = (
    ("Kidney, Bmal1", "Bignon", "mouse-kidney-bmal1-ko", "Bmal1_cKO"),
    ("Liver, Rev-erb", "Cho", "mouse-liver-reverb-ko", "Reverb_DKO"),
    ("Liver, Cry1/2", "Weger", "mouse-liver-cry-ko", "CRY_KO"),
    ("Liver, Bmal1, 500 genes", "Weger", "mouse-liver-ko-weger", "Bmal1_KO"),
)


def stopped(model, data, *, timed):
    """Per sample read alone: whether it has no running clock, and whether its arc misleads."""
    given = data if timed else replace(data, samples=data.samples.assign(time=np.nan))
    table = genedial.predict(given, model, draws=1).table
    ends = table["lower"], table["upper"]
    wrong = (circular.arc_length(*ends) < 8) & ~circular.on_arc(data.time, *ends)
    return pd.DataFrame({"stopped": table["status"].to_numpy() == STOPPED, "wrong": wrong})


def knock_outs():
    def shares(found):
        return "{:.0%}; {:.0%}".format(*found.mean())

    rows = []
    for label, name, folder, condition in KNOCK_OUTS:
        data, new = studies.study(folder).where(condition=condition), atlases.atlas("mouse", name)
        designs = (genedial.load_model("mouse"), False), (new, False), (new, True)
        rows.append([label, *(shares(stopped(m, data, timed=t)) for m, t in designs)])
    healthy = [
        (tissue in (*WEAK_CLOCKS, "spleen"), atlases.atlas(species, study.name), data)
        for species in ("mouse", "human")
        for study in held_out.testable(species)
        for tissue, data in atlases.tissues_of(study).items()
        if tissue != "blood"
    ]
    for label, weak in (("Healthy brain and spleen", True), ("Other healthy tissues", False)):
        own = [case for kind, *case in healthy if kind == weak]
        found = [pd.concat(stopped(*case, timed=timed) for case in own) for timed in (False, True)]
        rows.append([label, "–", *map(shares, found)])
    return ["Samples", "Built-in, untimed", "New study, untimed", "New study, timed"], rows


if __name__ == "__main__":
    tables = (tissues, new_studies, new_subjects, adapted, blood, nonsense, knock_outs)
    named = {table.__name__.replace("_", "-"): table for table in tables}
    for wanted in sys.argv[1:] or named:
        publish("accuracy.md", wanted, markdown(*named[wanted]()))
