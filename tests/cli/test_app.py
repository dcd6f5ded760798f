import shlex
import subprocess
import sys

import pytest

from genedial.cli import COMMANDS, app


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example_that_parses(cli, name):
    assert f"Example: genedial {name}" in cli(name, "--help").out
    command, *_ = app.parse_args([name, *shlex.split(COMMANDS[name][1])], exit_on_error=False)
    assert command.__name__ == name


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
    command = [sys.executable, "-X", "importtime", "-m", "genedial", *arguments.split()]
    log = subprocess.run(command, cwd=lab, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "cyclopts" in imported and not spared & imported


def test_the_demo_answers_all_three_questions(cli, tmp_path):
    out = cli("demo", "--out", tmp_path).out
    assert all(words in out for words in ("simulated", "median error", "disrupted", "times slower"))
    assert str(tmp_path / "demo-report.html") in out
    assert (tmp_path / "demo-report.html").read_text("utf-8").count("<svg") >= 6
    suggested = shlex.split(out.rpartition("genedial predict")[2])
    assert len(cli("predict", *suggested).table) == 120
