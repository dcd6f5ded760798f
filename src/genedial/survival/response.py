"""Whether the score goes with response to treatment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genedial.errors import InputError
from genedial.survival import fields
from genedial.survival.classes import Classes
from genedial.survival.cohort import Patients


@dataclass(frozen=True, eq=False)
class Response:
    """The score set against a yes-or-no response.

    Attributes
    ----------
    rates
        A row per class: ``class n responders rate lower upper p_value``, with Wilson's 95%
        interval and Fisher's exact test against the other classes together.
    tests
        The mean score of responders and of the others, Welch's ``t_test_p_value``, the
        ``auroc`` of a higher score for response and its Mann–Whitney ``rank_test_p_value``.
    """

    name: str
    rates: pd.DataFrame
    tests: dict[str, float]

    def summary(self) -> dict:
        """The tests and the rates."""
        return {"column": self.name, **self.tests, "rates": self.rates.to_dict("records")}


def associate(cohort: Patients, name: str, chosen: list, classes: Classes) -> Response:
    """Compare scores between responders and the others, and response rates between classes."""
    from scipy import stats

    responded = fields.flags(cohort.column(name), fields.RESPONSE, chosen)
    cohort.note_missing(name, responded, "left out of the analysis of response")
    yes, no = cohort.score[responded == 1], cohort.score[responded == 0]
    if min(len(yes), len(no)) < 2:
        raise InputError(
            f"{name} has {len(yes)} responders and {len(no)} others; it needs two of each."
        )
    moments = [part for s in (yes, no) for part in (s.mean(), s.std(ddof=1), len(s))]
    welch = stats.ttest_ind_from_stats(*moments, equal_var=False)
    ranks = stats.mannwhitneyu(yes, no)
    tests = {
        "mean_score_of_responders": yes.mean(),
        "mean_score_of_others": no.mean(),
        "t_test_p_value": welch.pvalue,
        "auroc": ranks.statistic / (len(yes) * len(no)),
        "rank_test_p_value": ranks.pvalue,
    }
    rates = []
    for code, label in enumerate(classes.names):
        hits, misses = (int(np.sum((classes.codes == code) & (responded == r))) for r in (1, 0))
        if n := hits + misses:
            interval = stats.binomtest(hits, n).proportion_ci(method="wilson")
            fisher = stats.fisher_exact([[hits, misses], [len(yes) - hits, len(no) - misses]])
            rates.append((label, n, hits, hits / n, *interval, fisher.pvalue))
    headers = ["class", "n", "responders", "rate", "lower", "upper", "p_value"]
    return Response(name, pd.DataFrame(rates, columns=headers), tests)
