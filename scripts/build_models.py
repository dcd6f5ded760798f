"""Rebuild the built-in models from the public data: ``python -m scripts.build_models``."""

from dataclasses import replace

import numpy as np
import pandas as pd

import genedial
from benchmarks import studies
from genedial import circular
from genedial.clocks.model_file import model_path

# The mucosa set's clock probes. Their genes are model-labelled, and agree with their phases.
MUCOSA_PROBES = {
    "202861_at": "PER1",
    "205251_at": "PER2",
    "209750_at": "NR1D2",
    "209782_s_at": "DBP",
    "209824_s_at": "BMAL1",
    "210971_s_at": "BMAL1",
    "213462_at": "NPAS2",
    "39549_at": "NPAS2",
    "221045_s_at": "PER3",
}


def held_out(data, unit, gaps):
    """Mean error and coverage, each averaged over studies, from models that never saw the test."""
    figures = {}
    for gap in (None, *gaps):
        run = genedial.evaluate.evaluate(data, hold_out=unit, gap=gap)
        held = circular.on_arc(run.truth, run.table["lower"], run.table["upper"])
        rows = pd.DataFrame({"error": run.table["error"].fillna(6), "held": held})
        error, coverage = rows.groupby(run.data.samples["study"].to_numpy()).mean().mean()
        figures[f"New {unit}, {run.designs['dial']}"] = (
            f"mean error {error:.2f} h; {coverage:.0%} inside the 90% interval"
        )
    return figures


def build(name, data, *, species, time_reference, **card):
    model = genedial.train(replace(data, species=species), time_reference=time_reference)
    model = model.model_copy(update={"card": model.card.model_copy(update=card)})
    genedial.save_model(model, model_path(name))
    print(name, *model.describe(), sep="\n  ")


def mouse():
    parts = [studies.healthy(name) for name in (*studies.ATLASES, *studies.NEW_MOUSE)]
    # The first atlas's brown fat peaks half a day from all else: its times look mislabelled.
    parts[0] = parts[0].take(~parts[0].has("subject", "BAT"))
    data = genedial.combine(parts)
    tissue = data.samples["study"].astype(str) + " " + data.samples["subject"].astype(str)
    data = replace(data, samples=data.samples.assign(subject=np.asarray(tissue)))
    build(
        "mouse",
        data,
        species="mouse",
        time_reference="ZT",
        title="Mouse tissues, on RNA-seq or microarrays",
        credit=(
            "Deota 2023 (15 tissues; brown fat left out)",
            "Wang 2026 (12 tissues, young and aged)",
            "Bignon 2023, GSE216252 (kidney, wild type)",
            "Cho 2012, GSE34018 (liver, wild type)",
            "Quagliarini 2019, GSE108688 (liver, chow and high-fat diet)",
            "Hughes 2009, GSE11923 (liver)",
            "Zhang 2014, GSE54650 (muscle)",
        ),
        held_out=held_out(data, "study", (4, 12)),
        limits=(
            "Trained on peripheral tissues only: no brain, blood or cultured cells.",
            "Healthy studies differ from each other by up to about 2 h, which no model can remove.",
        ),
    )


def human_tissue():
    mucosa = studies.study("human-mucosa-bjarnason").select(MUCOSA_PROBES)
    mucosa = replace(mucosa, genes=mucosa.genes.map(MUCOSA_PROBES))
    muscle = studies.study("human-muscle-lundell").select(map(str.upper, studies.CLOCK_GENES))
    data = genedial.combine([muscle, mucosa])
    build(
        "human-tissue",
        data,
        species="human",
        time_reference="clock",
        title="Human solid tissue, from clock genes",
        credit=(
            "Lundell 2020, GSE129843 (muscle, 11 people; the clock times are model-labelled)",
            "Bjarnason, TimeTeller's training set (oral mucosa, 10 people; the probes' genes are "
            "model-labelled)",
        ),
        held_out=held_out(data, "subject", (4,)) | held_out(data, "study", (12,)),
        limits=(
            "Trained on two tissues. Elsewhere a single sample often gets a wide interval: give "
            "two draws or --cohort, and give check --controls.",
            "Not for blood, where these genes cycle weakly.",
        ),
    )


def human_blood():
    data = studies.study("human-blood-moller")
    build(
        "human-blood",
        data,
        species="human",
        time_reference="clock",
        title="Human whole blood",
        credit=("Möller-Levet 2013, GSE39445 (26 people, after long and short sleep)",),
        held_out=held_out(data, "subject", (3, 6, 12)),
        limits=(
            "Its 32 genes were chosen upstream from these samples, so the errors are optimistic.",
            "Trained and tested on one microarray study. On another platform one draw says next "
            "to nothing: give two, 6 to 12 h apart.",
            "It has no core clock gene, and follows the daily tide of white cells, which illness "
            "or steroids can move.",
        ),
    )


if __name__ == "__main__":
    mouse()
    human_tissue()
    human_blood()
