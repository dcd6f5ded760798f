"""Ordinary mistakes give the clean answer or name their cause, from Python and the command."""

from dataclasses import replace

import numpy as np
import pytest

import genedial
from genedial import InputError, circular
from genedial.cli.flags import in_flags
from genedial.clocks.reading import DISSOLVED, STRAY
from genedial.simulate import cohort

KIDNEY = "../data/mouse-kidney-bmal1-ko/expression.tsv.gz"


@pytest.fixture
def run(shared, cli):
    """Predict a case both ways; give the table and the notes, or the error, if the two agree."""

    def both(file, sheet, where=None, **options):
        file, sheet = shared / "cases" / file, shared / "cases" / sheet
        words = [f"--{name}={value}" for name, value in options.items()]
        words += [f"--where={name}={value}" for name, value in (where or {}).items()]
        command = cli("predict", file, "--samples", sheet, "--model", "mouse", *words)
        try:
            result = genedial.predict(
                genedial.read(file, samples=sheet, **options).where(where), "mouse"
            )
        except InputError as error:
            assert command.error.strip() == in_flags(str(error))
            return None, str(error)
        assert command.table["phase"].to_numpy() == pytest.approx(result.phase, 1e-5, nan_ok=True)
        assert command.err.splitlines() == [*map(in_flags, [*result.notes, *result.describe()])]
        return result.to_frame(), " ".join(result.notes)

    return both


def retimed(data, time):
    return replace(data, samples=data.samples.assign(time=time))


def test_a_draw_that_contradicts_its_series_is_read_alone(run):
    table, notes = run(KIDNEY, "kidney/kidney_timeswap_series.tsv", {"condition": "WT"})
    swapped = table.loc["GSM6664708"]
    assert circular.distance(swapped["phase"], 23.6) < 1.5 and "GSM6664708" in notes
    assert (swapped["status"], swapped["draws"]) == (STRAY, 1)
    assert table["draws"].value_counts().to_dict() == {28: 28, 1: 2}


@pytest.mark.parametrize("sheet", ["two_genotype.csv", "two_condition.csv"])
def test_genotypes_are_separate_series(run, sheet):
    offset = run("liver/two.tsv", f"liver/{sheet}")[0]["offset"].to_numpy().reshape(2, -1)
    assert circular.distance(*offset).mean() == pytest.approx(8, abs=1)


def test_two_clocks_under_one_name_are_not_pooled(shared):
    data = genedial.read(
        shared / "cases/liver/two.tsv", samples=shared / "cases/liver/two_genotype.csv"
    )
    table = genedial.predict(data, "mouse", samples=data.samples[["time", "subject"]]).table
    assert set(table["status"]) <= {STRAY, DISSOLVED} and (table["draws"] == 1).all()
    assert circular.distance(*table["offset"].to_numpy().reshape(2, -1)).mean() == pytest.approx(
        8, abs=1
    )


@pytest.mark.parametrize("name", ["mouse-liver-hfd", "mouse-kidney-bmal1-ko"])
def test_true_series_stay_whole_even_if_their_clock_has_stopped(study, name):
    assert genedial.predict(study(name), "mouse").table["draws"].min() >= 18


@pytest.mark.parametrize(("gaps", "caught"), [(0, 0.9), (0.15, 0.6)])
def test_wrong_times_are_mostly_caught_and_no_other_draw_is_blamed(trained, gaps, caught):
    data, rng = cohort(subjects=60, genes=60, rng=2).to_dataset(), np.random.default_rng(0)
    wrong = np.arange(360) % 6 == rng.integers(6, size=60).repeat(6)
    time = data.time + wrong * rng.uniform(8, 16, 360)
    data = data.with_values(np.where(rng.random(data.values.shape) < gaps, np.nan, data.values))
    table = genedial.predict(retimed(data, time), trained()).table
    named = (table["status"] != "ok").to_numpy()
    assert named[wrong].mean() > caught and not named[~wrong].any()
    assert circular.distance(table["phase"], data.hours("phase"))[named].max() < 2


@pytest.mark.parametrize("draws", [2, 3, 6])
def test_a_scrambled_draw_spares_the_rest_of_its_series(trained, draws):
    data = cohort(subjects=10, draws=draws, genes=60, rng=2).to_dataset()
    values, bad = data.values.copy(), np.arange(len(data)) % draws == 1
    values[bad] = np.random.default_rng(0).permuted(values[bad], axis=1)
    table = genedial.predict(data.with_values(values), trained()).table
    assert (table["draws"] == np.where(bad, 1, draws - 1)).all()
    assert circular.distance(table["phase"], data.hours("phase"))[~bad].max() < 2
    assert circular.arc_length(table["lower"], table["upper"])[~bad].max() < 8


def test_a_method_that_reads_one_sample_pools_none(trained, unseen):
    found = [genedial.predict(unseen, trained(m)).table["draws"] for m in ("plsr", "timesignature")]
    assert set(found[0]) == {1} and set(found[1]) == {6}


def test_delta_ct_is_never_read_as_log2(run):
    assert 'scale="ct"' in run("liver/dct.tsv", "liver/sheet_nosubject.csv", species="mouse")[1]
    table, _ = run("liver/dct.tsv", "liver/sheet.csv", species="mouse", scale="ct")
    assert table["offset"].abs().mean() < 1.65


