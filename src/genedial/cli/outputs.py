"""The options that say where results go, and the one place that sends them there."""

import json
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from cyclopts import Parameter

from genedial.cli.flags import in_flags
from genedial.cli.invocation import command_line
from genedial.io import protect, table_bytes, write_files
from genedial.report import page_of, provenance
from genedial.result import Result

if TYPE_CHECKING:
    from genedial.clocks import Model
    from genedial.report.page import Page


def say(*sentences: str) -> None:
    """Notes for the user go to standard error, which leaves standard output to the table."""
    try:
        for sentence in dict.fromkeys(sentences):
            print(in_flags(sentence), file=sys.stderr)
    except BrokenPipeError:  # nobody reads them, which must not stop the work
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    out: Path | None = None
    """Where the main result goes; by default, standard output. A table is TSV unless the name
    ends in .csv, .xlsx or .parquet."""
    summary: Path | None = None
    """A JSON file for the scalar results."""
    report: Path | None = None
    """An HTML page with the answer, the figures and the caveats."""
    figures: Path | None = None
    """A folder for the report's figures, one file each."""
    figure_format: Literal["svg", "pdf", "png"] = "svg"
    """The format of the files in `--figures`."""

    def deliver(
        self,
        result: "Result | Model",
        *,
        inputs: Iterable[Path],
        seed: int | None = None,
        extra: Mapping[Path | None, pd.DataFrame | bytes] | None = None,
        content: bytes | None = None,
        folder: Mapping[Path, bytes] | None = None,
        **page_options: Any,
    ) -> None:
        """Print a result's notes and answer, then write everything that was asked for, or nothing.

        ``content`` takes the place of its table. ``extra`` holds further tables by the file, if
        any, that the user named, and ``folder`` the files of a clean folder, which has a guard of
        its own. Only a report or figures load matplotlib.
        """
        say(*(notes := [*result.notes, *result.describe()]))
        inputs = [*dict.fromkeys([*inputs, *getattr(getattr(result, "data", None), "files", ())])]
        main = result.table if content is None else content
        wanted = [*(extra or {}).items(), (self.out, main)]
        files = [(to, _as_bytes(table, to.name)) for to, table in wanted if to]
        if self.summary:
            scalars = json.dumps(_plain(result.summary()), indent=2)
            files.append((self.summary, f"{scalars}\n".encode()))
        if self.report or self.figures:
            facts = command_line() | provenance(inputs, seed)
            files += self._render(page_of(result, **page_options), notes, facts)
        protect(
            files, [*inputs, *(place for path in folder or () for place in (path, path.parent))]
        )
        write_files({**(folder or {}), **dict(files)})
        if not self.out:
            sys.stdout.buffer.write(_as_bytes(main, ""))
            sys.stdout.flush()

    def _render(
        self, page: "Page", notes: Sequence[str], facts: Mapping[str, str]
    ) -> list[tuple[Path, bytes]]:
        files = []
        if self.report:
            said = [
                note for note in dict.fromkeys([*page.caveats, *notes]) if note not in page.answer
            ]
            page = replace(
                page, answer=[*map(in_flags, page.answer)], caveats=[*map(in_flags, said)]
            )
            files.append((self.report, page.to_html(facts).encode()))
        if self.figures:
            kind = self.figure_format
            files += [(self.figures / f"{e.name}.{kind}", e.to_bytes(kind)) for e in page.exhibits]
        return files


DEFAULT_OUTPUT = Output()


def _as_bytes(content: pd.DataFrame | bytes, name: str) -> bytes:
    return content if isinstance(content, bytes) else table_bytes(content, name)


def _plain(value: Any) -> Any:
    """NumPy values as Python's, and null for those that JSON cannot hold."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
