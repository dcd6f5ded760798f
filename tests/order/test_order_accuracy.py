"""Real studies with their times hidden, and models that never saw them."""

from dataclasses import replace

import numpy as np
import pytest

import genedial
from benchmarks import order as bench
from benchmarks.studies import knocked_out

pytestmark = pytest.mark.usefixtures("shared")
MUSCLE = "human-muscle-lundell"


def test_it_beats_the_peers():
    ratios = []
    for name, (_, chiral, cofe) in bench.SETS.items():
        data = bench.timed(name)
        result = genedial.order(bench.untimed(data), bench.model_for(name))
        bare = bench.ordered(bench.untimed(data))
        without = bench.turned_error(bare.phase, data.time) if bare else bench.BLANK
        ratios.append((bench.turned_error(result.phase, data.time) / chiral, without / cofe))
        assert bench.held(result.table, data.time) >= 0.8
    assert (np.mean(ratios, axis=0) <= (0.85, 1)).all()


@pytest.mark.parametrize("name", [MUSCLE, "mouse-liver-hfd", "mouse-kidney-bmal1-ko"])
def test_part_of_the_day_is_not_stretched(name):
    data, model = bench.timed(name), bench.model_for(name)
    data = data.keep(np.flatnonzero(data.genes.isin(data.select(model.genes).genes)))
    for _, rows in bench.windows(name, (0, 4, 8)):
        part, time = bench.untimed(data.take(rows)), data.time[rows]
        part = part.with_values(part.values)
        alone, cohort = (genedial.predict(part, model, cohort=c) for c in (False, True))
        assert bench.error(cohort.phase, time) <= bench.error(alone.phase, time) + 0.4
        assert bench.held(cohort.table, time) >= 0.8


def test_no_gene_cycles_in_muscle_taken_at_one_hour():
    data = bench.timed(MUSCLE)
    data = bench.untimed(data.take(data.time == 11))
    for model in (bench.model_for(MUSCLE), "human-tissue"):
        result = genedial.order(data, model, rhythms=True)
        assert result.coverage == "bunched" and result.hits().empty
    assert bench.ordered(data) is None


def test_p_values_are_valid_and_find_what_true_times_find():
    null, recall, *_ = bench.cycling("mouse-liver-hughes", np.random.default_rng(0))
    assert 0.03 <= null <= 0.07 and recall >= 0.95


def test_a_batch_that_the_sheet_omits_makes_no_gene_cycle():
    name, rng = "mouse-liver-hfd", np.random.default_rng(0)
    data, model = bench.timed(name), bench.model_for(name)
    clock = data.genes.isin(data.select(model.genes).genes)
    expressed = np.flatnonzero(data.values.mean(axis=0) > 3)
    data = data.keep(np.union1d(np.flatnonzero(clock), expressed[::20]))
    flat = genedial.rhythms(data, jobs=1).table["p_value"].to_numpy() > 0.5
    # More of one batch by day, so that it is bound to go with the inferred phases.
    batch = rng.random(len(data)) < np.where(data.time % 24 < 12, 0.8, 0.2)
    spoilt = data.with_values(data.values + np.outer(batch, rng.normal(0, 0.6, len(data.genes))))
    result = genedial.order(bench.untimed(spoilt), model, rhythms=True, jobs=1)
    assert len(result.hits()) > 10 and (result.rhythms["q_value"][flat] <= 0.05).mean() < 0.03


def test_with_no_model_half_a_day_is_not_bent_into_a_ring():
    data = bench.timed("mouse-kidney-bmal1-ko")
    with pytest.raises(genedial.InputError, match="only part of the day"):
        genedial.order(bench.untimed(data.take((data.time - 8) % 24 <= 12)))


def test_cultured_cells_are_ordered_although_alone_they_all_read_alike():
    data = bench.timed("human-enteroid-rosselot")
    result = genedial.order(bench.untimed(data), "human-tissue")
    assert bench.turned_error(result.phase, data.time) < 1.5


def test_a_weak_clock_is_ordered_only_if_it_shows_more_than_an_arc():
    name = "human-cortex-chen"
    data, model = bench.timed(name), bench.model_for(name)
    assert genedial.order(bench.untimed(data), model).coverage == "unknown"
    night = data.take((data.time - 20) % 24 <= 8)
    result, alone = (job(bench.untimed(night), model) for job in (genedial.order, genedial.predict))
    assert bench.error(result.phase, night.time) <= bench.error(alone.phase, night.time) + 0.4


