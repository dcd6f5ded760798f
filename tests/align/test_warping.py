"""The path and score, against brute force and plain formulas."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from genedial.align import warp
from genedial.errors import InputError

METHODS = ("simple", "interpolative")
ENDS = ("closed", "open", "local", "cyclic")


@st.composite
def small(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, m = draw(st.integers(2, 4)), draw(st.integers(2, 4))
    a, b = rng.normal(size=(n, 3)), rng.normal(size=(m, 3))
    return a, b, rng.uniform(0.2, 3, n).cumsum(), rng.uniform(0.2, 3, m).cumsum()


def paths(start, end, steps=((1, 0), (0, 1), (1, 1))):
    if start == end:
        yield [start]
    elif start[0] <= end[0] and start[1] <= end[1]:
        for di, dj in steps:
            for rest in paths((start[0] + di, start[1] + dj), end, steps):
                yield [start, *rest]


def cost(path, d, t, u):
    return sum(
        (t[k] - t[i] + u[n] - u[j]) * (d[i, j] + d[k, n]) / 4
        for (i, j), (k, n) in itertools.pairwise(path)
    )


def cheapest(d, t, u):
    return min(cost(path, d, t, u) for path in paths((0, 0), (len(t) - 1, len(u) - 1)))


@given(small())
def test_simple_with_weights_is_the_cheapest_of_all_paths(case):
    a, b, t, u = case
    found = warp(a, b, t, u, weights=[0.5, 2, 0])
    assert found.score == pytest.approx(cheapest(cdist(a, b, w=[0.5, 2, 0]), t, u))
    assert np.trapezoid(found.distance, found.time) == pytest.approx(found.score)


@given(small(), st.sampled_from(["open", "local"]))
def test_free_ends_pay_for_the_time_left_out(case, ends):
    a, b, t, u = case
    d, cells = cdist(a, b), list(np.ndindex(len(t), len(u)))
    starts = [c for c in cells if ends == "local" or 0 in c]
    stops = [c for c in cells if ends == "local" or c[0] == len(t) - 1 or c[1] == len(u) - 1]
    best = min(
        cost(path, d, t, u) + t[i] - t[0] + u[j] - u[0] + t[-1] - t[k] + u[-1] - u[n]
        for (i, j), (k, n) in itertools.product(starts, stops)
        for path in paths((i, j), (k, n))
    )
    assert warp(a, b, t, u, ends=ends, gap_cost=2).score == pytest.approx(best)


@given(small())
def test_cyclic_is_the_cheapest_of_all_loops(case):
    a, b, t, u = case
    loop_a, loop_t = np.vstack([a, a[:1]]), np.append(t, t[0] + 13)
    twice, times = np.vstack([b, b]), np.concatenate([u, u + 13])
    turns = [slice(start, start + len(u) + 1) for start in range(len(u))]
    best = min(cheapest(cdist(loop_a, twice[turn]), loop_t, times[turn]) for turn in turns)
    assert warp(a, b, t, u, ends="cyclic", period=13).score == pytest.approx(best)


@given(small())
def test_a_limit_bars_distant_times(case):
    a, b, t, u = case
    best = cheapest(np.where(abs(u - t[:, None]) > 2, np.inf, cdist(a, b)), t, u)
    if np.isinf(best):
        with pytest.raises(InputError, match="No path"):
            warp(a, b, t, u, max_shift=2)
    else:
        assert warp(a, b, t, u, max_shift=2).score == pytest.approx(best)


@given(small())
def test_interpolative_is_the_cheapest_way_across_the_cells(case):
    a, b, t, u = case

    def node(point, time, line, times, k):
        along = line[k + 1] - line[k]
        share = np.clip((point - line[k]) @ along / (along @ along), 0, 1)
        when = times[k] + share * (times[k + 1] - times[k])
        return (time + when) / 2, np.linalg.norm(line[k] + share * along - point)

    def sample(i, j):
        return (t[i] + u[j]) / 2, np.linalg.norm(a[i] - b[j])

    def onward(i, j):
        """The nodes of every way on from cell (i, j)."""
        if i == len(t) - 1:
            yield [sample(i, k) for k in range(j + 1, len(u))]
        elif j == len(u) - 1:
            yield [sample(k, j) for k in range(i + 1, len(t))]
        else:
            yield from ([node(a[i + 1], t[i + 1], b, u, j), *rest] for rest in onward(i + 1, j))
            yield from ([node(b[j + 1], u[j + 1], a, t, i), *rest] for rest in onward(i, j + 1))

    best = min(
        sum(abs(q[0] - p[0]) * (p[1] + q[1]) / 2 for p, q in itertools.pairwise([first, *rest]))
        for first in (node(a[0], t[0], b, u, 0), node(b[0], u[0], a, t, 0))
        for rest in onward(0, 0)
    )
    assert warp(a, b, t, u, method="interpolative", order_errors=True).score == pytest.approx(best)


@given(small(), st.sampled_from(METHODS), st.sampled_from(ENDS))
def test_time_never_runs_backwards(case, method, ends):
    found = warp(*case, method=method, ends=ends)
    assert (np.diff(found.time_a) >= 0).all() and (np.diff(found.time_b) >= 0).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ends", ENDS)
@pytest.mark.parametrize(("size", "missing"), [(8, False), (8, True), (70, False)])
def test_a_series_scores_exactly_zero_against_itself(method, ends, size, missing):
    a = np.random.default_rng(0).normal(1e6, 1, (size, 1000))
    a[size // 2, :10] = np.nan if missing else 1e6
    assert warp(a, a, method=method, ends=ends, period=size).score == 0


def test_single_precision_leaves_the_score_exact(process):
    genes, t = process(0, genes=1000), np.linspace(0, 48, 80)
    a, b = genes(t, 0.01) + 500, genes(t**2 / 48, 0.01) + 500
    full = warp(a, b, t, t, gaps=True, gap_cost=1e9)  # gaps that never open, in double precision
    assert warp(a, b, t, t).score == pytest.approx(full.score, rel=1e-9)


def test_missing_values_rescale_the_distance():
    a, b = np.zeros((2, 4)), np.full((2, 4), 3.0)
    b[0, 1:], a[1, 0] = np.nan, np.nan
    assert warp(a, b).distance == pytest.approx([6, 6])


@pytest.mark.parametrize("method", METHODS)
def test_gaps_leave_out_a_foreign_stretch(process, method):
    genes, t = process(0, periods=(10, 30)), np.arange(0, 48, 2.0)
    b = genes(t)
    b[10:14] = process(1)(t[:4])
    found = warp(genes(t), b, t, t, gaps=True, method=method)
    assert not ((found.time_b > 19) & (found.time_b < 27)).any()
    assert np.abs(found.time_b - found.time_a).max() <= 2 and len(found) >= 20


@pytest.mark.parametrize("method", METHODS)
def test_local_finds_the_one_shared_stretch(process, method):
    genes, t = process(0, periods=(10, 30)), np.arange(30.0)
    a, b = process(1)(t), process(2)(t)
    a[3:15], b[15:27] = genes(t[:12]), genes(t[:12])
    found = warp(a, b, ends="local", method=method)
    assert found.time_a[[0, -1]] == pytest.approx([3, 14], abs=1)
    assert found.time_b - found.time_a == pytest.approx(12, abs=1)


@pytest.mark.parametrize("shift", [1, 8, -3])
@pytest.mark.parametrize(("genes", "noise"), [(50, 0), (200, 0.1), (2000, 0.3)])
def test_cyclic_shifts_are_recovered_between_samples(process, shift, genes, noise):
    clock, t = process(0, genes, (24, 24)), np.arange(0, 24, 4.0)
    a, b = clock(t, noise), clock(t - shift, noise)
    found = warp(a, b, t, t, method="interpolative", ends="cyclic")
    assert found.time_b - found.time_a == pytest.approx(shift, abs=0.3)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([[1.0]], [1, 2]), {}, "two times"),
        ((np.ones((3, 2)), np.ones((3, 4))), {}, "share their genes"),
        (([1, 2], [1, 2], [1, 1]), {}, "increasing"),
        (([1, np.inf], [1, 2]), {}, "infinite"),
        (([1, 2], [np.nan, np.nan]), {}, "No gene"),
        (([1, 2], [1, 2]), {"weights": [-1]}, "weight"),
        (([1, 2], [1, 2]), {"ends": "loose"}, "ends is one of"),
        ((np.ones(10**5), np.ones(10**5)), {}, "too large"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(InputError, match=message):
        warp(*arguments, **options)
