import bz2
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from genedial import InputError, read
from genedial.io import load, table_bytes
from genedial.io.table import matrix


def tsv(table):
    return table.to_csv(sep="\t", lineterminator="\n")


def grouped(table):
    text = table.to_csv(sep=";", float_format="{:,.3f}".format)
    return text.translate(str.maketrans(",.", ".,"))


SAVED = {
    "csv": lambda t: t.to_csv(),
    "decimal commas": lambda t: t.to_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda t: t.to_csv(decimal=","),
    "points between thousands": grouped,
    "commas between thousands": lambda t: t.to_csv(float_format="{:,.3f}".format),
    "all quoted": lambda t: t.to_csv(quoting=1),
    "R's write.csv": lambda t: t.rename_axis("").to_csv(quoting=2, na_rep="NA"),
    "R's write.table": lambda t: t.to_csv(sep=" ", index_label=False, quoting=2, na_rep="NA"),
    "no first name": lambda t: t.to_csv(sep="\t", index_label=False),
    "row numbers": lambda t: t.reset_index().to_csv(),
    "numbered rows": lambda t: (
        t.reset_index().rename(index=lambda i: i + 1).to_csv(index_label="No")
    ),
    "header ends in a tab": lambda t: tsv(t).replace("\n", "\t\n", 1),
    "no first name, last tab": lambda t: tsv(t).replace("\n", "\t\n", 1).removeprefix("gene\t"),
    "rows end in a tab": lambda t: tsv(t).replace("\n", "\t\n"),
    "CRLF": lambda t: tsv(t).replace("\n", "\r\n"),
    "CR": lambda t: tsv(t).replace("\n", "\r"),
    "title": lambda t: "Liver, 2024,,,\n,,,\n" + t.to_csv(),
    "details": lambda t: "Exported by\tme\nRows\t4\n\n" + tsv(t),
    "comments": lambda t: "# made by a, b, c, d\n" + t.to_csv() + "# the end\n",
    "sep line": lambda t: "sep=;\n" + t.to_csv(sep=";"),
    "group names": lambda t: "\tWT\tWT\tKO\n" + tsv(t),
    "units": lambda t: tsv(t).replace("\n", "\n\tTPM\tTPM\tTPM\n", 1),
    "empty rows": lambda t: tsv(t).replace("\nPer1", "\n\n\t\t\t\n  \nPer1") + "\n\n",
    "totals": lambda t: tsv(t) + "Total\t1\t2\t3\n",
    "spaces": lambda t: t.to_csv().replace(",", " , "),
    "exponents": lambda t: t.to_csv(float_format="%.6E"),
    "minus sign": lambda t: tsv(t).replace("-", "−"),
    "spreadsheet error": lambda t: t.to_csv(na_rep="#N/A"),
    "capitals": lambda t: tsv(t).replace("gene", "GENE"),
    "annotation": lambda t: tsv(t.assign(Length=900, note="a, b").iloc[:, [3, 0, 4, 1, 2]]),
    "genes last": lambda t: t.assign(gene=t.index).to_csv(index=False),
    "genes last, unnamed": lambda t: t.assign(**{"": t.index}).to_csv(index=False),
    "a pasted carriage return": lambda t: tsv(t).replace("\ta\t", "\ta\r\t"),
    "turned": lambda t: t.T.to_csv(),
    "long": lambda t: t.reset_index().melt("gene", var_name="Sample").to_csv(index=False),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_saved_in_an_ordinary_way_reads_as_the_clean_one(way, table, file, same):
    same(load(file(SAVED[way](table))), table)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["x.tsv", "x.tsv.gz"])
def test_encodings(encoding, name, table, file, same):
    same(load(file(tsv(table), name, encoding)), table)


