"""The options that say how long work is run, and its progress bars."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter, validators

from genedial.errors import InputError
from genedial.parallel import tracked_by

Seed = Annotated[int, Parameter(validator=validators.Number(gte=0))]


def progress_bars() -> AbstractContextManager[None]:
    """Show progress bars on standard error for the long work in a ``with`` block.

    Returns
    -------
    context manager
        Outside it, the library prints nothing.

    Examples
    --------
    >>> with genedial.progress_bars():
    ...     model = genedial.train(genedial.simulate(subjects=4, genes=30).to_dataset())
    """

    def bar(steps: Iterable[Any], total: int, label: str) -> Iterable[Any]:
        from rich.console import Console
        from rich.progress import track

        return track(steps, label, total, console=Console(stderr=True), transient=True)

    return tracked_by(bar)


@Parameter(name="*", group="Running")
@dataclass(frozen=True, kw_only=True)
class Running:
    seed: Seed = 0
    """The seed of folds, resamples and permutations."""
    jobs: int = -1
    """How many threads; -1 is one per core. Results do not depend on it."""
    scheduler: str | None = None
    """The address of a Dask scheduler to send the work to."""

    @contextmanager
    def context(self) -> Iterator[None]:
        """Run the block with progress bars on a terminal, and on the cluster if there is one."""
        if self.jobs == 0:
            raise InputError("--jobs cannot be 0; give a number of threads, or -1 for all cores.")
        with ExitStack() as stack:
            if sys.stderr.isatty():
                stack.enter_context(progress_bars())
            if self.scheduler:
                stack.enter_context(_cluster(self.scheduler))
            yield


DEFAULT_RUNNING = Running()


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install genedial's `dask` extra.") from None
    try:
        client = Client(address, timeout=10)
    except ValueError:
        raise InputError(
            f"--scheduler takes an address like tcp://host:8786, not {address!r}."
        ) from None
    with client, joblib.parallel_config(backend="dask"):
        yield
