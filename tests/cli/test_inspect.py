import json

import numpy as np
import pandas as pd
import pytest

from genedial import InputError, read
from genedial.cli.inputs import Input
from genedial.quality import inspect


def described(outcome):
    return outcome.table.set_index("property")["value"].to_dict()


def test_a_study_is_described(cli, shared, tmp_path):
    folder, summary, report = (
        shared / "data/human-blood-moller",
        tmp_path / "s.json",
        tmp_path / "r",
    )
    outcome = cli("inspect", folder, "--summary", summary, "--report", report)
    expected = {"samples": 438, "genes": 32, "scale": "log2", "subjects": 26, "genes_in": "rows"}
    expected |= {"missing_values": 12 * 39, "identifiers": "symbols", "timed_samples": 438}
    assert expected.items() <= json.loads(summary.read_text()).items()
    assert described(outcome)["samples"] == "438"
    assert "438 samples × 32 genes" in outcome.err
    assert "GSM968833" in report.read_text()


def test_an_ambiguous_scale_is_described_and_can_be_settled_for_good(cli, tmp_path):
    (path := tmp_path / "ct.csv").write_text("gene,a,b\nPer1,24.5,26\nDbp,22,29.5\n")
    outcome = cli("inspect", path)
    assert described(outcome)["scale"] == "ambiguous"
    assert "--scale" in outcome.err
    assert cli("inspect", path, "--scale", "ct", "--folder", tmp_path / "clean").status == 0
    assert read(tmp_path / "clean").values.tolist() == [[15.5, 18], [14, 10.5]]


@pytest.mark.parametrize(
    "name",
    [
        "GSE51280_family.soft.gz",
        "GSE51280_series_matrix.txt.gz",
        "featurecounts_multi.out",
        "gct_v1.3_p100.gct",
        "metacycle_replicates.csv",
        "nanostring_single.RCC",
        "qpcr_quantstudio.txt",
        "salmon_Sample_1.sf",
        "ejtk_ZT_headers.txt",
    ],
)
def test_the_folder_reads_back_to_the_same_data(name, cli, shared, tmp_path):
    path = shared / "formats" / name
    assert cli("inspect", path, "--folder", tmp_path).status == 0
    before, after = read(path), read(tmp_path)
    np.testing.assert_allclose(after.values, before.values, rtol=1e-12)
    assert (after.genes.tolist(), after.names.tolist()) == (list(before.genes), list(before.names))
    assert (after.scale, after.species) == (before.scale, before.species)
    pd.testing.assert_frame_equal(*(d.samples.drop(columns="study") for d in (before, after)))


def test_the_folder_never_replaces_its_input_or_drops_genes(cli, tmp_path):
    (path := tmp_path / "expression.tsv").write_text("gene\ta\nPer1\t5.5\nDbp\t7\n")
    for data in path, tmp_path:
        assert "holds an input" in cli("inspect", data, "--folder", tmp_path).error
    assert "--genes" in cli("inspect", path, "--genes", "Dbp", "--folder", tmp_path / "new").error
    assert list(tmp_path.iterdir()) == [path]


@pytest.fixture
def studies(tmp_path):
    texts = [
        "sample,condition,Per1,Dbp\na,WT,1.5,2\nb,KO,3,4\n",
        "sample,condition,Per1\nc,wt,5.5\n",
    ]
    for name, text in zip("xy", texts, strict=True):
        (tmp_path / name).write_text(text)
    return [tmp_path / "x", tmp_path / "y"]


def test_a_value_or_gene_may_be_absent_from_one_of_several_inputs(studies):
    def names(**options):
        data = Input(scale="log2", **options).load_all(studies)
        return data.samples.index.tolist(), data.genes.tolist()

    assert names(where=["condition=KO"]) == (["b"], ["Per1", "Dbp"])
    assert names(where=["condition=WT,wt,KO"], genes="Dbp") == (["a", "b", "c"], ["Dbp"])
    with pytest.raises(InputError, match="No condition is HET"):
        names(where=["condition=HET"])
    with pytest.raises(InputError, match="column 'sex'"):
        names(where=["sex=F"])


def test_options_reach_the_reader(cli, studies, tmp_path):
    (genes := tmp_path / "genes.txt").write_text("gene\r\nper1\r\n", encoding="utf-16")
    options = "--genes", genes, "--where", "condition=KO", "--format", "table", "--scale", "log2"
    seen = described(cli("inspect", studies[0], *options))
    assert (seen["sample_names"], seen["gene_names"], seen["genes_in"]) == ("b", "Per1", "columns")
    assert "no file" in cli("inspect", studies[0], "--genes", "absent.txt").error
    assert "an input" in cli("inspect", studies[0], *options, "--out", genes).error
    [piece] = Input(housekeepers="Dbp", genes="Per1", scale="log2").load_chunks(studies[0])
    assert piece.values.tolist() == [[-0.5], [-1]]


def test_the_folder_never_replaces_the_users_sheet(cli, tmp_path):
    (path := tmp_path / "liver.csv").write_text("gene,a,b\nPer1,24.5,26\nDbp,22,29.5\n")
    (sheet := tmp_path / "samples.tsv").write_text("sample\ttime\na\t4\n")
    assert "samples.tsv is your own" in cli("inspect", path, "--folder", tmp_path).error
    assert sheet.read_text() == "sample\ttime\na\t4\n"
    assert sorted(tmp_path.iterdir()) == [path, sheet]

    clean = tmp_path / "clean"
    for scale in "auto", "log2", "ct":  # the same tables again lose nothing
        assert cli("inspect", path, "--scale", scale, "--folder", clean).status == 0
    assert read(clean).scale == "ct"
    clash = cli("inspect", path, "--folder", clean, "--quality", clean / "samples.tsv")
    assert "name a new file" in clash.error
    (clean / "samples.tsv").write_text("sample\ttime\na\t4\nb\t8\n")
    with pytest.raises(InputError, match="has been edited"):
        inspect(path).write(clean)


def test_a_refused_output_leaves_no_folder(cli, tmp_path):
    (path := tmp_path / "liver.csv").write_text("gene,a,b\nPer1,4.5,6\nDbp,2,9.5\n")
    assert cli("inspect", path, "--folder", tmp_path / "clean", "--out", path).error
    assert list(tmp_path.iterdir()) == [path]


def test_quality_is_a_table_and_a_report(cli, shared, tmp_path):
    liver, table, report = shared / "cases/liver", tmp_path / "q.tsv", tmp_path / "r.html"
    given = liver / "failed_sample.tsv", "--samples", liver / "sheet_nosubject.csv"
    outcome = cli("inspect", *given, "--quality", table, "--report", report)
    assert described(outcome)["suspects"] == "m06x" and "m06x has 2,068 reads" in outcome.err
    written = pd.read_csv(table, sep="\t", index_col="sample")
    assert written.query("status != 'ok'").index.tolist() == ["m06x"]
    assert written["read_time"].count() == 17
    for axis in "Reads", "Genes detected", "PC 1", "Correlation", "Read time":
        assert f">{axis}" in report.read_text()
    assert described(cli("inspect", *given, "--exclude", "m06x"))["samples"] == "17"


def test_a_table_in_memory_is_inspected_too():
    seen = inspect(pd.DataFrame({"Per1": [5.5, 7], "Dbp": [9, np.nan]}, ["a", "b"]), scale="log2")
    assert (seen.summary()["missing_values"], seen.summary()["clock_genes"]) == (1, "2 of 10")
    assert [ax.get_ylabel() for ax in seen.plot().axes] == ["Genes detected"]
