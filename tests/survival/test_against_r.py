"""Agreement with R's ``survival`` on TCGA's breast tumours."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from genedial.survival import analyse

SCRIPT = """
library(survival)
d <- read.csv(commandArgs(TRUE), na.strings = "")
d$class <- cut(d$score, c(-Inf, 4, 5, Inf))
say <- function(name, values) cat(name, sprintf("%.15g", values), "\\n")
y <- Surv(d$os_days, d$os_event)
cox <- function(name, fit) {
  say(name, c(summary(fit)$conf.int[, -2], coef(summary(fit))[, 5]))
  say(paste0(name, "_ph"), cox.zph(fit)$table[, "p"])
  say(paste0(name, "_c"), concordance(fit)$concordance)
}
cox("univariate", coxph(y ~ score, d))
cox("multivariate", coxph(y ~ score + age, d))
cox("staged", coxph(y ~ score + age + stage, d))
cox("classes", coxph(y ~ class + age, d))
cox("subgroup", coxph(y ~ score + age, d, subset = stage == "II"))
say("log_rank", c(survdiff(y ~ class, d, subset = score <= 5)$chisq, survdiff(y ~ class, d)$chisq))
curves <- survfit(y ~ class, d, conf.type = "log-log")
with(summary(curves, times = c(1825, 3650)), say("at", c(n.risk, surv, lower, upper)))
say("median", summary(curves)$table[, "median"])
"""


@pytest.fixture(scope="module")
def tumours(study):
    data = study("human-breast-tcga").where(sample_type="Primary Tumor")
    table = data.samples.assign(score=data.panel(["PER2"])[0][:, 0]).drop_duplicates("subject")
    table["stage"] = table["stage"].str.extract("Stage (IV|I+)")
    return table[pd.to_numeric(table["os_days"]) > 0]


@pytest.fixture(scope="module")
def r(tumours, tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("needs R with the survival package")
    folder = tmp_path_factory.mktemp("r")
    tumours.to_csv(folder / "tumours.csv")
    (folder / "oracle.R").write_text(SCRIPT)
    said = subprocess.check_output(["Rscript", "oracle.R", "tumours.csv"], cwd=folder, text=True)
    return {name: np.array(rest, float) for name, *rest in map(str.split, said.splitlines())}


def run(tumours, **options):
    return analyse(tumours, duration="os_days", event="os_event", **options)


@pytest.mark.parametrize(
    ("name", "options", "group", "model"),
    [
        ("univariate", {}, "all", "univariate"),
        ("multivariate", {"covariates": "age"}, "all", "multivariate"),
        ("staged", {"covariates": ["age", "stage"]}, "all", "multivariate"),
        ("classes", {"covariates": "age", "cutoff": [4, 5]}, "all", "multivariate classes"),
        ("subgroup", {"covariates": ["age", "stage"], "by": "stage"}, "II", "multivariate"),
    ],
)
def test_cox_models_agree(tumours, r, name, options, group, model):
    table = run(tumours, **options).to_frame()
    rows = table[(table["group"] == group) & (table["model"] == model)]
    estimates = rows[["hazard_ratio", "lower", "upper", "p_value"]].to_numpy().T.ravel()
    assert_allclose(estimates, r[name], rtol=1e-5)
    checks = [*rows.drop_duplicates("term")["ph_p_value"], rows["ph_global_p_value"].iloc[0]]
    assert_allclose(checks, r[f"{name}_ph"], rtol=1e-5)
    assert_allclose(rows["concordance"].iloc[0], r[f"{name}_c"], rtol=1e-5)


def test_curves_and_log_rank_tests_agree(tumours, r):
    result = run(tumours, cutoff=[4, 5], at=[1825, 3650])
    tests = result.log_rank.set_index("comparison")["chi_square"]
    assert_allclose(tests[["poor vs good", "all classes"]], r["log_rank"])
    at = result.survival_at()[["at_risk", "survival", "lower", "upper"]]
    assert_allclose(at.to_numpy().T.ravel(), r["at"])
    assert_allclose(result.class_frame()["median_survival"], r["median"])
