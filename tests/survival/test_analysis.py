import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from genedial import InputError
from genedial.survival import analyse, models


def simulated(patients=120, effect=2.0, seed=0):
    """Scores from 0 to 1, with a log hazard ratio of ``effect`` per unit."""
    rng = np.random.default_rng(seed)
    score = rng.uniform(size=patients)
    death, dropout = rng.exponential(np.exp(-effect * score)), rng.exponential(1, patients)
    table = {"score": score, "years": np.minimum(death, dropout), "dead": 1 * (death < dropout)}
    return pd.DataFrame({"sample": [f"s{i}" for i in range(patients)], **table})


def run(table, **options):
    return analyse(table, **{"duration": "years", "event": "dead"} | options)


TABLE = simulated()
CLEAN = run(TABLE).to_frame()


def test_the_ratio_is_per_unit_with_the_one_per_sd_beside_it():
    row, scaled = CLEAN.iloc[0], run(TABLE.assign(score=TABLE["score"] * 10)).table.iloc[0]
    assert row["lower"] < np.exp(2) < row["upper"]
    assert_allclose(scaled["hazard_ratio"] ** 10, row["hazard_ratio"])
    assert_allclose(scaled["hazard_ratio_per_sd"], row["hazard_ratio"] ** TABLE["score"].std())


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        (False, True),
        ("FALSE", "true"),
        ("Alive", " Dead"),
        ("0:LIVING", "1:DECEASED"),
        ("0,0", "1.0"),
    ],
)
def test_events_are_read_in_any_spelling(no, yes):
    spelled = TABLE.assign(dead=[yes if dead else no for dead in TABLE["dead"]])
    pd.testing.assert_frame_equal(run(spelled).to_frame(), CLEAN)


def test_doubtful_event_codes_are_asked_about():
    table = TABLE.assign(status=TABLE["dead"] + 1, censored=1 - TABLE["dead"])
    for column, value in ("status", 2), ("censored", 0):
        with pytest.raises(InputError, match="event_value="):
            run(table, event=column)
        pd.testing.assert_frame_equal(run(table, event=column, event_value=value).table, CLEAN)


def test_a_clinical_table_is_joined_by_name_and_wins_a_shared_header():
    scores = TABLE[["sample", "score"]].assign(status="ok")
    clinical = TABLE.drop(columns="score").set_axis(["Sample ", "YEARS", "status"], axis=1)[::-1]
    clinical["YEARS"] = [f"{years:.17f}".replace(".", ",") for years in clinical["YEARS"]]
    for form in clinical, clinical.set_index("Sample "), clinical.rename(columns={"Sample ": "id"}):
        pd.testing.assert_frame_equal(run(scores, clinical=form, event="status").table, CLEAN)


def test_rows_that_cannot_be_used_are_named():
    table = TABLE.astype(object)
    table.loc[0, "score"], table.loc[3, "dead"] = None, "unknown"
    table.loc[[1, 2, 5], "years"] = ["[Not Available]", -1, 0]
    result = run(table[["sample", "score"]], clinical=table.drop(index=4, columns="score"))
    assert result.left_out == {
        "no row in the clinical table": ["s4"],
        "a blank score": ["s0"],
        "a missing years": ["s1"],
        "a negative years": ["s2"],
        "a missing dead": ["s3"],
    }
    assert all(f"s{row}." in " ".join(result.notes) for row in range(6))
    pd.testing.assert_frame_equal(result.table, run(table[5:]).table)


def test_a_patient_counts_once():
    table = TABLE.assign(subject=[f"p{i}" for i in range(len(TABLE))])
    table = pd.concat([table, table[:1].assign(sample="again", score=9)])
    with pytest.raises(InputError, match=r"Repeated patients \(1\): p0"):
        run(table)
    first = run(table, repeats="first")
    pd.testing.assert_frame_equal(first.table, CLEAN)
    assert list(first.left_out.values()) == [["again"]]
    assert run(table, repeats="mean").patients["score"][0] == (TABLE["score"][0] + 9) / 2


def test_fits_that_cannot_be_made_are_blank_and_named():
    table = TABLE.assign(arm=np.where(TABLE.index < 4, "few", "many"), flat=1)
    table["marker"] = np.where((table["dead"] == 0) & (table.index > 90), "b", "a")
    result = run(table, covariates=["marker", "flat"], by="arm")
    rows = result.table.query("model == 'multivariate'").set_index(["group", "term"])
    assert rows.loc["all", "status"].tolist() == [
        "ok",
        "complete separation",
        "constant or collinear",
    ]
    assert set(rows.loc["few", "status"]) == {"too few events"}
    assert (rows["hazard_ratio"].isna() == (rows["status"] != "ok")).all()
    notes = " ".join(result.notes)
    assert "Too few events to fit score (univariate, few)" in notes
    assert "exists for marker (univariate, all)" in notes


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"dead": 0}, {}, "None of the 120"),
        ({"years": "soon"}, {}, "years of s0, 'soon', is not a number"),
        ({"years": "1,250"}, {}, "decimals or thousands"),
        ({"years": ["1.250", "980"] * 60}, {}, "decimals or thousands"),
        ({"score": np.inf}, {}, "not finite"),
        ({"age": [">89", *map(str, range(119))]}, {"covariates": "age"}, "'>89'"),
        ({}, {"covariates": "sample"}, "120 different values"),
        ({}, {"covariates": "years"}, "cannot be a covariate"),
        ({}, {"score": "theta"}, "no column 'theta'"),
        ({}, {"cutoff": 3}, "leaves a class empty"),
        ({}, {"cutoff": [0.5, 0.2]}, "rising order"),
        ({}, {"at": -1}, "not negative"),
        ({}, {"clinical": TABLE.assign(sample="x")}, "share no sample"),
        ({}, {"clinical": TABLE.drop(columns="sample")}, "need a column 'sample'"),
        ({}, {"clinical": pd.concat([TABLE, TABLE[:1]])}, "lists s0 more than once"),
    ],
)
def test_bad_input_gets_a_clear_message(change, options, message):
    with pytest.raises(InputError, match=message):
        run(TABLE.assign(**change), **options)


