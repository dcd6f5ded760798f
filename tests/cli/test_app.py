import shlex
import subprocess
import sys
from collections.abc import Sequence

import pytest
from cyclopts import App

from genedial.cli import COMMANDS, app
from genedial.cli.command import command


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example_that_parses(cli, name):
    assert f"Example: genedial {name}" in cli(name, "--help").out
    function, *_ = app.parse_args([name, *shlex.split(COMMANDS[name][1])], exit_on_error=False)
    assert function.__name__ == name


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_has_help(name):
    options = app[name].assemble_argument_collection(parse_docstring=True)
    assert [option.name for option in options if option.show and not option.parameter.help] == []


def test_a_command_takes_defaults_lists_and_help_from_its_job(capsys):
    def job(data, *, sizes: Sequence[int] = (3,), fdr: float = 0.1, rng=0, jobs=-1):
        """
        Parameters
        ----------
        fdr
            The rate.
        """

    seen, small = [], App(result_action="return_value")
    small.default(command(job)(lambda **options: seen.append(options)))
    small([]), small(["--sizes", "2:6:2", "--fdr", "0.2", "--seed", "7"]), small(["--help"])
    assert seen == [
        {"fdr": 0.1, "rng": 0, "jobs": -1},
        {"fdr": 0.2, "rng": 7, "jobs": -1, "sizes": [2, 4, 6]},
    ]
    assert "The rate." in capsys.readouterr().out


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_knows_commands_and_options(shell):
    script = app.generate_completion(shell=shell)
    assert all(word in script for word in (*COMMANDS, "clock-prior", "time-column"))


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        ("--help", {"numpy", "pandas"}),
        ("predict healthy --model mouse", {"numba", "sklearn", "scipy", "matplotlib", "joblib"}),
    ],
)
def test_start_up_imports_only_what_it_needs(lab, arguments, spared):
    line = [sys.executable, "-X", "importtime", "-m", "genedial", *arguments.split()]
    log = subprocess.run(line, cwd=lab, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "cyclopts" in imported and not spared & imported


def test_the_demo_answers_all_three_questions(cli, tmp_path):
    out = cli("demo", "--out", tmp_path).out
    assert all(words in out for words in ("simulated", "median error", "disrupted", "times slower"))
    assert str(tmp_path / "demo-report.html") in out
    assert (tmp_path / "demo-report.html").read_text("utf-8").count("<svg") >= 6
    suggested = shlex.split(out.rpartition("genedial predict")[2])
    assert len(cli("predict", *suggested).table) == 120
