import json

import numpy as np
import pytest

from genedial.rhythm import rhythms
from genedial.simulate import cohort

COLUMNS = ["gene", "p_value", "q_value", "peak", "amplitude", "mesor", "status"]
ODD = "<b>$x^$</b>"


@pytest.fixture(scope="module")
def made():
    made = cohort(subjects=4, times=range(0, 48, 4), knockdown=[0, 0.9], genes=60)
    made.samples["condition"] = made.samples["condition"].replace("Bmal1_kd90", ODD)
    return made


@pytest.fixture(scope="module")
def folder(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    made.write(folder)
    return folder


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([], {}),
        (["--method", "jtk"], {"method": "jtk"}),
        (["--method", "population", "--period", "23.5"], {"method": "population", "period": 23.5}),
        (["--harmonics", 2, "--no-moderate"], {"harmonics": 2, "moderate": False}),
        (["--compare", "condition"], {"compare": "condition"}),
        (["--period", "20-28"], {"period": (20, 28)}),
    ],
)
def test_gives_the_table_that_python_does(cli, made, folder, arguments, options):
    run, expected = cli("rhythms", folder, *arguments), rhythms(made.to_dataset(), **options)
    assert run.table.columns[:7].tolist() == COLUMNS
    np.testing.assert_allclose(run.table[COLUMNS[1:6]], expected.table[COLUMNS[1:6]], rtol=1e-5)
    assert expected.answer[0] in run.err


@pytest.mark.parametrize(
    ("arguments", "figures", "key"),
    [
        (["--show", "Per2"], {"curves", "heatmap", "peaks"}, "rhythmic"),
        (
            ["--compare", "condition", "--show", "Dbp"],
            {"curves", "changes-1", "heatmap", "peaks"},
            "changes",
        ),
        (["--period", "scan"], {"curves", "spectrum"}, "series"),
    ],
)
def test_reports(cli, folder, tmp_path, arguments, figures, key):
    report, summary = tmp_path / "page.html", tmp_path / "summary.json"
    outputs = ["--report", report, "--summary", summary, "--figures", tmp_path / "figures"]
    assert cli("rhythms", folder, *arguments, *outputs).status == 0
    assert {file.stem for file in (tmp_path / "figures").iterdir()} == figures
    assert json.loads(summary.read_text())[key]
    assert ODD not in report.read_text()


def test_a_report_of_no_rhythm_says_so(cli, folder, tmp_path):
    report = tmp_path / "page.html"
    assert cli("rhythms", folder, "--period", 17, "--fdr", 1e-30, "--report", report).status == 0
    assert "0 of 60 genes cycle" in report.read_text()


@pytest.mark.parametrize("period", ["daily", "23,5", "0", "28:20", "nan"])
def test_a_bad_period_is_refused(cli, folder, period):
    assert "period" in cli("rhythms", folder, "--period", period).error
