"""The ``genedial`` command. Each subcommand is a module here that parses, calls and prints."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from genedial import __version__
from genedial.cli.flags import in_flags
from genedial.cli.invocation import ARGUMENTS
from genedial.errors import InputError

# Each command's summary and example. They stand here so that --help imports no command.
COMMANDS = {
    "demo": ("Answer all three questions on simulated data.", "--out demo"),
    "predict": (
        "Tell the time in each sample, with a built-in model or your own.",
        "counts.tsv --model mouse --report phases.html",
    ),
    "train": (
        "Fit a phase model to timed samples.",
        "counts.tsv --samples sheet.csv --out model.json",
    ),
    "evaluate": (
        "Measure methods on subjects or studies that they never saw.",
        "blood/ --method dial,timesignature --draws 2 --gap 12",
    ),
    "models": ("Show the cards of the built-in models, or of your own.", "mouse"),
    "check": (
        "Test whether each sample's clock is working.",
        "lung/ --model human-tissue --controls condition=normal",
    ),
    "survival": (
        "Set a score against survival. This is a research tool, not a diagnostic.",
        "scores.tsv --clinical patients.xlsx --duration days --event died",
    ),
    "rhythms": (
        "Find the genes that cycle, and those that differ between conditions.",
        "liver/ --compare condition --report changes.html",
    ),
    "order": (
        "Place untimed samples round the day.",
        "cohort/ --model human-tissue --rhythms genes.tsv",
    ),
    "plan": ("Choose how many samples to take, and when.", "pilot/ --samples-total 24,48"),
    "align": (
        "Line up two or more time courses.",
        "yeast/ --series alpha,cdc15 --time-unit minutes",
    ),
    "inspect": ("Show how a file is understood.", "counts.xlsx --samples sheet.csv"),
    "fetch": ("Download a GEO series.", "GSE39445"),
    "simulate": ("Write a simulated cohort.", "--out cohort --knockdown 0,0.8"),
}

app = App(
    name="genedial",
    help="Read biological time from gene expression.\n\nExample: `genedial demo`",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
app.register_install_completion_command()
for rank, (name, (summary, example)) in enumerate(COMMANDS.items()):
    text = f"{summary}\n\nExample: `genedial {name} {example}`"
    app.command(f"genedial.cli.{name}:{name}", name=name, help=text, sort_key=rank)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 0, or 2 for bad input."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    ARGUMENTS.set(arguments)
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except BrokenPipeError:  # a reader such as `head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, CycloptsError, OSError) as error:
        print(in_flags(f"genedial: error: {error}"), file=sys.stderr)
        return 2
    except MemoryError:
        print("genedial: error: Memory ran out. Take fewer samples or genes.", file=sys.stderr)
        return 2
    return 0
