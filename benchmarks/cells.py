"""Single cells: accuracy, planted spreads, and controls. Run `python -m benchmarks.cells`."""

from dataclasses import replace

import numpy as np
import pandas as pd

import genedial
from benchmarks import atlases
from benchmarks.catalogue import BY_NAME
from benchmarks.manual import markdown, publish
from benchmarks.studies import study
from genedial import circular
from genedial.simulate.cells import cells
from genedial.stats.harmonic import least_squares

LIVER, MICROGLIA = "mouse-liver-cells-droin", "mouse-scn-microglia-wen"
SPREADS = np.array([0, 1, 2, 3, 4, 6.0])


def unlabelled(data):
    """The same cells, with nothing to say whose they are, or of which hour."""
    return replace(data, defaulted=frozenset({"time", "subject", "series", "study"}))


def shuffled(data):
    return replace(data, genes=data.genes[np.random.default_rng(0).permutation(len(data.genes))])


def with_curves_of(model, tissue):
    """The atlas with one tissue's rhythms in the place of every other's."""
    atlas, own = model.atlas, [model.tissues.index(tissue)] * len(model.tissues)
    fields = {name: getattr(atlas, name) for name in type(atlas).model_fields}
    fields |= {name: fields[name][own] for name in ("curves", "curve_sd")}
    return model.model_copy(update={"atlas": type(atlas)(**fields)})


def scores(table, time):
    """Median and mean error, where a blank counts as 6 h; arcs that hold; their median width."""
    error = np.nan_to_num(circular.distance(table["phase"], time), nan=6)
    held = circular.on_arc(time, table["lower"], table["upper"]).mean()
    width = np.median(circular.arc_length(table["lower"], table["upper"]))
    return np.median(error), error.mean(), held, width


def row(name, table, time):
    median, mean, held, width = scores(table, time)
    return name, f"{median:.2f}", f"{mean:.2f}", f"{held:.0%}", f"{width:.1f}"


def real():
    liver, glia, model = study(LIVER), study(MICROGLIA), genedial.load_model("mouse")
    clock = liver.select(model.core.genes)
    for name, data, used in [
        ("Hepatocytes", liver, model),
        ("… mice not named", unlabelled(liver), model),
        ("Clock genes alone", clock, model),
        ("… mice not named", unlabelled(clock), model),
        ("Control: hypothalamus's curves", liver, with_curves_of(model, "hypothalamus")),
        ("Control: genes shuffled", shuffled(liver), model),
        ("Control: microglia", glia, atlases.atlas("mouse", without="Wen")),
    ]:
        yield row(name, genedial.predict(data, used).table, data.time)
    mice = genedial.predict(liver, model).groups
    yield row("Six mice", mice, mice["time"])
    alone = [genedial.predict(liver.where(subject=one), model).groups for one in mice["subject"]]
    yield row("… each given alone", pd.concat(alone), mice["time"].to_numpy())


def planted(studies=20):
    """Each simulated study has a mouse of each spread, at a random hour."""
    found = []
    for seed in range(200, 200 + studies):  # other seeds guided the design
        hours = np.random.default_rng(seed).uniform(0, 24, len(SPREADS))
        made = cells(500, subjects=len(SPREADS), phase=hours, spread=SPREADS, genes=6000, rng=seed)
        groups = genedial.predict(made.to_dataset(), "mouse").groups
        found.append(groups[["spread", "spread_lower", "spread_upper"]].to_numpy().T)
    spread, lower, upper = np.stack(found, axis=1)
    held = (lower - 0.125 <= SPREADS) & (upper >= SPREADS)  # no interval starts at exactly 0
    yield (
        "Atlas's liver: mean error, h",
        *(f"{e:.2f}" for e in np.abs(spread - SPREADS).mean(axis=0)),
    )
    yield f"… intervals that hold, of {studies}", *held.sum(axis=0)


def planted_in(name, tissue):
    """The same, on the curves of a bulk study that the model never saw, with real mice's noise."""
    rng, model = np.random.default_rng(0), atlases.atlas("mouse", without=name)
    bulk = atlases.tissues_of(BY_NAME[name])[tissue]
    bulk = bulk.keep(np.argsort(-bulk.values.mean(axis=0))[:9000])
    terms = np.column_stack([np.ones(len(bulk)), circular.harmonics(bulk.time, 2)])
    curves = np.linalg.lstsq(terms, bulk.values)[0]
    mice = rng.choice(len(bulk), 2 * len(SPREADS), replace=False)
    counts, spreads = [], np.tile(SPREADS, 2)
    for mouse, spread in zip(mice, spreads, strict=True):
        waves = circular.harmonics(rng.normal(bulk.time[mouse], spread, 400), 2) - terms[mouse, 1:]
        rates = np.exp2(bulk.values[mouse] + waves @ curves[1:]) * rng.gamma(10, size=(400, 9000))
        counts.append(rng.poisson(1900 * rates / rates.sum(axis=1, keepdims=True)).astype(np.int16))
    sheet = pd.DataFrame({"subject": np.repeat(mice, 400)}).rename(index="cell{}".format)
    table = pd.DataFrame(np.vstack(counts), sheet.index, bulk.genes)
    groups = genedial.predict(table, model, samples=sheet).groups
    errors = np.abs(groups["spread"] - spreads).to_numpy().reshape(2, -1).mean(axis=0)
    yield f"{tissue.capitalize()} ({name}): mean error, h", *(f"{e:.2f}" for e in errors)
    yield "… knowing curves and amplitude", *[""] * 5, f"{oracle(bulk, terms, curves):.2f}"


def oracle(bulk, terms, curves):
    """The mean error at the widest spread that is left by each mouse's own noise alone."""
    residuals, shares = bulk.values - terms @ curves, np.exp2(curves[0]) / np.exp2(curves[0]).sum()
    weights = 1 / (residuals.var(axis=0) + 2 / (400 * 1900 * shares))
    design = np.vstack([curves[1:3], np.ones(len(weights))]).T
    noise = least_squares(design, residuals.T, weights)[:2].T
    resultant = np.exp(-((SPREADS[-1] * np.pi / 12) ** 2) / 2)
    length = np.hypot(*(resultant * terms[:, 1:3] + noise).T).clip(max=1)
    return np.abs(np.minimum(np.sqrt(-2 * np.log(length)) * 12 / np.pi, 10) - SPREADS[-1]).mean()


def main():
    header = ["Test", "Median error, h", "Mean", "Arcs that hold", "Width, h"]
    publish("methods/cells.md", "real", markdown(header, real()))
    header = ["Planted spread, h", *(f"{spread:g}" for spread in SPREADS)]
    rows = [*planted(), *planted_in("Bignon", "kidney"), *planted_in("Quagliarini", "liver")]
    publish("methods/cells.md", "planted", markdown(header, rows))


if __name__ == "__main__":
    main()