def test_a_search_finds_a_true_threshold_for_any_number_of_jobs():
    table = simulated(400, effect=0)
    table.loc[table["score"] > 0.7, "years"] /= 5
    one, two = (run(table, cutoff="search", permutations=599, jobs=jobs) for jobs in (1, 2))
    assert one.classes.cutoffs[0] == pytest.approx(0.7, abs=0.05)
    assert one.summary()["corrected_p_value"] == one.table["p_value"].iloc[1] == 1 / 600
    pd.testing.assert_frame_equal(one.table, two.table)


@pytest.mark.parametrize("cutoff", [["search"], [0.3, "search"]])
def test_a_searched_cutoff_keeps_its_false_positive_rate(cutoff):
    tests = pd.DataFrame(
        run(simulated(100, 0, seed), cutoff=cutoff, permutations=99, jobs=1).log_rank.iloc[0]
        for seed in range(120)
    )
    assert np.mean(tests["p_value"] <= 0.1) < 0.16 < np.mean(tests["uncorrected_p_value"] <= 0.1)
    assert tests["p_value"].mean() == pytest.approx(0.5, abs=0.08)


def test_the_cohort_size_for_80_percent_power_delivers_it():
    needed = run(simulated(30_000, effect=1)).table["patients_needed"][0]
    found = [run(simulated(needed, 1, seed)).table["p_value"][0] < 0.05 for seed in range(200)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.08)
    assert_allclose(models.power([0, needed], needed), [0.05, 0.8], atol=1e-5)


def test_response_is_set_against_the_score_and_its_classes():
    yes = TABLE["score"] + np.random.default_rng(1).normal(0, 0.3, len(TABLE)) > 0.8
    table = TABLE.assign(outcome=np.where(yes, "pCR", "RD"))
    found = run(table, response="outcome", cutoff=[0.3, 0.7]).response
    welch = stats.ttest_ind(TABLE["score"][yes], TABLE["score"][~yes], equal_var=False)
    assert_allclose(found.tests["t_test_p_value"], welch.pvalue)
    worst = TABLE["score"] > 0.7
    expected = [yes[worst].mean(), stats.fisher_exact(pd.crosstab(worst, yes)).pvalue]
    assert_allclose(found.rates.loc[2, ["rate", "p_value"]].tolist(), expected)


@given(
    st.lists(st.tuples(*[st.sampled_from([0, 1, 1, 0, None])] * 2, *[st.integers(-1, 3)] * 2)),
    st.sampled_from([None, 1, "median", "search", (0, "search")]),
)
def test_any_small_cohort_is_analysed_or_refused(rows, cutoff):
    table = pd.DataFrame(rows, columns=["dead", "arm", "score", "years"])
    try:
        result = run(table, covariates="arm", by="arm", cutoff=cutoff, at=2, permutations=19)
    except InputError:
        return
    assert result.summary()["n"] + sum(map(len, result.left_out.values())) == len(rows)
    assert result.describe()[0].startswith("Among")


def called(undetermined):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "sample": [f"p{i}" for i in range(40)],
            "score": rng.normal(size=40),
            "call": np.where(np.arange(40) < undetermined, "undetermined", "healthy"),
            "days": rng.integers(1, 3000, 40),
            "died": 1,
        }
    )


def test_undetermined_clocks_are_left_out_unless_asked_for():
    outcome = {"duration": "days", "event": "died"}
    result = analyse(called(15), **outcome)
    assert result.summary()["n"] == 25
    assert "15 with an undetermined clock" in result.notes[0]
    assert analyse(called(15), keep_undetermined=True, **outcome).summary()["n"] == 40
    with pytest.raises(InputError, match="All 40 clocks are undetermined"):
        analyse(called(40), **outcome)


@pytest.mark.parametrize(("between", "decimal"), [(" ", None), (",", "point"), (".", "comma")])
def test_cells_are_read_as_in_an_expression_table(between, decimal):
    clean = called(0)
    typed = clean.assign(days=[f"{days:,}".replace(",", between) for days in clean["days"]])
    typed.loc[0, "days"] = "#DIV/0!"
    found = analyse(typed, duration="days", event="died", decimal=decimal)
    assert found.patients["duration"].tolist() == clean["days"].tolist()[1:]