def test_compression_is_told_by_content(table, file, same):
    content, archive = tsv(table).encode(), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("x.tsv", content)
    for packed in bz2.compress(content), lzma.compress(content), archive.getvalue():
        same(load(file(packed)), table)
        with pytest.raises(InputError):
            load(file(packed[:-20]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("gene,a,b\n", "no rows"),
        ("gene,a,b\nPer1,1,2\nDbp,about 3,4\n", "line 3, column a, 'about 3'"),
        ("gene,a,b\nPer1,1,2\nDbp,3\n", "line 3: it has 2 cells"),
        ("gene,a,b\nPer1,1,2\nPer2,1,2\nDbp,3,5,4\n", "line 4: it has 4 cells"),
        ("gene,a,b\nPer1,1,2,3\nDbp,4,5,6\n", "line 2: it has 4 cells"),
        ("gene,a,,c\nPer1,1,2,3\n", "column 3 has values but no name"),
        ('gene,a\n"Per1,1\nDbp,2\n', "quote is never closed"),
        ("Per1,7.31,6.25,8.1\nDbp,4.5,5.5,6.5\n", "no header"),
        ("a,b\n1.5,2.5\n3.5,4.5\n", "no column of gene or sample names"),
        ("gene\ta\tb\nPer1\t1,234\t567\n", "`decimal="),
        ("gene;a;b\nPer1;1.234;567\n", "`decimal="),
        ("gene;a;b\nPer1;1,5;2,5\nDbp;3.5;4,5\n", "'3.5', is not a number"),
        (",age,m1,m2\np1,50,1.5,2.5\n", "`genes_in="),
    ],
)
def test_what_cannot_be_read_surely_is_refused_with_its_cause(text, message, file):
    with pytest.raises(InputError, match=message):
        load(file(text))


def test_options_settle_what_is_ambiguous(file):
    path = file("gene\ta\tb\nPer1\t1,234\t567\n")
    assert load(path, decimal="point").values.iloc[0, 0] == 1234
    assert load(path, decimal="comma").values.iloc[0, 0] == 1.234
    path = file(",age,m1,m2\np1,50,1.5,2.5\n")
    assert load(path, genes_in="columns").values.columns.tolist() == ["m1", "m2"]
    with pytest.raises(InputError, match="must be one of"):
        load(path, format="tsv")


def test_a_column_blank_for_its_first_thousand_rows_is_numeric(file):
    rows = [f"g{i}\t1.5\t{'' if i < 1000 else 2.5}" for i in range(1100)]
    values = load(file("\n".join(["gene\ta\tb", *rows]))).values
    assert values.loc["b"].isna().sum() == 1000
    assert values.loc["b"].sum() == 250


def test_names_stay_text(file):
    sheet = file("Sample,Time\n1e5,3\nextra,9\nNA,2\n001,1\n", "sheet.csv")
    data = read(file("gene,001,NA,1e5\nNA,1,2,3\n007,4,5,6\n"), samples=sheet, scale="none")
    assert data.samples.index.tolist() == ["001", "NA", "1e5"]
    assert data.genes.tolist() == ["NA", "007"]
    assert data.time.tolist() == [1, 2, 3]


def test_samples_in_rows_bring_their_own_sheet(file):
    text = "id,subject,Time,Per1,Dbp\ns1,007,08:30,5.5,6\ns2,007,20:00,7,8.5\n"
    data = read(file(text))
    assert data.genes.tolist() == ["Per1", "Dbp"]
    assert data.time.tolist() == [8.5, 20]
    assert data.samples["subject"].tolist() == ["007", "007"]


@pytest.mark.parametrize("subject", ["A", "7"])
def test_subject_and_time_can_stand_for_a_samples_name(subject, file):
    data = read(file(f"subject,time,Per1,Dbp\n{subject},0,5.5,6\n{subject},12,7,8.5\n"))
    assert data.samples["subject"].to_dict() == {f"{subject}_0": subject, f"{subject}_12": subject}
    assert data.time.tolist() == [0, 12]


def test_rows_may_be_named_by_their_times(file):
    data = read(file("Time,Per1,Dbp\n0,5.5,6\n0,5,6\n0.5,7,8.5\n12,7,8\n"))
    assert (data.time.tolist(), data.genes.tolist()) == ([0, 0, 0.5, 12], ["Per1", "Dbp"])


def test_the_sheet_shows_the_orientation_of_unknown_names(file):
    sheet = file("sample,time\np1,0\np2,4\n", "sheet.csv")
    assert load(file(",m1,m2,m3\np1,1,2,3\np2,4,5,6\n"), samples=sheet).values.shape == (2, 3)


