"""ΔCt, ΔΔCt and fold changes with no heading, which look like log2."""

import numpy as np
import pandas as pd
import pytest

import genedial
from genedial import InputError

CLOCK = ["Arntl", "Npas2", "Nr1d1", "Per2", "Cry1", "Dbp", "Tef", "Clock"]


@pytest.fixture(scope="module")
def liver(study):
    data = study("mouse-liver-hfd")
    logs = pd.DataFrame(data.panel(CLOCK)[0], data.samples.index, CLOCK)
    return logs, data.samples[["time"]]


@pytest.mark.parametrize("job", ["rhythms", "align", "train"])
def test_plain_delta_ct_is_asked_about_by_every_job(job, shared, cli, tmp_path):
    path, sheet = tmp_path / "plate.tsv", shared / "cases/liver/sheet.csv"
    path.write_bytes((shared / "cases/liver/dct.tsv").read_bytes())
    refused = cli(job, path, "--samples", sheet)
    assert refused.status == 2 and "--scale ct for" in refused.err
    with pytest.raises(InputError, match=r'as in ΔCt.*genedial.read\(data, scale="ct"\)'):
        getattr(genedial, job)(pd.read_table(path, index_col=0).T, samples=sheet)


def test_the_scale_that_is_asked_for_gives_the_right_peaks(liver):
    logs, sheet = liver
    found = genedial.rhythms(genedial.read(11 - logs, samples=sheet, scale="ct")).to_frame()
    assert 8 < found.loc["Dbp", "peak"] < 12


def test_levels_alone_and_peaks_alone_each_show_delta_ct(liver):
    logs, sheet = liver
    assert genedial.read(logs).notes == ("Scale: log2.",)
    with pytest.raises(InputError, match="usually abundant"):
        genedial.read(11 - logs)
    level = logs - logs.mean() + 5
    assert "ΔCt" in genedial.read(10 - level).notes[-1]
    assert not any("ΔCt" in note for note in genedial.read(level, samples=sheet).notes)
    with pytest.raises(InputError, match="half a day"):
        genedial.read(10 - level, samples=sheet)


def test_mice_that_are_fed_by_day_are_not_taken_for_delta_ct(study):
    data = study("mouse-liver-hfd").select([*CLOCK, "Per1", "Ciart", "Hlf", "Nr1d2", "Alb", "Apoe"])
    assert (
        genedial.read(data.to_frame(), samples=data.samples.assign(time=data.time + 12)).scale
        == "log2"
    )


def test_centred_delta_delta_ct_is_not_taken_for_z_scores(liver):
    logs, sheet = liver
    centred = (logs - logs.mean())[["Arntl", "Nr1d1", "Per2", "Cry1"]]
    for samples in (sheet, None):
        with pytest.raises(InputError, match="around zero"):
            genedial.read(-centred, samples=samples)
    with pytest.raises(InputError, match="around zero"):
        genedial.read(-centred / centred.std(), samples=sheet)
    assert genedial.read(centred, samples=sheet).scale == "log2"


def test_fold_changes_over_the_trough_are_asked_about(liver, cli, tmp_path):
    logs = liver[0][["Nr1d1", "Per2", "Cry1"]] / 1.5
    folds = 2 ** (logs - logs.min())
    assert folds.max().max() < 30 and folds.stack().median() > 2
    with pytest.raises(InputError, match="fold changes"):
        genedial.read(folds)
    folds.to_csv(tmp_path / "plate.csv")
    assert "--scale linear" in cli("rhythms", tmp_path / "plate.csv").err


@pytest.mark.parametrize(
    "name", ["mouse-liver-hughes", "human-epidermis-wu", "arabidopsis-seedling-hsu"]
)
def test_most_panels_are_told_apart(study, name):
    table, rng = study(name).to_frame(), np.random.default_rng(0)

    def asked(values):
        try:
            return genedial.read(values).scale != "log2"
        except InputError:
            return True

    panels = [table.sample(24, axis=1, random_state=rng) for _ in range(15)]
    assert not any(map(asked, panels))
    assert sum(asked(16 - panel) for panel in panels) >= 13


def test_one_gene_a_whole_card_and_assays_names_are_judged_too(liver, study):
    logs, sheet = liver
    table = study("mouse-liver-hfd").to_frame()
    card = table.loc[:, table.mean() > 2].sample(300, axis=1, random_state=0)
    named = [logs.add_suffix("-Mm00500226_m1"), logs[["Dbp", "Per2", "Cry1"]].add_prefix("m")]
    for panel in (logs[["Dbp"]], card, *named):
        assert genedial.read(panel, samples=sheet).scale == "log2"
        with pytest.raises(InputError, match="as in ΔCt"):
            genedial.read(15 - panel, samples=sheet)


def test_fold_changes_over_one_time_are_asked_about_but_low_logs_are_not(liver):
    logs, sheet = liver[0][["Dbp", "Tef", "Per2"]] / 1.35, liver[1]
    with pytest.raises(InputError, match="around 1"):
        genedial.read(
            2 ** (logs[sheet["time"].isin([0, 8, 12, 16])] - logs[sheet["time"] == 0].mean())
        )
    assert genedial.read(liver[0] - liver[0].min() + 0.5, samples=sheet).scale == "log2"