def test_the_sign_is_seen_in_one_sample_and_in_fold_changes(trained, unseen):
    frame = unseen.to_frame()
    with pytest.raises(InputError, match="levels run against"):
        genedial.predict(15 - frame[:1], trained())
    not_ct = genedial.as_dataset(frame, scale="ct")
    assert 'scale="log2"' in " ".join(genedial.predict(not_ct, trained()).notes)
    with pytest.raises(InputError, match='scale="log2"'):
        genedial.predict(not_ct, trained(), samples=unseen.samples)
    with pytest.raises(InputError, match="ΔΔCt"):
        genedial.predict(frame.mean() - frame, trained(), samples=unseen.samples)
    changes = genedial.predict(frame - frame.mean(), trained(), samples=unseen.samples)
    assert changes.table["offset"].abs().mean() < 1.5


def test_a_study_that_truly_runs_half_a_day_off_is_read(trained, unseen):
    result = genedial.predict(retimed(unseen, unseen.time + 11), trained())
    assert result.notes[0].startswith("The samples all run about 11 h behind")


def test_clock_times_against_a_zt_model_are_named(run, shared):
    table, notes = run("liver/counts.tsv", "liver/s_clock.csv")
    assert "clock times" in notes and "lights on at about 0" in notes
    assert circular.distance(table["offset"], -7).max() < 2
    data = genedial.read(
        shared / "cases/liver/counts.tsv", samples=shared / "cases/liver/s_clock.csv"
    )
    with pytest.raises(InputError, match="needs times in ZT"):
        genedial.predict(data, "mouse", clock_prior=True)


def test_minutes_and_date_serials_are_not_hours(run):
    assert "minutes" in run("liver/counts.tsv", "liver/s_minutes.csv")[1]
    found, clean = (run("liver/counts.tsv", f"liver/{s}.csv")[0] for s in ("s_serial", "sheet"))
    assert (
        circular.distance(found["phase"], clean["phase"]).max() < 1
    )  # serials to a tenth of a day


def test_rows_of_zeros_do_not_dilute_a_gene(run):
    found, clean = (
        run(f"liver/{f}.tsv", "liver/sheet_nosubject.csv")[0] for f in ("duprow", "counts")
    )
    assert circular.distance(found["phase"], clean["phase"]).max() < 0.05


def test_a_shallow_library_gets_no_phase_and_spares_its_series(run):
    table, notes = run("liver/failed_sample.tsv", "liver/sheet.csv")
    bad = table[table["status"] != "ok"]
    assert bad["status"].tolist() == ["shallow library"] and bad.index[0] in notes
    assert bad[["phase", "lower", "upper"]].isna().all(axis=None)
    assert table["draws"].max() == len(table) - 1 and table["offset"].abs().max() < 2


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: frame.T, "wrong way round"),
        (lambda frame: frame.iloc[:3, :4].T, "wrong way round"),
        (
            lambda frame: frame.set_axis([f"{200000 + n}_at" for n in range(60)], axis=1),
            "look like probes",
        ),
        (lambda frame: frame.iloc[:, :3], "No sample gets a phase: too few"),
    ],
)
def test_no_phase_at_all_is_an_error_with_its_cause(trained, unseen, spoil, cause):
    with pytest.raises(InputError, match=cause):
        genedial.predict(spoil(unseen.to_frame()), trained())


def test_the_command_stops_at_probes(cli, shared):
    probes = shared / "data/human-mucosa-bjarnason"
    assert "--gene-map" in cli("predict", probes, "--model", "human-tissue").error


def test_a_stopped_clock_is_not_said_to_run_ahead(study):
    knocked_out = study("mouse-liver-cry-ko")
    result = genedial.predict(
        knocked_out.take(knocked_out.column("condition").str.contains("KO").to_numpy()), "mouse"
    )
    assert "ahead" not in " ".join([*result.notes, *result.describe()])


def test_a_clean_run_has_no_caveats(study):
    data = study("mouse-liver-hfd")
    assert genedial.predict(data, "mouse").notes == data.notes


def test_a_models_limits_are_said_where_they_bear(trained, training, unseen):
    (limit,) = trained().card.limits
    assert limit in genedial.predict(unseen, trained()).notes
    assert limit not in genedial.predict(training, trained()).notes


def test_swapped_labels_do_not_train_but_are_scored(cli, tmp_path):
    made = cohort(subjects=8, genes=200, chronotype_sd=0.3)
    made.samples.iloc[[0, 3], made.samples.columns.get_loc("time")] = (
        made.samples["time"].iloc[[3, 0]].to_numpy()
    )
    made.write(tmp_path / "swapped")
    data, names = made.to_dataset(), made.samples.index[[0, 3]]
    model = genedial.train(data)
    assert model.card.samples == 46 == genedial.train(data, keep_suspects=True).card.samples - 2
    result = genedial.evaluate(data, folds=2)
    assert (result.to_frame()["error"][names] > 9).all() and result.accuracies["dial"].samples == 48
    commands = [cli(job, tmp_path / "swapped") for job in ("train", "evaluate")]
    for said in (" ".join(model.notes), " ".join(result.notes), *(c.err for c in commands)):
        assert all(name in said for name in names)
    assert not any(name in commands[0].out for name in names)


def test_a_failed_library_is_neither_trained_on_nor_scored(shared):
    folder = shared / "cases/liver"
    data = genedial.read(folder / "failed_sample.tsv", samples=folder / "sheet_nosubject.csv")
    assert genedial.train(data).card.samples == len(data) - 1
    assert genedial.evaluate(data, folds=3).accuracies["dial"].samples == len(data) - 1
