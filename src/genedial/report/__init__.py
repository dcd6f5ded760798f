"""Self-contained HTML pages. Each result names its ``page`` function here."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from genedial.io import write_files

if TYPE_CHECKING:
    from genedial.report.page import Page


def page_of(result: Any, **options: Any) -> "Page":
    """The page for the result of any analysis, or for a model, with all of its notes."""
    result = getattr(result, "model_", result)
    if not isinstance(getattr(result, "page", None), str):
        raise TypeError(f"There is no report for a {type(result).__name__}.")
    page = resolve_name(f"{__name__}.{result.page}")(result, **options)
    notes = dict.fromkeys([*getattr(result, "notes", ()), *page.caveats])
    return replace(page, caveats=[note for note in notes if note not in page.answer])


def provenance(inputs: Iterable[str | Path], seed: int | None = None) -> dict[str, str]:
    """The seed, and a hash of every input file."""
    facts = {} if seed is None else {"Seed": str(seed)}
    for path in map(Path, inputs):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                with file.open("rb") as stream:
                    digest = hashlib.file_digest(stream, "sha256").hexdigest()
                facts[str(file)] = f"SHA-256 {digest}"
    return facts


def write_report(
    result: Any,
    path: str | Path,
    *,
    inputs: Iterable[str | Path] | None = None,
    seed: int | None = None,
    **options: Any,
) -> None:
    """Write the HTML page for the result of any analysis, or for a model.

    Parameters
    ----------
    result
        What an analysis returned, a model or a fitted estimator.
    path
        The file to write. It is one page that needs no network.
    inputs
        The files whose hashes the page records; by default, those that the data came from.
    seed
        The seed that the page records.
    **options
        Passed to the page's own function in ``genedial.report``, such as the genes to draw.

    Examples
    --------
    >>> result = genedial.rhythms(genedial.simulate(subjects=2, genes=30).to_dataset())
    >>> genedial.write_report(result, "rhythms.html")
    """
    if inputs is None:
        inputs = getattr(getattr(result, "data", None), "files", ())
    html = page_of(result, **options).to_html(provenance(inputs, seed))
    write_files({Path(path): html.encode()})
