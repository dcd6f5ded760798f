"""Rebuild built-in models from the public data: ``python -m scripts.build_models [NAME ...]``."""

import sys

import pandas as pd

import genedial
from benchmarks import atlases, held_out, studies
from benchmarks.catalogue import BY_NAME
from genedial.clocks.model_file import model_path

_STUDIES_DIFFER = "Healthy studies differ from each other by up to about 2 h."
_BLOOD = {
    "credit": ("Möller-Levet 2013, GSE39445 (26 people, after long and short sleep)",),
    "limits": (
        "32 of its genes were chosen upstream from its training samples, so the errors are "
        "optimistic.",
        "Trained on one microarray study. On another platform one draw says next to nothing: give "
        "two, 6 to 12 h apart, or adapt the model to a dozen timed samples of your own.",
        "It mostly follows the daily tide of white cells, which illness or steroids can move.",
    ),
}


def atlas(species, title, *limits):
    model, sources = atlases.atlas(species), atlases.studies_of(species)
    found = pd.concat(map(held_out.of_atlas, held_out.testable(species)))
    sheets = [data.samples for s in sources for data in atlases.tissues_of(s).values()]
    return with_card(
        model,
        title=title,
        made_with=model.core.card.made_with,
        studies=tuple(study.name for study in sources),
        subjects=len(pd.concat(sheets).groupby(["study", "subject"])),
        samples=sum(map(len, sheets)),
        credit=tuple(
            study.credit + (", as a prior" if study.species != species else "") for study in sources
        ),
        held_out={
            f"New study of {tissue}, one sample": held_out.in_words(part)
            for tissue, part in found.groupby("tissue")
        },
        limits=limits,
    )


def with_card(model, **card):
    return model.model_copy(update={"card": model.card.model_copy(update=card)})


def mouse():
    return atlas(
        "mouse",
        "Mouse tissues, on RNA-seq, microarrays or a panel of clock genes",
        "In brain and spleen the clock genes swing little, so one sample often gets a wide arc: "
        "give two draws, or adapt the model to a dozen timed samples of your own.",
        "It has no blood or cultured cells.",
        _STUDIES_DIFFER,
    )


def human_tissue():
    return atlas(
        "human",
        "Human solid tissues, with baboon and mouse as priors",
        "Few human tissues have timed studies, so one sample often gets a wide arc: give two "
        "draws, or adapt the model to a dozen timed samples of your own.",
        "It has people's own rhythms for muscle, epidermis, cortex and oral mucosa. Other tissues "
        "are known from baboon and mouse, and are untested in people. Blood has its own models.",
    )


def arabidopsis():
    return atlas(
        "arabidopsis",
        "Arabidopsis leaves and seedlings",
        "Phase is hours after dawn, or after subjective dawn in constant light. Day length and "
        "temperature move the genes' peaks, and the model knows few such conditions.",
    )


def new_subjects(target=None):
    """Lines of a card, from five folds of people."""
    lines = {}
    for gap in (None, 3, 6, 12):
        run = genedial.evaluate(studies.blood(), gap=gap, target=target)
        found = held_out.outcomes(run.truth, run.of("dial"))
        lines[f"New subject, {run.designs['dial']}"] = held_out.in_words(found[~pd.isna(run.truth)])
    if target:
        error = run.accuracies["wall-clock"].mean_error
        lines["The wall clock alone, with no blood"] = f"mean error {error:.2f} h"
    return lines


def human_blood():
    model = genedial.train(studies.blood())
    other = atlases.tissues_of(BY_NAME["Arnardottir"])["blood"]
    new_study = {
        f"New study (GSE56931), {name}": held_out.in_words(
            held_out.outcomes(other.time, held_out.read(model, other, gap=gap))
        )
        for name, gap in (("one draw", None), ("2 draws 12 h apart", 12))
    }
    return with_card(
        model, title="Human whole blood", held_out=new_subjects() | new_study, **_BLOOD
    )


def human_blood_melatonin():
    target = "melatonin_phase"
    model = genedial.train(studies.blood(), target=target, time_reference="melatonin onset")
    usual = (
        "On people who keep usual hours, the wall clock tells melatonin onset at least as well. "
        "It was not tested on shift workers or patients, for whom the wall clock would fail."
    )
    return with_card(
        model,
        title="Melatonin onset, from human whole blood",
        held_out=new_subjects(target),
        credit=_BLOOD["credit"],
        limits=(usual, *_BLOOD["limits"]),
    )


if __name__ == "__main__":
    builders = (mouse, human_tissue, arabidopsis, human_blood, human_blood_melatonin)
    named = {builder.__name__.replace("_", "-"): builder for builder in builders}
    for name in sys.argv[1:] or named:
        built = named[name]()
        genedial.save_model(built, model_path("mouse").with_stem(name))
        print(name, *built.describe(), sep="\n  ")