def test_rhythms_asks_where_nothing_shows_the_sign(liver, cli, tmp_path):
    logs, sheet = liver
    delta = (11 - logs[["Dbp", "Per2", "Arntl"]]).add_suffix("_F1")
    data = genedial.read(delta, samples=sheet)
    for same in (data, genedial.read(data, exclude=delta.index[0]), genedial.combine([data, data])):
        with pytest.raises(InputError, match=r"log2 or in ΔCt.*genedial.read\(data, scale="):
            genedial.rhythms(same)
    for scale, peak in (("ct", 11), ("log2", 23)):
        found = genedial.rhythms(genedial.read(data, scale=scale)).to_frame()
        assert found.loc["Dbp_F1", "peak"] == pytest.approx(peak, abs=1.5)
    delta.join(sheet).to_csv(tmp_path / "plate.csv")
    refused = cli("rhythms", tmp_path / "plate.csv")
    assert refused.status == 2 and "--scale log2 or --scale ct" in refused.err
    assert cli("rhythms", tmp_path / "plate.csv", "--scale", "ct").status == 0


def test_levels_peaks_or_probes_show_log2_but_a_cultures_peaks_do_not(liver):
    logs, sheet = liver
    few = (logs - logs.mean() + 6)[["Dbp", "Per2", "Arntl"]]
    probes = few.set_axis(["202861_at", "209782_s_at", "39549_at"], axis=1)
    for values, samples in ((logs, None), (few, sheet), (probes, sheet)):
        assert not genedial.read(values, samples=samples).sign_unknown
    # Half a day from a mouse's clock, ΔCt peaks just where the mouse's log2 does.
    assert genedial.read(12 - few, samples=sheet + 36).sign_unknown
    with pytest.raises(InputError, match="around zero"):
        genedial.read(6 - few, samples=sheet + 36)


@pytest.mark.parametrize(
    ("names", "asked"),
    [
        (["tim", "Pdp1_F", "rp49"], True),
        (["zPer1b", "zBmal1a", "ef1a"], True),
        (["cortisol", "periodic", "crystal"], False),
    ],
)
def test_unknown_names_are_asked_about_only_if_they_are_a_clocks(liver, names, asked):
    logs, sheet = liver
    values = (11 - logs[["Dbp", "Per2", "Arntl"]]).set_axis(names, axis=1)
    assert genedial.read(values, samples=sheet).sign_unknown == asked


@pytest.mark.parametrize("shift", [0, -2])
def test_zeros_scattered_among_abundant_genes_are_missing(study, shift):
    logs = study("mouse-liver-hfd").to_frame().iloc[:, ::5] + shift
    assert not np.isnan(genedial.read(logs).values).any()
    holes = np.random.default_rng(0).random(logs.shape) < 0.03
    assert np.isnan(genedial.read(logs.mask(holes, 0)).values[holes & (logs != 0)]).mean() > 0.99


def test_a_zero_in_a_small_panel_is_missing(liver):
    logs = liver[0][["Dbp", "Per2", "Arntl"]] + 6
    logs.iloc[3, 0] = 0
    assert np.isnan(genedial.read(logs, scale="log2").values).sum() == 1


@pytest.mark.parametrize("heading", ["Norm Ct", "normalized Cq", "Ct(target)-Ct(Actb)"])
def test_a_heading_that_spells_out_delta_ct_is_asked_about(heading, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"sample,gene,{heading}\na,g1,5.5\nb,g1,6.5\n")
    with pytest.raises(InputError, match="suggests ΔCt"):
        genedial.read(path)


def test_genes_headed_as_a_mean_delta_ct_are_asked_about(tmp_path):
    (path := tmp_path / "a.csv").write_text("sample,Dbp dCT Mean,Per2 dCT Mean\na,5,4\nb,6,3\n")
    with pytest.raises(InputError, match="suggests ΔCt"):
        genedial.read(path)
    assert list(genedial.read(path, scale="ct").genes) == ["Dbp", "Per2"]


@pytest.mark.parametrize(("heading", "base"), [("log2FC", 2), ("log10 RQ", 10), ("ln_expr", np.e)])
def test_a_heading_gives_the_base_of_the_logs(heading, base, tmp_path):
    (path := tmp_path / "a.csv").write_text(f"sample,gene,{heading}\na,g1,0.2\nb,g1,0.7\n")
    assert 2 ** genedial.read(path).values[:, 0] == pytest.approx(base ** np.array([0.2, 0.7]))


@pytest.mark.parametrize("genes", [20, 30, 60, 200])
def test_simulated_tables_need_no_scale(genes):
    made = genedial.simulate(subjects=4, genes=genes)
    assert not genedial.read(made.expression, samples=made.samples).sign_unknown


def test_training_asks_where_nothing_shows_the_sign(liver):
    logs, sheet = liver
    delta = (11 - logs).add_suffix("_F1")
    with pytest.raises(InputError, match="log2 or in ΔCt"):
        genedial.train(delta, samples=sheet)
    peaks = genedial.train(genedial.read(delta, samples=sheet, scale="ct")).to_frame()
    assert peaks.set_index("gene").loc["Dbp_F1", "peak"] == pytest.approx(11, abs=1.5)
