import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from genedial import InputError, as_dataset

LOG = np.random.default_rng(0).normal(6, 2.5, (8, 600)).clip(0.1)
COUNTS = np.round(2**LOG)
CT = 32 - LOG


def load(values, **options):
    return as_dataset(pd.DataFrame(values).add_prefix("g"), **options)


@pytest.mark.parametrize(
    ("values", "scale", "expected"),
    [
        (LOG, "log2", LOG),
        (LOG - 6, "log2", LOG - 6),
        (2**LOG - 1, "linear", LOG),
        (COUNTS, "counts", np.log2(COUNTS / COUNTS.sum(axis=1, keepdims=True) * 1e6 + 1)),
    ],
)
def test_a_scale_is_recognised_converted_once_and_stated(values, scale, expected):
    data = load(values)
    assert data.scale == scale
    assert scale in data.notes[-1]
    for again in data, as_dataset(data, scale=scale), as_dataset(data, species="mouse"):
        assert_allclose(again.values, expected)
        assert again.scale == scale
    assert_allclose(as_dataset(data.to_frame()).values, expected)


def test_estimated_counts_are_counts():
    assert load(np.where(LOG > 3, 100.5 * COUNTS, 0)).scale == "counts"


def with_cell(values, cell, value):
    values = values.copy()
    values[cell] = value
    return values


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (CT, "Ct or log2"),
        (with_cell(CT, (0, 0), 999), "wells that failed"),
        (LOG / LOG.max(), "between 0 and 1"),
        (2 ** ((LOG - 6) / 3), "fold changes"),
        (np.floor(LOG), "whole numbers"),
        (with_cell(LOG, (0, 0), 850), "a few are too large"),
        (with_cell(2**LOG, 0, LOG[0]), "some samples look linear"),
        (2**LOG - 20, "negative"),
    ],
)
def test_an_ambiguous_scale_is_asked_for(values, reason):
    with pytest.raises(InputError, match=f"{reason}.*scale="):
        load(values)
    assert_array_equal(load(values, scale="none").values, values)


@pytest.mark.parametrize(
    ("values", "scale"),
    [(COUNTS, "log2"), (COUNTS, "ct"), (LOG, "counts"), (LOG, "linear"), (LOG - 6, "linear")],
)
def test_a_stated_scale_that_the_values_contradict_is_refused(values, scale):
    with pytest.raises(InputError, match=f"cannot be {scale}"):
        load(values, scale=scale)


def test_a_dataset_is_never_logged_twice():
    with pytest.raises(InputError, match="in log2 already"):
        as_dataset(load(COUNTS), scale="linear")
    late = as_dataset(load(COUNTS, scale="none"), scale="counts")
    assert_array_equal(late.values, load(COUNTS).values)


def test_lower_ct_is_more_rna_and_zero_is_no_signal():
    values = load([[20, 30, 0, np.nan]], scale="ct").values
    assert_array_equal(values, [[20, 10, np.nan, np.nan]])
    assert_array_equal(load([[-1, 0, 3]], scale="ct").values, [[41, 40, 37]])


@pytest.mark.parametrize("unit", [1, 1e-4])
def test_small_relative_amounts_keep_their_ratios(unit):
    values = load(np.array([[0.25, 1, 4, 0]]) * unit, scale="linear").values
    assert_allclose(values - np.log2(unit), [[-2, 0, 2, -3]], atol=1e-12)


def test_housekeepers_cancel_loading():
    counts = np.array([[99, 399, 1599, 49], [199, 799, 3199, 99]])
    assert_allclose(
        load(counts, housekeepers=["g0", "g2"]).values, [[-2, 0, 2, -3]] * 2, atol=1e-12
    )
    data = load([[20, 22, 25], [np.nan, 23, 26]], scale="ct", housekeepers=["g0", "g1"])
    assert_array_equal(data.values, [[1, -1, -4], [np.nan] * 3])
    assert "lack of a housekeeper: 1" in data.notes[0]
    with pytest.raises(InputError, match="not in the data: Actb"):
        load(counts, housekeepers=["g0", "Actb"])


def test_an_empty_library_is_missing():
    assert np.isnan(load(with_cell(COUNTS, 0, 0)).values[0]).all()


@given(st.sampled_from(["counts", "linear", "ct"]), st.integers(0, 999))
def test_a_sample_never_depends_on_the_others(scale, seed):
    rng = np.random.default_rng(seed)
    values = rng.uniform(0, 40, (5, 6))
    if scale != "ct":
        values *= 10.0 ** rng.integers(-3, 3, (5, 1))
    values = np.round(values) if scale == "counts" else values
    assert_allclose(load(values[:1], scale=scale).values, load(values, scale=scale).values[:1])


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("human-blood-3studies", "log2"),
        ("human-blood-moller", "log2"),
        ("human-breast-tcga", "linear"),
        ("human-lung-hou", "log2"),
        ("human-muscle-lundell", "linear"),
        ("mouse-atlas-deota", "log2"),
        ("mouse-liver-hfd", "counts"),
        ("mouse-liver-ko-weger", "counts"),
        ("yeast-spellman", "log2"),
    ],
)
def test_public_studies_load_on_their_documented_scale(study, name, scale):
    assert study(name).scale == scale


def test_the_last_cycle_is_no_signal():
    assert_array_equal(load([[20.5, 40, 39.5]], scale="ct").values, [[19.5, np.nan, 0.5]])
