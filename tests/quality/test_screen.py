import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genedial import InputError, as_dataset, circular
from genedial.quality import projection, screen, screen_libraries, unlike_the_rest


def named(quality):
    return quality.table[quality.suspect].set_index("sample")["status"].to_dict()


def on_scale(counts, scale):
    cpm = 1e6 * counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    return as_dataset(
        {"counts": counts, "linear": cpm, "log2": np.log2(cpm + 1)}[scale], scale=scale
    )


@pytest.mark.parametrize("scale", ["counts", "linear", "log2"])
@pytest.mark.parametrize("check", [screen, screen_libraries])
def test_failed_and_shallow_libraries_are_named_on_any_scale(course, scale, check):
    counts, _ = course()
    counts.loc["s3"] = 0
    counts.loc["s7"] = np.random.default_rng(0).binomial(counts.loc["s7"], 0.001)
    assert named(check(on_scale(counts, scale))) == {"s3": "failed", "s7": "shallow"}


def test_a_lone_library_is_judged_by_itself(study):
    kidney = study("mouse-kidney-bmal1-ko").take(np.array([0]))
    assert not named(screen_libraries(kidney))
    assert not named(screen_libraries(kidney.select(["Dbp", "Per1"])))
    few = np.random.default_rng(0).binomial(kidney.counts.astype(int), 1e-4)
    alone = as_dataset(pd.DataFrame(few, ["thin"], kidney.genes), scale="counts")
    assert named(screen_libraries(alone)) == {"thin": "shallow"}


def test_another_tissue_is_an_outlier_but_no_bad_library(course):
    counts, sheet = course()
    counts.loc["s5"] = course(seed=1)[0].loc["s5"] * (np.arange(600) % 3 == 0)
    assert not named(screen_libraries(on_scale(counts, "linear")))
    assert named(screen(counts, samples=sheet)) == {"s5": "outlier"}
    sheet["tissue"] = np.where(sheet.index == "s5", "fat", "liver")
    assert not named(screen(counts, samples=sheet))


def test_a_calibrator_is_not_a_failed_library(course):
    values = np.log2(course()[0] + 1)
    assert not named(screen(as_dataset(values - values.iloc[0], scale="log2")))


def test_samples_measured_on_a_smaller_panel_are_not_shallow(course):
    values = np.log2(course()[0] + 1)
    values.iloc[0, 50:] = np.nan
    assert named(screen_libraries(values)) == {"s0": "shallow"}
    values.iloc[:6, 50:] = np.nan
    assert not named(screen_libraries(values))


@pytest.mark.parametrize("seed", range(8))
def test_planted_slips_are_named_and_nothing_else(course, seed):
    counts, sheet = course(seed)
    assert not named(screen(counts, samples=sheet))
    first = np.random.default_rng(seed).integers(6)
    for column, second in ("time", first + 6), ("condition", first + 12):
        wrong, pair = sheet.copy(), sheet.index[[first, second]]
        wrong.loc[pair, column] = sheet.loc[pair[::-1], column].to_numpy()
        status = "wrong time" if column == "time" else "wrong group"
        assert named(screen(counts, samples=wrong)) == dict.fromkeys(pair, status)


def test_a_suspect_can_be_kept_and_is_never_relabelled(course):
    counts, sheet = course()
    sheet.loc["s0", "time"] = 12
    dropped, kept = (screen(counts, samples=sheet, keep_suspects=keep) for keep in (False, True))
    assert dropped.weights.tolist() == [0] + [1] * 23
    assert kept.weights.all() and kept.suspect[0]
    assert "left out" in dropped.notes[0] and "kept" in kept.notes[0]
    row = dropped.to_frame().loc["s0"]
    assert row["time"] == 12 and circular.distance(row["read_time"], 0) < 1.5
    assert not named(screen(counts, samples=sheet, period=None))
    minutes = sheet.assign(time=60 * sheet["time"])
    assert named(screen(counts, samples=minutes, period=1440)) == {"s0": "wrong time"}


def test_groups_are_a_column_or_labels_and_blanks_are_no_group(course):
    counts, sheet = course()
    sheet = sheet.rename(columns={"condition": "strain"})
    sheet.loc["s4", "strain"] = "KO"
    for groups in "strain", ["strain"], sheet["strain"], pd.factorize(sheet["strain"])[0]:
        assert named(screen(counts, samples=sheet, groups=groups)) == {"s4": "wrong group"}
    with pytest.raises(InputError, match="3 labels for 24"):
        screen(counts, samples=sheet, groups=[0, 1, 0])
    sheet.loc[["s4", *sheet.index[16:]], "strain"] = None
    assert not named(screen(counts, samples=sheet, groups="strain"))


def test_a_shift_that_a_subject_shares_is_no_slip(course):
    counts, sheet = course()
    counts = pd.concat([counts[:12], counts[:12].rename(index="night{}".format)[::4] + 1])
    time = [*sheet["time"][:12], *(sheet["time"][:12:4] + 12)]
    sheet = pd.DataFrame({"time": time, "subject": ["day"] * 12 + ["night"] * 3}, counts.index)
    assert not named(screen(counts, samples=sheet))


