"""``genedial evaluate``"""

from pathlib import Path

import genedial.evaluate
from genedial.cli.inputs import DEFAULT_INPUT, Input, commas
from genedial.cli.outputs import DEFAULT_OUTPUT, Output
from genedial.cli.running import DEFAULT_RUNNING, Running
from genedial.cli.train import Settings, settings_of
from genedial.errors import InputError


def evaluate(
    data: list[Path],
    /,
    *,
    method: str = "dial",
    hold_out: str | None = None,
    folds: int | None = None,
    test: list[Path] | None = None,
    draws: int | None = None,
    gap: float | None = None,
    target: str | None = None,
    settings: Settings = None,
    cohort: bool = False,
    clock_prior: bool = False,
    spacings: str | None = None,
    panel_sizes: str | None = None,
    keep_suspects: bool = False,
    input: Input = DEFAULT_INPUT,
    output: Output = DEFAULT_OUTPUT,
    running: Running = DEFAULT_RUNNING,
) -> None:
    """
    Parameters
    ----------
    data
        One or more studies: expression files or folders.
    method
        One or more methods, as A,B.
    hold_out
        Hold out each value of this column in turn, such as subject or study.
    folds
        How many folds; by default, five of subjects.
    test
        Train on all of DATA and test on this study instead. Repeatable.
    draws
        Draws per prediction, or 0 for whole series; by default, what each method needs.
    gap
        Hours between those draws; 12 for two.
    target
        The sheet's column of phases to learn and be judged against; by default, the time.
    settings
        A setting of the methods, as NAME=VALUE. Repeatable.
    cohort
        Estimate the platform's offsets from all the test samples together (dial only).
    clock_prior
        Let the hour of the draw inform the phase (dial only, with a target).
    spacings
        Also measure two draws at each of these gaps, as 3,6,9,12.
    panel_sizes
        Also measure dial with each of these many genes, as 4,6,8,12.
    keep_suspects
        Train even on samples that look failed, outlying or mislabelled.
    """
    with running.context():
        result = genedial.evaluate.evaluate(
            input.load_all(data),
            methods=commas(method),
            hold_out=hold_out,
            folds=folds,
            test=input.load_all(test) if test else None,
            draws=draws,
            gap=gap,
            target=target,
            settings=settings_of(settings),
            cohort=cohort,
            clock_prior=clock_prior,
            spacings=_numbers(spacings, "--spacings"),
            panel_sizes=_numbers(panel_sizes, "--panel-sizes"),
            keep_suspects=keep_suspects,
            rng=running.seed,
            jobs=running.jobs,
        )
    output.deliver(result, inputs=input.files(*data, *(test or ())), seed=running.seed)


def _numbers(text: str | None, option: str) -> list:
    try:
        return [float(item) for item in commas(text)]
    except ValueError:
        raise InputError(f"{option} takes numbers joined by commas, not {text!r}.") from None
