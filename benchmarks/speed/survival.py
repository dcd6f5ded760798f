"""Survival analysis of simulated cohorts, beside R's ``survival``."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Case, Peer, r_seconds
from genedial.survival import analyse

PATIENTS = {"small": 200, "usual": 1_000, "large": 10_000}
PERMUTATIONS = 1999
COVARIATES = ["age", "stage"]

# The same results from R: coxph also gives the concordance.
MODELS = """
  for (terms in c("score", "age", "stage", "score + age + stage"))
    cox.zph(coxph(reformulate(terms, "Surv(days, dead)"), d))
  survfit(Surv(days, dead) ~ score > median(score), d)
  survdiff(Surv(days, dead) ~ score > median(score), d)"""
SEARCH = f"""
  excess <- residuals(coxph(Surv(days, dead) ~ 1, d, ties = "breslow"))[order(d$score)]
  n <- nrow(d); cuts <- ceiling(n / 10):floor(n * 0.9); spread <- sqrt(cuts * (n - cuts))
  replicate({PERMUTATIONS}, max(abs(cumsum(sample(excess))[cuts]) / spread))
  cox.zph(coxph(Surv(days, dead) ~ score, d))"""


def cohort(patients):
    rng = np.random.default_rng(0)
    score, age = rng.uniform(size=patients), rng.integers(30, 90, patients)
    death = rng.exponential(9000 * np.exp(-score - age / 100))
    dropout = rng.uniform(0, 3650, patients)
    return pd.DataFrame(
        {
            "sample": [f"s{number}" for number in range(patients)],
            "score": score,
            "days": np.ceil(np.minimum(death, dropout)),
            "dead": (death < dropout).astype(int),
            "age": age,
            "stage": rng.choice(["I", "II", "III"], patients),
        }
    )


def in_r(path, job):
    script = f"""library(survival); d <- read.csv("{path}")
      job <- function() {{ start <- Sys.time(); {job}
        as.numeric(Sys.time() - start, units = "secs") }}
      cat(min(replicate(5, job())))"""
    return partial(r_seconds, script)


def cases(size, folder):
    table, path = cohort(PATIENTS[size]), folder / "cohort.csv"
    table.to_csv(path, index=False)
    run = partial(analyse, table, duration="days", event="dead")
    command = ["survival", path, "--duration", "days", "--event", "dead"]
    patients = f"{len(table):,} patients"
    yield Case(
        "Four Cox models with their checks, curves and log-rank",
        patients,
        partial(run, covariates=COVARIATES),
        [*command, "--covariates", ",".join(COVARIATES)],
        [Peer("R survival", in_r(path, MODELS))],
    )
    yield Case(
        f"Search for a cut-off, {PERMUTATIONS:,} permutations",
        patients,
        partial(run, cutoff="search", permutations=PERMUTATIONS),
        [*command, "--cutoff", "search"],
        [Peer("the same statistic in vectorised R", in_r(path, SEARCH))],
    )
