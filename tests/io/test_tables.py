"""Sample sheets, lists of genes, maps and workbooks."""

import datetime

import pandas as pd
import pytest
from openpyxl import Workbook

from genedial import InputError, read
from genedial.io import load, read_genes, read_table

CLEAN = "sample,time,subject\n001,08:30,Müller\nNA,20:00,\n#3,ZT4,1e5\n"
CELLS = [["001", "08:30", "Müller"], ["NA", "20:00", "?"], ["#3", "ZT4", "1e5"]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("Samples of 2024\n\n" + CLEAN + ",,\n,,\n", "utf-8"),
        ("Exported by,me\nDate,today\n\n" + CLEAN, "utf-8"),
        ("Who,When,Whose\n" + CLEAN, "utf-8"),
        (CLEAN.replace(",\n", "\n").replace(",", ", "), "utf-8"),
        (CLEAN.removeprefix("sample,"), "utf-8"),
        (CLEAN.replace("ü", "u\u0308"), "utf-8"),
    ],
)
def test_a_sheet_as_people_save_it(text, encoding, file):
    sheet = read_table(file(text, encoding=encoding))
    assert sheet.columns.tolist() == ["sample", "time", "subject"]
    assert sheet.fillna("?").to_numpy().tolist() == CELLS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample,time\na,1\nb,8,5\nc,2\n", "line 3: it has 3 cells"),
        ("sample,time\na,8,5\nb,9,5\n", "line 2: it has 3 cells"),
        ("sample,time,time\na,1,2\nb,3,4\n", "more than one column named time"),
        ("sample,time\na,1\n", "no row for b"),
        ("sample,time\na,1\nb,2\nb,3\n", "lists b more than once"),
    ],
)
def test_a_faulty_sheet_is_named(text, message, file):
    with pytest.raises(InputError, match=message):
        read(file("gene,a,b\nPer1,5.5,6.5\n"), samples=file(text, "s.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "Per1\r\nDbp\r\n\r\nPer1\r\n",
        "\ufeffPer1, Dbp",
        "Per1 Dbp",
        "# my panel\nGene\nPer1\nDbp\n",
        '"","x"\n"1","Per1"\n"2","Dbp"\n',
        "rank;Gene Symbol;p\n1;Per1;0,1\n2;Dbp;0,2\n",
    ],
)
def test_a_list_of_genes_as_people_save_it(text, file):
    assert read_genes(file(text)) == ["Per1", "Dbp"]


@pytest.mark.parametrize(
    "text",
    [
        "1_at\tPER1\n2_at\tDBP\n",
        "1_AT\tPER1\n2_AT\tDBP\n",
        "ID\tgene_assignment\n1_at\tN // MIR6883 // x /// N // PER1 // y\n2_at\tN // DBP // z\n",
        "Symbol,Entrez,Probe\nPER1,5187,1_at\nDBP,1628,2_at\nCRY1,1,4_at\n",
        "#ID = probe\nID\tTitle\tGene Symbol\n1_at\tperiod\tPER1\n2_at\tD-box\tDBP\n3_at\t\t---\n",
        "ID\tgene_assignment\n1_at\tNM_1 // PER1 // period\n2_at\tNM_2 // DBP // D-box\n",
    ],
)
def test_probe_maps(text, file):
    path = file("probe,a\n1_at,5.5\n2_at,6.5\n3_at,7.5\n")
    assert load(path, gene_map=file(text, "map.txt")).symbols == ["PER1", "DBP", ""]


def test_a_first_row_with_a_word_like_a_headers_is_not_the_header(file):
    assert read_table(file("id,platform,time\na,array,4\nb,array,8\n")).shape == (2, 3)