def test_the_start_of_a_treatment_may_look_like_the_controls(course):
    counts, sheet = course()
    counts.loc[["s12", "s13"]] = np.random.default_rng(0).poisson(counts.loc[["s0", "s1"]])
    assert not named(screen(counts, samples=sheet))
    assert not named(screen(counts[::2], samples=sheet[::2]))


def test_a_few_genes_are_judged_with_all_that_the_input_had(course):
    counts, sheet = course()
    sheet.loc["s0", "time"] = 12
    assert named(screen(as_dataset(counts, samples=sheet).select(["g1"]))) == {"s0": "wrong time"}


def test_a_small_group_among_thousands_has_neighbours():
    values = np.random.default_rng(0).normal(8, 0.3, (3000, 100))
    values[[1, 2, 3, 4]] += 2 * np.cos(np.arange(100))
    values[10] += 2 * np.sin(np.arange(100))
    assert np.flatnonzero(screen(pd.DataFrame(values).add_prefix("g")).suspect).tolist() == [10]


@pytest.fixture
def regression():
    rng = np.random.default_rng(0)
    labels, block = circular.to_unit(rng.uniform(0, 24, 16)), np.arange(16) % 2
    values = labels @ rng.normal(size=(2, 300)) + 2 * rng.normal(size=(16, 300)) + block[:, None]
    return projection.Projection(values[:, 5:], values[:, :5], block), labels, block


@pytest.mark.parametrize("aside", [[], [3, 8]])
def test_leaving_out_by_downdate_is_the_same_as_refitting(regression, monkeypatch, aside):
    monkeypatch.setattr(projection, "_LEAST_GAIN", 100)  # a gain that is the same in every fit
    fit, labels, block = regression

    def refitted(row):
        taught = np.delete(np.arange(16), [row, *aside])
        levels = 1e7 * (block[taught, None] == block[taught])
        covariance = (np.eye(16) + fit.kernel)[np.ix_(taught, taught)] + levels
        return fit.kernel[row, taught] @ np.linalg.solve(covariance, labels[taught])

    centre = np.array([labels[block == code].mean(axis=0) for code in block])
    placed = 100 * (fit.place(labels, aside) - centre)
    np.testing.assert_allclose(placed, [refitted(row) for row in range(16)], atol=0.001)


def test_every_exchange_at_once_is_the_same_as_each_in_turn(regression):
    fit, labels, _ = regression
    gained, before = projection.exchanged(fit.precision, labels), labels.T @ fit.precision @ labels
    for pair in np.argwhere(gained < np.inf):
        swapped = labels.copy()
        swapped[pair] = labels[pair[::-1]]
        after = swapped.T @ fit.precision @ swapped
        assert gained[tuple(pair)] == pytest.approx(np.trace(after - before), abs=1e-4)


def test_single_cells_are_judged_by_depth_alone(course):
    counts, sheet = course()
    sheet.loc["s0", "time"] = 12
    counts = counts.reindex(columns=[f"g{gene}" for gene in range(2000)], fill_value=0)
    assert named(screen(counts, samples=sheet)) == {"s0": "wrong time"}
    thin = pd.DataFrame(
        np.random.default_rng(0).binomial(counts, 0.1), counts.index, counts.columns
    )
    assert not named(screen(thin, samples=sheet))


def test_an_outlier_is_named_for_the_jobs_that_keep_it(course):
    values = np.log2(course()[0] + 1)
    assert unlike_the_rest(screen_libraries(values))[1] == ()
    values.loc["s5"] += np.random.default_rng(0).normal(0, 2, 600)
    odd, (note,) = unlike_the_rest(screen_libraries(values))
    assert np.flatnonzero(odd).tolist() == [5] and "s5" in note
    assert not unlike_the_rest(screen_libraries(values.iloc[:, :20]))[0].any()


@pytest.mark.filterwarnings("error")
@given(st.integers(1, 20), st.integers(1, 12), st.sampled_from([0, 0.2, 0.6]), st.integers(0, 999))
def test_any_small_design_is_screened_without_a_fault(samples, genes, blank, seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(5, 5 + rng.choice([1, 2, 9]), (samples, genes)).astype(float)
    values[1:][rng.random((samples - 1, genes)) < blank] = np.nan
    choices = {"time": [0, 8, 12, 16, np.nan][: rng.integers(1, 6)], "condition": ["a", "b", None]}
    sheet = pd.DataFrame({name: rng.choice(some, samples) for name, some in choices.items()})
    sheet["subject"] = rng.choice(list("xyz"), samples)
    data = as_dataset(pd.DataFrame(values).add_prefix("g"), samples=sheet, scale="log2")
    quality = screen(data)
    assert quality.suspect[np.isnan(values).all(axis=1)].all()
    assert (quality.weights == ~quality.suspect).all()


def test_a_swap_of_subjects_is_found_among_hundreds():
    rng, subject = np.random.default_rng(0), np.arange(300).repeat(6)
    values = rng.normal(8, 1, (300, 120))[subject] + rng.normal(0, 0.2, (1800, 120))
    subject[[1602, 1699]] = subject[[1699, 1602]]
    frame = pd.DataFrame(values).add_prefix("g")
    found = screen(frame, samples=pd.DataFrame({"subject": subject}))
    assert np.flatnonzero(found.suspect).tolist() == [1602, 1699]
