"""``genedial demo``"""

from pathlib import Path

from genedial.cli.invocation import command_line
from genedial.cli.outputs import say
from genedial.cli.running import DEFAULT_RUNNING, Running


def demo(*, out: Path = Path("genedial-demo"), running: Running = DEFAULT_RUNNING) -> None:
    """
    Parameters
    ----------
    out
        The folder for the report, the simulated data and the model.
    """
    from genedial.clocks.model_file import model_bytes
    from genedial.io import write_files
    from genedial.report.demo import tour

    say("Simulating and analysing. The first run also compiles the time warping.")
    with running.context():
        result = tour(running.seed)
    html = result.page.to_html(command_line() | {"Seed": str(running.seed)}).encode()
    for name, cohort in result.cohorts.items():
        cohort.write(out / name)
    write_files(
        {out / "demo-report.html": html, out / "demo-model.json": model_bytes(result.model)}
    )
    print(*result.page.answer, sep="\n\n")
    print(f"\nThe report is {(out / 'demo-report.html').resolve()}")
    print(f"Next, try: genedial predict {out / 'patients'} --model {out / 'demo-model.json'}")
