"""On noise, how many p-values fall under 0.05. Run with -s to see the shares."""

import numpy as np
import pytest
from scipy.signal import lfilter

from genedial import InputError
from genedial.rhythm import rhythms

GENES = 8000
TWO_DAYS = np.arange(0, 48, 2.0)
SUBJECT, HOUR = np.repeat(np.arange(8), 8), np.tile(np.arange(0, 24, 3.0), 8)
VISITS = {"time": HOUR, "subject": SUBJECT.astype(str), "group": SUBJECT % 2}


def noise(rng, samples):
    return rng.normal(size=(samples, GENES))


def even(rng):
    return noise(rng, 24), {"time": TWO_DAYS, "group": np.arange(24) % 2}


def uneven(rng):
    return noise(rng, 20), {"time": rng.uniform(0, 48, 20), "group": np.arange(20) % 2}


def missing(rng):
    values, sheet = even(rng)
    return np.where(rng.random(values.shape) < 0.25, np.nan, values), sheet


def unequal_variances(rng):
    group = np.arange(36) >= 24
    values = noise(rng, 36) * rng.lognormal(0, 0.7, GENES) * (1 + group[:, None])
    return values, {"time": np.arange(36) % 6 * 4, "group": group}


def low_counts(rng):
    means = rng.lognormal(3, 1.5, GENES) * rng.lognormal(0, 0.3, (24, 1))
    return rng.poisson(means * rng.gamma(10, 0.1, means.shape)), {**even(rng)[1], "scale": "counts"}


def repeated_measures(rng):
    return noise(rng, 64) + 2 * noise(rng, 8)[SUBJECT], VISITS


def drifting_subjects(rng):
    return lfilter([1], [1, -0.6], noise(rng, 64).reshape(8, 8, -1), axis=1).reshape(64, -1), VISITS


def two_drifting_subjects(rng):
    """Hourly for a day, in each of two groups."""
    walks = lfilter([1], [1, -0.8], noise(rng, 96).reshape(4, 24, -1), axis=1).reshape(96, -1)
    row = np.arange(96)
    return walks, {"time": row % 24, "subject": (row // 24).astype(str), "group": row // 48}


def technical_replicates(rng):
    subject = np.repeat(np.arange(20), 3)
    sheet = {"time": subject * 2.3, "subject": subject.astype(str), "group": subject % 2}
    return noise(rng, 20)[subject] + 0.3 * noise(rng, 60), sheet


def share(data, **options):
    return (rhythms(data, **options).table["p_value"].dropna() < 0.05).mean()


def shares(name, data, groups):
    found = share(data), share(data, method="jtk"), share(data, compare=groups)
    print(name, "cosinor {:.1%}, JTK {:.1%}, compare {:.1%}".format(*found))  # noqa: T201
    return found


DESIGNS = [even, uneven, missing, unequal_variances, low_counts, repeated_measures]


@pytest.mark.parametrize("design", [*DESIGNS, technical_replicates, drifting_subjects])
def test_noise(timed, rng, design):
    values, sheet = design(rng)
    data = timed(values, **sheet)
    cosinor, jtk, compare = shares(design.__name__, data, "group")
    assert 0.04 <= cosinor <= 0.06
    assert 0.03 <= compare <= 0.06
    assert 0.005 <= jtk <= 0.06


@pytest.mark.parametrize("design", [even, uneven, missing])
def test_the_scan_pays_for_its_search(timed, rng, design):
    values, sheet = design(rng)
    assert 0.03 <= share(timed(values, **sheet), period="scan") <= 0.06


def test_two_drifting_subjects_are_allowed_for_or_declined(timed, rng):
    values, sheet = two_drifting_subjects(rng)
    data = timed(values, **sheet)
    assert 0.04 <= share(data.where(group=0)) <= 0.06 and share(data, compare="group") <= 0.06
    with pytest.raises(InputError, match="two subjects, JTK"):
        rhythms(data.where(group=0), method="jtk")


def test_chronotypes_are_not_a_difference_between_conditions(timed, rng, wave):
    values = wave(HOUR, 1.5 * noise(rng, 8)[SUBJECT]) + 0.2 * noise(rng, 64)
    assert 0.035 <= share(timed(values, **VISITS), compare="group") <= 0.06


def test_a_few_noisy_genes_are_not_made_to_look_precise(timed, rng):
    values, sheet = even(rng)
    values[:, :200] *= 6
    assert (rhythms(timed(values, **sheet)).table["p_value"][:200] < 0.05).mean() < 0.1


def test_real_counts_shuffled_within_their_series(study, rng):
    data = study("mouse-kidney-bmal1-ko")
    values, series = data.values[:, :GENES].copy(), data.series_codes()
    for code in np.unique(series):
        values[series == code] = rng.permuted(values[series == code], axis=0)
    data = data.keep(np.arange(GENES)).with_values(values)
    cosinor, jtk, compare = shares("shuffled kidney", data, "condition")
    assert 0.04 <= cosinor <= 0.06 and jtk <= 0.06 and 0.04 <= compare <= 0.06
