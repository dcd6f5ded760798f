import gzip

import pandas as pd
import pytest

from genedial import InputError, read
from genedial.io import load

MATRIX = """!Series_title\t"x"
!Sample_title\t"one"\t"two"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"time: 08:30"\t"subject: B"
!Sample_characteristics_ch1\t"subject: A"\t"time: 20:00"
!Sample_characteristics_ch1\t""\t"note: late"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
406\t5.5\tnull
5187\t7.5\t8.5
!series_matrix_table_end
"""


@pytest.mark.parametrize(("series", "shape"), [("GSE19161", (61, 658)), ("GSE51280", (24, 123))])
def test_a_series_matrix_matches_pandas(series, shape, formats, same):
    path = formats / f"{series}_series_matrix.txt.gz"
    raw = load(path)
    same(raw, pd.read_csv(path, sep="\t", comment="!", index_col=0).rename(index=str))
    assert (raw.values.shape, raw.species) == (shape, "human")


def test_soft_gives_the_matrix_and_its_platforms_genes(formats):
    family = formats / "GSE51280_family.soft.gz"
    soft, matrix = load(family), load(formats / "GSE51280_series_matrix.txt.gz", gene_map=family)
    pd.testing.assert_frame_equal(soft.values, matrix.values, check_like=True)
    pd.testing.assert_frame_equal(soft.samples, matrix.samples)
    assert soft.to_dataset().select(["ADM"]).genes.tolist() == ["22"]
    assert sorted(soft.symbols) == sorted(matrix.symbols)
    assert soft.symbols[:3] == ["ACTR3B", "ADHFE1", "ADM"]


def test_characteristics_are_read_by_key(file):
    data = read(file(MATRIX))
    assert data.time.tolist() == [8.5, 20]
    assert data.samples["subject"].tolist() == ["A", "B"]
    assert data.samples["note"].isna().tolist() == [True, False]


def test_numbered_rows_are_not_entrez_ids(file):
    assert read(file(MATRIX)).panel(["BMAL1", "PER1"])[1].missing == ["BMAL1", "PER1"]


def test_a_users_sheet_adds_to_the_series_own(file):
    data = read(file(MATRIX), samples=file("sample,Time\nGSM2,2\nGSM1,1\n", "s.csv"))
    assert (data.time.tolist(), data.samples["subject"].tolist()) == ([1, 2], ["A", "B"])


def test_an_rna_seq_series_says_where_its_counts_are_and_serves_as_their_sheet(formats, file):
    series = formats / "GSE99709_series_matrix.txt.gz"
    with pytest.raises(InputError, match=r"GSE99709_Stat3RNA-Seq-counts\.csv\.gz"):
        load(series)
    data = read(file("gene,EC2_6,EV2_6\nPer1,100,200\nDbp,5,6\n"), samples=series)
    assert data.samples["treated with"].tolist() == ["100ng/ul CNTF", "Vehicle"]


@pytest.mark.parametrize("name", ["GSE51280_series_matrix.txt.gz", "GSE51280_family.soft.gz"])
def test_a_file_cut_short_is_refused(name, formats, file):
    lines = gzip.decompress((formats / name).read_bytes()).splitlines(keepends=True)
    with pytest.raises(InputError, match="cut short"):
        load(file(b"".join(lines[:-20])))


def test_a_family_on_two_platforms_asks_for_one(file):
    sample = "^SAMPLE = GSM{0}\n!Sample_platform_id = GPL{0}\n!sample_table_begin\n"
    sample += "ID_REF\tVALUE\tCALL\np{0}\t{0}.5\tP\n!sample_table_end\n"
    path = file("^SERIES = GSE1\n" + sample.format(1) + sample.format(2))
    with pytest.raises(InputError, match="GPL1, GPL2; give `layer="):
        load(path)
    assert load(path, layer="GPL2").values.to_dict() == {"p2": {"GSM2": 2.5}}


def series(**facts):
    facts = {"geo_accession": ["GSM1", "GSM2"], **facts}
    rows = [f'!Sample_{key}\t"{first}"\t"{second}"\n' for key, (first, second) in facts.items()]
    table = "ID_REF\tGSM1\tGSM2\nPer1\t5.5\t7\n"
    return f"{''.join(rows)}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


@pytest.mark.parametrize("joint", ["; ", ", ", ";"])
def test_characteristics_packed_in_one_cell(joint, file):
    cells = [joint.join(["tissue: liver, left", f"time: {t}", "sex: M"]) for t in ("8:30", "20:00")]
    data = read(file(series(characteristics_ch1=cells)))
    assert data.time.tolist() == [8.5, 20]
    assert data.samples.loc["GSM1", ["tissue", "sex"]].tolist() == ["liver, left", "M"]


def test_times_in_titles_and_line_breaks_in_a_submitters_text(file):
    text = series(
        title=["liver ZT2, rep1", "liver ZT14, rep1"], protocol=["cut,\rthen, dried\r"] * 2
    )
    assert read(file(text)).time.tolist() == [2, 14]


def test_probes_match_their_platform_in_any_letter_case(file):
    text = (
        "^PLATFORM = P\n!platform_table_begin\nID\tSymbol\n1_at\tPER1\n!platform_table_end\n"
        "^SAMPLE = G\n!Sample_platform_id = P\n!sample_table_begin\nID_REF\tVALUE\n1_AT\t2.5\n"
        "!sample_table_end\n"
    )
    assert load(file(text)).symbols == ["PER1"]


def test_a_dataset_has_its_sheet_in_subsets(file):
    subsets = [("time", "6 h", "GSM2"), ("time", "18 h", "GSM1"), ("individual", "A", "GSM1,GSM2")]
    text = "^DATABASE = Geo\n^DATASET = GDS1\n!dataset_sample_organism = Mus musculus\n"
    for kind, label, members in subsets:
        text += f"^SUBSET = s\n!subset_description = {label}\n!subset_sample_id = {members}\n"
        text += f"!subset_type = {kind}\n"
    text += (
        "!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\tGSM2\tGene ID\n7\tPer1\t5.5\tnull\t18626\n"
    )
    data = read(file(f"{text}8\tDbp\t6.5\t7\t13170\n!dataset_table_end\n"))
    assert (data.time.tolist(), data.names.tolist()) == ([18, 6], ["Per1", "Dbp"])
    assert (data.samples["subject"].tolist(), data.species) == (["A", "A"], "mouse")
    with pytest.raises(InputError, match="cut short"):
        read(file(text))
