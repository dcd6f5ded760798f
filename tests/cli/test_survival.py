import json

import numpy as np
import pandas as pd
import pytest

from genedial.survival import analyse

OUTCOME = ["--duration", "os_days", "--event", "os_event"]


@pytest.fixture
def scores(study, tmp_path):
    data = study("human-breast-tcga")
    table = pd.DataFrame({"sample": data.samples.index, "score": data.panel(["PER2"])[0][:, 0]})
    table.assign(status="ok").to_csv(tmp_path / "scores.csv", index=False)
    return tmp_path / "scores.csv"


def test_scores_are_joined_to_a_clinical_table(cli, shared, scores, tmp_path):
    clinical = shared / "data/human-breast-tcga/samples.tsv"
    command = ["survival", scores, "--clinical", clinical, *OUTCOME]
    assert "TCGA-A7-A0CE" in cli(*command).error
    done = cli(
        *command,
        *["--where", "sample_type=Primary Tumor", "--repeats", "first", "--covariates", "age"],
        *["--at", "1825", "--summary", tmp_path / "s.json", "--curves", tmp_path / "c.tsv"],
    )
    expected = analyse(
        pd.read_csv(scores),
        clinical=pd.read_csv(clinical, sep="\t").query("sample_type == 'Primary Tumor'"),
        duration="os_days",
        event="os_event",
        covariates="age",
        repeats="first",
    )
    assert " ".join(done.table.columns[:9]) == (
        "group model term hazard_ratio lower upper p_value n events"
    )
    pd.testing.assert_frame_equal(done.table, expected.to_frame(), check_dtype=False)
    assert "negative os_days: TCGA-PL-A8LV-01A" in done.err
    summary = json.loads((tmp_path / "s.json").read_text())
    curves = pd.read_csv(tmp_path / "c.tsv", sep="\t").query("`class` == 'low' and time <= 1825")
    assert summary["survival_at"][0]["survival"] == pytest.approx(curves["survival"].iloc[-1])


def test_the_report_has_every_figure_and_keeps_text_as_text(cli, tmp_path):
    rng = np.random.default_rng(0)
    columns = {name: rng.uniform(size=90) for name in ("score", "os_days")}
    columns |= {name: rng.integers(2, size=90) for name in ("os_event", "pcr")}
    columns["arm"] = ["<b>$x^$"] * 87 + ["=1+1"] * 3
    pd.DataFrame(columns).to_csv(tmp_path / "cohort.csv", index=False)
    done = cli(
        *["survival", tmp_path / "cohort.csv", *OUTCOME, "--by", "arm", "--response", "pcr"],
        *["--cutoff", "0.3,search", "--report", tmp_path / "page.html"],
    )
    assert done.table["group"].unique().tolist() == ["all", "<b>$x^$", "=1+1"]
    page = (tmp_path / "page.html").read_text()
    assert page.count("<figure>") == 5
    assert "<b>" not in page
    assert all(text in page for text in ("Number at risk", "not a diagnostic", "too few events"))
