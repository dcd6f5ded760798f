"""Draw the README's picture from public data: ``python -m scripts.draw_overview``."""

import genedial
from benchmarks import studies
from benchmarks.manual import DOCS
from genedial.align import align
from genedial.evaluate import evaluate
from genedial.plot import accuracy, alignment, health, style

figure = style.figure((14, 3.6))
first, second, third = figure.subplots(1, 3, width_ratios=[1, 1.1, 1])

new = evaluate(studies.atlases(), test=studies.healthy("mouse-liver-hughes"))
accuracy.predicted_against_true(new, ax=first).set_title("Mouse liver: one sample, a new study")

lung = studies.study("human-lung-hou")
checked = genedial.check(lung, "human-tissue", controls={"condition": "normal"})
health.scores(checked, ax=second).set_title("Human lung: is the clock working?")

yeast = studies.study("yeast-spellman")
aligned = align(yeast, series=["alpha", "cdc15"], time_unit="minutes", variance_filter=0.5)
alignment.time_map(aligned, third).set_title("Yeast: two cell cycles lined up")

figure.savefig(DOCS / "overview.png", dpi=110)
