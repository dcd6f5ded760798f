"""Draw the README's picture from public data: ``python -m scripts.draw_overview``."""

import genedial
from benchmarks.atlases import atlas, core
from benchmarks.manual import DOCS
from benchmarks.studies import study
from genedial.plot import alignment, style

figure = style.figure((14, 3.8))
first, second, third = figure.subplots(1, 3, width_ratios=[1, 1.25, 1])

liver = study("mouse-liver-hughes")
phase = genedial.predict(liver, atlas("mouse", without="Hughes"), draws=1).phase
style.axes(first).axline((0, 0), slope=1, color=style.GREY, linewidth=1)
first.scatter(liver.time % 24, phase, **style.points(0, len(liver)))
style.cycle_axis(first.xaxis, 24, "Time of sampling (h)")
style.cycle_axis(first.yaxis, 24, "Predicted phase (h)")
first.set(title="Mouse liver: each sample read alone", aspect=1)

kidney = study("mouse-kidney-bmal1-ko")
checked = genedial.check(kidney, core("mouse", without="Bignon"), controls={"condition": "WT"})
checked.plot(ax=second)
second.set_title("Mouse kidney: is the clock working?")

yeast = study("yeast-spellman")
aligned = genedial.align(yeast, series=["alpha", "cdc15"], time_unit="minutes", variance_filter=0.5)
alignment.time_map(aligned, third).set_title("Yeast: two cell cycles lined up")

figure.savefig(DOCS / "overview.png", dpi=110)
