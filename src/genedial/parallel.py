"""Independent tasks, run on threads or on a cluster, with progress."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
Value = TypeVar("Value")
Rng = int | np.random.Generator | None
Tracker = Callable[[Iterable[Any], int, str], Iterable[Any]]

_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


@contextmanager
def tracked_by(tracker: Tracker) -> Iterator[None]:
    """Pass long work in this block through ``tracker(steps, total, label)``."""
    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)


def track(steps: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    """Iterate over ``steps``, and show progress if the caller asked for that."""
    tracker = _tracker.get()
    return tracker(steps, total, label) if tracker and not _inside_task.get() else steps


def seeds(rng: Rng, count: int) -> list[int]:
    """One seed per task, so that results do not depend on which worker takes which task."""
    return np.random.default_rng(rng).integers(2**63, size=count).tolist()


def run(
    task: Callable[[Item], Value], items: Sequence[Item], *, jobs: int = -1, label: str
) -> list[Value]:
    """``[task(item) for item in items]``, in parallel.

    Parameters
    ----------
    jobs
        How many threads; -1 is one per core. Inside ``joblib.parallel_config(backend="dask")``
        the tasks go to the cluster instead. A ``run`` inside a task is a plain loop.
    label
        What the progress bar calls the work.
    """
    if _inside_task.get():
        return [task(item) for item in items]

    from concurrent.futures import ThreadPoolExecutor

    from joblib.parallel import Parallel, ThreadingBackend, delayed, get_active_backend

    backend, one = get_active_backend(prefer="threads")[0], partial(_as_task, task)
    # One BLAS thread per task: sums then add in the same order for any number of jobs.
    with _native_pools(len(sys.modules)).limit(limits=1):
        if not isinstance(backend, ThreadingBackend):
            results = Parallel(jobs, return_as="generator")(map(delayed(one), items))
            return list(track(results, len(items), label))
        # joblib polls its own threads every 10 ms, which is much of a small job.
        with ThreadPoolExecutor(backend.effective_n_jobs(jobs)) as pool:
            return list(track(pool.map(one, items), len(items), label))


@lru_cache(1)
def _native_pools(modules: int) -> Any:
    """The BLAS libraries loaded. The search takes milliseconds, so only an import repeats it."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _as_task(task: Callable[[Item], Value], item: Item) -> Value:
    token = _inside_task.set(True)
    try:
        return task(item)
    finally:
        _inside_task.reset(token)