def test_a_map_of_another_platform_is_refused(file):
    with pytest.raises(InputError, match="none of the data's identifiers"):
        load(file("probe,a\n1_at,5.5\n"), gene_map=file("probe,gene\nILMN_1,PER1\n", "map.csv"))


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_one_workbook_with_notes_values_and_samples(tmp_path):
    path = tmp_path / "x.xlsx"
    times = [datetime.time(8, 30), datetime.timedelta(hours=32)]
    book = workbook(
        path,
        notes=[["By", "me"], ["On", "Monday"]],
        liver=[[], [None, "gene", 101, "b"], [None, "Per1", 5.5, 6], [None, "Dbp", "7.5", None]],
        samples=[[], ["sample", "time", "subject"], [101, times[0], "A"], ["b", times[1]]],
    )
    book["samples"].merge_cells("C3:C4")
    book.save(path)
    data = read(path, samples=path)
    assert data.to_frame().fillna(0).to_dict("list") == {"Per1": [5.5, 6], "Dbp": [7.5, 0]}
    assert data.time.tolist() == [8.5, 32]
    assert data.samples["subject"].to_dict() == {"101": "A", "b": "A"}


def test_several_sheets_of_values_ask_for_one(tmp_path):
    path = tmp_path / "x.xlsx"
    workbook(path, liver=[["gene", "a"], ["Per1", 1]], lung=[["gene", "a"], ["Per1", 2]])
    with pytest.raises(InputError, match=r"liver, lung\. Name one with `layer="):
        load(path)
    assert load(path, layer="lung").values.iloc[0, 0] == 2


def test_a_symbol_that_became_a_date_in_a_workbook_is_matched(tmp_path):
    workbook(tmp_path / "x.xlsx", a=[["gene", "a"], [datetime.date(2024, 9, 7), 5.5], ["PER1", 1]])
    assert read(tmp_path / "x.xlsx", scale="log2").panel(["SEPTIN7"])[0].item() == 5.5


def test_a_clinical_table_in_parquet_is_text(file):
    pytest.importorskip("pyarrow")
    table = pd.DataFrame({"sample": ["001", "b"], "days": [30.0, None]})
    assert read_table(file(table.to_parquet())).fillna("").to_dict("list") == {
        "sample": ["001", "b"],
        "days": ["30", ""],
    }


@pytest.mark.parametrize("form", [dict, pd.Series, lambda genes: pd.Series(genes).to_frame("gene")])
def test_a_map_in_memory(form, file):
    path = file("probe,a\n1_at,5.5\n2_at,6.5\n3_at,7.5\n")
    genes = form({"1_at": "PER1", "2_at": "DBP", "3_at": None})
    assert load(path, gene_map=genes).symbols == ["PER1", "DBP", ""]
    assert "look like an array's probes" in load(path).notes[0]


def test_a_probe_of_two_genes_serves_where_nothing_else_does(file):
    genes = file("1_at\tTHRA\n1_at\tNR1D1\n2_at\tTHRA\n", "map.txt")
    data = read(file("probe,a\n1_at,5.5\n2_at,6.5\n"), gene_map=genes)
    values, found = data.panel(["NR1D1", "THRA"])
    assert (values.tolist(), found.how) == ([[5.5, 6.5]], ("shared probe", "name"))


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    path = tmp_path / "x.xlsx"
    book = workbook(path, old=[["gene", "a"], ["Per1", 1]], lung=[["gene", "a"], ["Per1", 2]])
    book["old"].sheet_state = "hidden"
    book.save(path)
    assert (load(path).matrix.item(), load(path, layer="old").matrix.item()) == (2, 1)


def test_windows_text_whose_first_accent_comes_late(file):
    rows = [f"s{i},{'x' * 100}" for i in range(4000)] + ["a,Müller", "b,Möller"]
    sheet = read_table(file("\r\n".join(["sample,subject", *rows]), encoding="cp1252"))
    assert sheet.to_numpy().tolist() == [row.split(",") for row in rows]


def test_text_in_no_known_encoding_is_refused(file):
    with pytest.raises(InputError, match="is not text in UTF-8"):
        read_table(file(b"sample,subject\na,\x81\x8d\x90\n"))


def test_a_title_below_an_r_header_is_no_gene(file):
    raw = load(file("a\tb\nLiver run 2\t\t\nPer1\t5.1\t6.2\nDbp\t4.1\t5.5\nPer2\t3.3\t4.4\n"))
    assert raw.genes.tolist() == ["Per1", "Dbp", "Per2"] and raw.samples is None
