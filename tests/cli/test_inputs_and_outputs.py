"""The options that every command shares."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import genedial


def test_the_table_is_written_though_nobody_reads_the_notes(lab, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)  # as in `2>&1 | true`
    run = "import sys; from genedial.cli import main; sys.exit(main(sys.argv[1:]))"
    given = ["predict", lab / "healthy", "--model", lab / "model.json", "--out", tmp_path / "o.tsv"]
    status = subprocess.call([sys.executable, "-c", run, *given], stdout=writing, stderr=writing)
    os.close(writing)
    assert status == 0
    phases = pd.read_csv(tmp_path / "o.tsv", sep="\t")["phase"]
    assert phases.notna().sum() == len(genedial.read(lab / "healthy"))


@pytest.mark.parametrize("step", ["genedial.io.assembly.loading.guess", "numpy.loadtxt"])
def test_running_out_of_memory_gives_one_message(step, cli, monkeypatch, tmp_path):
    def exhausted(*args, **kwargs):
        raise MemoryError

    (given := tmp_path / "in.tsv").write_text("gene\tZT0\tZT12\nDbp\t1.5\t7.5\n")
    monkeypatch.setattr(step, exhausted)
    ran = cli("rhythms", given, "--out", tmp_path / "o.tsv")
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert "Memory ran out" in ran.err and list(tmp_path.iterdir()) == [given]


def test_samples_are_left_out_by_name_and_by_value(lab, cli, tmp_path):
    sheet, out = genedial.read(lab / "healthy").samples, tmp_path / "o.tsv"
    given = ["predict", lab / "healthy", "--model", lab / "model.json", "--out", out]
    first, last, who = sheet.index[0], sheet.index[-1], sheet["subject"].iloc[10]
    choice = ["--exclude", f"{first},{last}", "--where", f"subject!={who}", "--where", "time!=4,8"]
    assert f"Left out as asked: {first}, {last}." in cli(*given, *choice).err
    kept = sheet.drop([first, last]).query("subject != @who and time not in (4, 8)")
    assert pd.read_csv(out, sep="\t")["sample"].tolist() == kept.index.tolist()
    for slip in (["--exclude", "nobody"], ["--where", "subject!=nobody"]):
        refused = cli(*given, *slip)
        assert refused.status == 2 and "is nobody" in refused.err