@pytest.mark.parametrize("header", ["sample,s1,s2", ",C2,C3"])
def test_a_misleading_header_does_not_turn_the_table(header, file):
    assert load(file(f"{header}\n1_at,1,2\n2_at,3,4\n3_at,5,6\n")).values.shape == (2, 3)


def test_rows_about_the_samples_are_their_sheet(file):
    data = read(file("gene,a,b\ntime,4,16\ncondition,WT,KO\nPer1,5.5,6\nDbp,7,8.5\n"))
    assert data.genes.tolist() == ["Per1", "Dbp"]
    assert data.time.tolist() == [4, 16]
    assert data.samples["condition"].tolist() == ["WT", "KO"]


def test_a_column_of_symbols_matches_genes_while_ids_stay(file):
    data = read(file("probe,Gene Symbol,a\n1_at,PER1,5.5\n2_at,PER1,7.5\n3_at,---,9\n"))
    assert data.genes.tolist() == ["1_at", "2_at", "3_at"]
    assert data.panel(["PER1"])[0].item() == 6.5


def test_descriptions_do_not_displace_entrez_ids(file):
    data = read(
        file("entrez,gene name,a\n5187,period 1,5.5\n1628,D-box binding,7.5\n406,ARNT like,9\n")
    )
    assert data.panel(["PER1"])[0].item() == 5.5


def test_a_fault_in_a_late_block_is_named_by_its_line(file, monkeypatch):
    monkeypatch.setattr(matrix, "BLOCK", 10)
    rows = [f"g{i},1.5,{'x' if i == 500 else 2}" for i in range(600)]
    with pytest.raises(InputError, match="line 502, column b"):
        load(file("\n".join(["gene,a,b", *rows])))


@pytest.mark.parametrize("name", ["human-blood-moller", "yeast-spellman", "mouse-liver-ko-weger"])
def test_real_tables_match_pandas(name, shared, same):
    folder = shared / "data" / name
    same(load(folder), pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0))


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("metacycle_CT_headers.csv", np.arange(18, 66)),
        ("metacycle_replicates.csv", np.arange(0, 48, 3).repeat(3)),
        ("jtk_ZT_rep_headers.txt", np.arange(0, 52, 4).repeat(2)),
        ("ejtk_ZT_headers.txt", np.arange(0, 48, 2)),
    ],
)
def test_tables_with_times_in_the_header(name, times, formats):
    expected = pd.read_csv(formats / name, sep="," if "csv" in name else "\t", index_col=0)
    data = read(formats / name, scale="none")
    assert data.time.tolist() == times.tolist()
    assert data.genes.tolist() == expected.index.astype(str).tolist()
    np.testing.assert_allclose(data.values.T, expected, rtol=1e-15)


NAME = st.text("abXY01 ,;\t\"'=+#<é", max_size=5).map(lambda text: f"n{text}x")


@given(
    genes=st.lists(NAME, min_size=1, max_size=5),
    samples=st.lists(NAME, min_size=1, max_size=4, unique=True),
    kind=st.sampled_from(["x.tsv", "x.csv", "x.tsv.gz", "x.xlsx"]),
)
def test_any_names_survive_writing_and_reading(genes, samples, kind, tmp_path_factory):
    assume(kind != "x.csv" or "\t" not in "".join(genes + samples))  # it might then be a TSV
    values = np.random.default_rng(0).integers(-99, 9999, (len(genes), len(samples))) / 4 + 0.01
    written = pd.DataFrame(values, pd.Index(genes, name="gene"), samples)
    path = tmp_path_factory.mktemp("names") / kind
    path.write_bytes(table_bytes(written.reset_index(), kind))
    found = load(path).values.T
    assert (found.index.tolist(), found.columns.tolist()) == (genes, samples)
    np.testing.assert_allclose(found, written, rtol=1e-12)


@pytest.mark.parametrize("title", ["tx_len", "transcript_count", "n_exons", "Score", "rank"])
def test_numbers_about_genes_are_no_sample(title, file):
    assert load(file(f"gene,a,b,{title}\nPer1,5,6,2\nDbp,7,8,3\n")).names.tolist() == ["a", "b"]
