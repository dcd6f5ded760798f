"""Every method on the same tests: new mouse studies, and held-out subjects of one study."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

import genedial
from benchmarks import atlases, held_out, studies
from benchmarks.catalogue import BY_NAME
from genedial.stats.groups import centred_by

FIVE = {
    "Bignon": "kidney",
    "Cho": "liver",
    "Quagliarini": "liver",
    "Hughes": "liver",
    "Zhang": "muscle",
}
IN_PAIRS = ("timesignature", "differential-plsr")
SPLITS = 5  # with few subjects, one split into folds is a noisy measure
_WHOLE = 10_000  # genes of a whole transcriptome


@dataclass(frozen=True)
class NewStudies:
    """Each of the five mouse studies, read by a model of all the others."""

    gap: float | None = None
    cohort: bool = False
    all_genes: bool = False

    @property
    def label(self):
        return "All genes" if self.all_genes else "Clock genes", _draws(self)

    def outcomes(self, method):
        """None if the method cannot use this design."""
        if method in IN_PAIRS and not (self.gap or (self.cohort and method == "timesignature")):
            return None
        if method == "atlas" and not self.all_genes:
            return None
        return pd.concat(self._of(method, name) for name in FIVE)

    def _of(self, method, name):
        data = atlases.tissues_of(BY_NAME[name])[FIVE[name]]
        ours = method in ("atlas", "dial")
        centre = self.cohort and not ours
        if method == "atlas":
            model = atlases.atlas("mouse", name)
        elif ours and not self.all_genes:
            model = atlases.core("mouse", name)
        else:
            model = _rival(method, name, self.all_genes, centre)
        if centre:
            data = _centred(data.select(model.genes).merged(), _levels(name, self.all_genes))
        if ours or method in IN_PAIRS:
            design = {"draws": 0} if centre else {"gap": self.gap, "cohort": self.cohort}
            table = held_out.read(model, data, **design)
        else:
            table = held_out.read(model, data)
            table = held_out.averaged(table, data, self.gap) if self.gap else table
        return held_out.outcomes(data.time, table).assign(study=name, unit=range(len(data)))


@cache
def _training(name, all_genes):
    """The other studies, on the genes that they and the test all have."""
    test = atlases.named(atlases.tissues_of(BY_NAME[name])[FIVE[name]], "mouse")
    others = [study for study in atlases.studies_of("mouse", name) if study.name != "GSE38625"]
    parts = [atlases.strong_clocks(study.name, all_genes) for study in others]
    parts = [p for p in parts if p is not None and (not all_genes or len(p.genes) > _WHOLE)]
    values = pd.concat([part.to_frame() for part in parts], join="inner").filter(test.columns)
    sheet = pd.concat(part.samples for part in parts)
    names = sheet["study"] + " " + sheet.index
    return genedial.as_dataset(
        values.set_axis(names), samples=sheet.set_axis(names), scale="none", species="mouse"
    )


def _levels(name, all_genes):
    return _training(name, all_genes).to_frame().mean()


def _centred(data, levels):
    """With each series' genes moved onto the same levels."""
    level = levels.reindex(atlases.symbols(data.genes, "mouse", "mouse")).to_numpy()
    return data.with_values(centred_by(data.values, data.series_codes()) + level)


@cache
def _rival(method, name, all_genes, centre):
    data = _training(name, all_genes)
    data = _centred(data, _levels(name, all_genes)) if centre else data
    return genedial.train(data, method=method, time_reference="ZT", keep_suspects=True, jobs=1)


@dataclass(frozen=True)
class NewSubjects:
    """The subjects of one study, each read by a model of the others."""

    name: str
    study: str
    gap: float | None = None
    cohort = False

    @property
    def label(self):
        return self.name, _draws(self)

    def outcomes(self, method, splits=SPLITS):
        if method == "atlas" or (method in IN_PAIRS and not self.gap):
            return None
        pools, parts = method in (*IN_PAIRS, "dial"), []
        for run in _runs(self.study, method, self.gap if pools else None, splits):
            table = run.of(method)
            if self.gap and not pools:
                table = held_out.averaged(table, run.data, self.gap)
            unit = run.data.samples["subject"].to_numpy()
            parts.append(held_out.outcomes(run.truth, table).assign(study=self.study, unit=unit))
        return pd.concat(parts)


@cache
def _runs(study, method, gap, splits):
    options = {"methods": method, "draws": 2 if gap else 1, "gap": gap, "jobs": 1}
    if study == "human-blood-moller":
        return [
            genedial.evaluate(studies.complete_blood(), rng=s, **options) for s in range(splits)
        ]
    return [genedial.evaluate(studies.study(study), hold_out="subject", **options)]


def _draws(test):
    return f"2, {test.gap} h" if test.gap else "1, cohort" if test.cohort else "1"


_DESIGNS = (NewStudies(), NewStudies(cohort=True), NewStudies(gap=4), NewStudies(gap=12))
NEW_STUDIES = (*(replace(test, all_genes=True) for test in _DESIGNS), *_DESIGNS)
NEW_SUBJECTS = (
    NewSubjects("Mouse atlas, by tissue", "mouse-atlas-deota"),
    NewSubjects("Human mucosa", "human-mucosa-bjarnason"),
    NewSubjects("Human muscle", "human-muscle-lundell", 4),
    *(NewSubjects("Human blood", "human-blood-moller", gap) for gap in (None, 3, 6, 12)),
)


def mean_error(outcomes):
    """The mean of the studies' mean errors."""
    return outcomes.groupby("study")["error"].mean().mean()


def interval(outcomes, resamples=2000):
    """95% for ``mean_error``, from resampling each study's units."""
    rng, means = np.random.default_rng(0), []
    for _, part in outcomes.groupby("study"):
        units = part.groupby("unit")["error"].agg(["sum", "size"]).to_numpy()
        total, count = units[rng.integers(len(units), size=(resamples, len(units)))].sum(axis=1).T
        means.append(total / count)
    return np.quantile(np.mean(means, axis=0), [0.025, 0.975])