def test_a_strong_batch_that_the_sheet_omits_hides_no_cycle():
    data, model = bench.timed(MUSCLE), bench.model_for(MUSCLE)
    result = genedial.order(bench.with_batch(data, 1.5, np.random.default_rng(0)), model)
    assert bench.error(result.phase, data.time) < 1.4 and bench.held(result.table, data.time) > 0.8


@pytest.mark.parametrize("known", [False, True])
def test_knock_outs_do_not_pass_for_samples_of_one_hour(study, known):
    data = study("mouse-liver-cry-ko")
    out = (data.samples["condition"] == "CRY_KO").to_numpy()
    data = data if known else replace(data, samples=data.samples.assign(time=np.nan))
    table = genedial.order(data, "mouse").table
    assert ((table["status"] == "ok") == ~out).all()
    assert (table["phase"].isna() == (out & known)).all()


def test_knock_outs_that_the_sheet_does_not_name_spoil_no_other_sample(study):
    data = study("mouse-kidney-bmal1-ko")
    table, healthy = genedial.order(bench.untimed(data), "mouse").table, ~knocked_out(data)
    assert bench.error(table["phase"][healthy], data.time[healthy]) < 1.5
    assert (table["status"][~healthy] != "ok").mean() > 0.9


def test_noise_does_not_pass_the_test_by_way_of_the_samples_that_look_like_a_clock(study):
    data, rng = study("mouse-liver-hfd"), np.random.default_rng(0)
    model = genedial.load_model("mouse")
    data = bench.untimed(data.select(model.genes[:300]))
    passed = [bench.ordered(bench.shuffled(data, slice(None), rng), model) for _ in range(12)]
    assert sum(map(bool, passed)) <= 1


@pytest.mark.parametrize("model", ["mouse", None])
def test_a_spoiled_sample_is_no_part_of_the_cohort(model):
    data = bench.timed("mouse-muscle-zhang")
    values = data.values.copy()
    values[3] += np.random.default_rng(0).normal(0, 2, len(data.genes))
    result = genedial.order(bench.untimed(data.with_values(values)), model)
    assert np.flatnonzero(~result.in_cohort).tolist() == [3] and result.table["status"][3] != "ok"
    assert data.samples.index[3] in result.notes[0]
    assert bench.held(result.table[3:4], data.time[3:4]) if model else np.isnan(result.phase[3])


def test_a_dozen_daytime_draws_of_blood_are_no_day_and_a_whole_day_is_no_bunch(study):
    data = study("human-blood-arnardottir")
    day = data.take((data.time >= 8) & (data.time <= 16))
    result = genedial.order(bench.untimed(day), "human-blood")
    assert result.coverage != "round" and bench.held(result.table, day.time) >= 0.8
    whole = genedial.order(bench.untimed(data), "human-blood")
    assert "most lie within" not in whole.outcome and np.isnan(whole.width)


def test_known_times_settle_a_weak_clock_if_its_order_follows_them():
    name = "human-cortex-chen"
    data, model = bench.timed(name), bench.model_for(name)
    assert any("`time`" in note for note in genedial.order(bench.untimed(data), model).notes)
    known = np.random.default_rng(1).choice(len(data), 48, replace=False)
    result, others = (
        genedial.order(bench.untimed(data, known), model),
        np.delete(np.arange(len(data)), known),
    )
    assert result.coverage == "round" and bench.error(result.phase[others], data.time[others]) < 3.3
    unrelated = replace(data, samples=data.samples.assign(time=np.arange(len(data)) % 24.0))
    assert genedial.order(bench.untimed(unrelated, known), model).coverage == "unknown"


@pytest.mark.parametrize("start", [0, 6, 12, 18])
def test_the_width_of_a_window_is_about_its_hours(start):
    data = bench.timed("mouse-liver-hughes")
    window = bench.untimed(data.take((data.time - start) % 24 <= 7))
    assert 4 < genedial.order(window, "mouse").width < 9


def test_an_outlier_among_eight_leaves_enough_to_read():
    data = bench.timed("mouse-muscle-zhang").take(np.arange(8))
    values = data.values.copy()
    values[3] += np.random.default_rng(0).normal(0, 2, len(data.genes))
    assert genedial.order(bench.untimed(data.with_values(values)), "mouse").coverage == "bunched"
