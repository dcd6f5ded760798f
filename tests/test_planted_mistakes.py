"""Whatever slip is planted in a simulated cohort: the clean answer, or a message that names it."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import genedial
from genedial import InputError, circular


def failed_library(counts, sheet, rng):
    row = rng.integers(len(counts))
    counts.iloc[row] = rng.binomial(counts.iloc[row], 2e-6)


def empty_library(counts, sheet, rng):
    counts.iloc[rng.integers(len(counts))] = 0


def scrambled_sample(counts, sheet, rng):
    row = rng.integers(len(counts))
    counts.iloc[row] = rng.permutation(counts.iloc[row])


def swapped_times(counts, sheet, rng):
    first = 6 * rng.integers(len(sheet) // 6) + rng.integers(3)
    sheet.iloc[[first, first + 3], 0] = sheet["time"].to_numpy()[[first + 3, first]]


def minutes(counts, sheet, rng):
    sheet["time"] *= 60


def days(counts, sheet, rng):
    sheet["time"] /= 24


def date_serials(counts, sheet, rng):
    sheet["time"] = 45000 + rng.integers(999) + sheet["time"] / 24


def times_in_titles(counts, sheet, rng):
    sheet["time"] = [f"liver ZT{time:g} mouse" for time in sheet["time"]]


def unknown_subjects(counts, sheet, rng):
    sheet["subject"] = str(rng.choice(["Unknown", "na", "null"]))


def empty_duplicate_rows(counts, sheet, rng):
    return pd.concat([counts, 0 * counts.iloc[:, :19]], axis=1)


def natural_logs(counts, sheet, rng):
    counts.iloc[:, -1] = 0
    return np.log1p(1e6 * counts.div(counts.sum(axis=1), axis=0))


def zero_for_missing(counts, sheet, rng):
    intensities = 1e9 * (counts + 1).div(counts.sum(axis=1), axis=0) + 2000
    return intensities.round().mask(rng.random(counts.shape) < 0.05, 0)


def genes_in_rows(counts, sheet, rng):
    return counts.T


def a_sample_not_in_the_sheet(counts, sheet, rng):
    return counts.rename(index={rng.choice(sheet.index): "stranger"})


# Each mistake, with the word that a refusal must hold; None if it must be put right.
CAUSES = {
    failed_library: None,
    empty_library: None,
    scrambled_sample: None,
    swapped_times: None,
    minutes: "minutes",
    days: "days",
    date_serials: None,
    times_in_titles: None,
    unknown_subjects: None,
    empty_duplicate_rows: None,
    natural_logs: None,
    zero_for_missing: None,
    genes_in_rows: "wrong way round",
    a_sample_not_in_the_sheet: "no row for",
}


@cache
def model():
    return genedial.train(genedial.simulate(genes=400, counts=True, rng=99_999).to_dataset())


@pytest.mark.parametrize("mistake", CAUSES, ids=lambda mistake: mistake.__name__)
@settings(max_examples=4)
@given(seed=st.integers(0, 10_000))
def test_a_mistake_gives_the_clean_answer_or_its_cause(mistake, seed):
    made = genedial.simulate(subjects=8, genes=400, counts=True, rng=seed)
    counts, sheet = made.to_frame(), made.samples[["time", "subject"]].copy()
    clean = genedial.rhythms(counts, samples=sheet).hits().set_index("gene")
    changed = mistake(counts, sheet, np.random.default_rng(seed))
    counts = counts if changed is None else changed
    if cause := CAUSES[mistake]:
        for job in (genedial.rhythms, lambda *a, **k: genedial.predict(*a, model(), **k)):
            with pytest.raises(InputError, match=cause):
                job(counts, samples=sheet)
        return

    found = genedial.rhythms(counts, samples=sheet).hits().set_index("gene")
    both = clean.index.intersection(found.index)
    assert len(both) > 0.8 * max(len(clean), len(found))
    assert np.median(circular.distance(found["peak"][both], clean["peak"][both])) < 0.3
    assert (found["amplitude"][both] / clean["amplitude"][both]).median() == pytest.approx(1, 0.15)

    table = genedial.predict(counts, model(), samples=sheet).to_frame()
    narrow = circular.arc_length(table["lower"], table["upper"]) < 12
    assert narrow.sum() >= len(table) - 2
    assert circular.distance(table["phase"], made.samples["phase"])[narrow].max() < 3


@pytest.mark.parametrize(("subjects", "seed"), [(4, 0), (4, 10), (8, 5)])
def test_a_swap_within_an_early_or_late_subject_is_named(subjects, seed):
    made = genedial.simulate(subjects=subjects, genes=400, counts=True, rng=seed)
    counts, sheet = made.to_frame(), made.samples[["time", "subject"]].copy()
    assert not genedial.quality.screen(counts, samples=sheet).suspect.any()
    swapped_times(counts, sheet, np.random.default_rng(seed))
    named = genedial.quality.screen(counts, samples=sheet).suspect
    assert named.tolist() == (sheet["time"] != made.samples["time"]).tolist()
