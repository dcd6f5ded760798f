"""The ``genedial`` command. Each subcommand is a module here that parses, calls and prints."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from genedial import __version__
from genedial.cli.invocation import ARGUMENTS
from genedial.errors import InputError

COMMANDS = {
    "demo": "Answer all three questions on simulated data.",
    "predict": "Tell the time in each sample, with a built-in model or your own.",
    "train": "Fit a phase model to timed samples.",
    "evaluate": "Measure methods on subjects or studies that they never saw.",
    "models": "Show the built-in models.",
    "check": "Test whether each sample's clock is working.",
    "survival": "Set a score against survival.",
    "rhythms": "Find the genes that cycle, and those that differ between conditions.",
    "align": "Line up two or more time courses.",
    "inspect": "Show how a file is understood.",
    "fetch": "Download a GEO series.",
    "simulate": "Write a simulated cohort.",
}

app = App(
    name="genedial",
    help="Read biological time from gene expression.\n\nExample: `genedial demo`",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
app.register_install_completion_command()
for rank, (name, summary) in enumerate(COMMANDS.items()):
    # Named by path, a command is imported only when it runs.
    app.command(f"genedial.cli.{name}:{name}", name=name, help=summary, sort_key=rank)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 0, or 2 for bad input."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    ARGUMENTS.set(arguments)
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except BrokenPipeError:  # a reader such as `head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, CycloptsError, OSError) as error:
        print(f"genedial: error: {error}", file=sys.stderr)
        return 2
    return 0
