import numpy as np
import pytest

from genedial import InputError, read
from genedial.io import load


def test_columns_fixed_by_the_sample_are_its_sheet(file):
    text = "sample,time,gene,value\na,4,Per1,5.5\nb,16,Dbp,7.5\nb,16,Per1,6.5\n"
    data = read(file(text))
    np.testing.assert_array_equal(data.values, [[5.5, np.nan], [6.5, 7.5]])
    assert data.time.tolist() == [4, 16]


def test_samples_may_be_told_by_their_design(file):
    data = read(file("gene,subject,time,tpm\nPer1,A,4,100\nPer1,B,4,200\nPer1,A,8,300\n"))
    assert data.samples.index.tolist() == ["A_4", "B_4", "A_8"]
    assert data.samples["subject"].tolist() == ["A", "B", "A"]


def test_several_columns_of_values_ask_for_one(file):
    path = file("sample,gene,count,tpm\na,Per1,1,2\nb,Per1,3,4\n")
    with pytest.raises(InputError, match="`layer="):
        load(path)
    assert load(path, layer="tpm").values["Per1"].tolist() == [2, 4]


def test_two_values_for_one_cell_are_refused(file):
    with pytest.raises(InputError, match="more than one value of Per1 in sample a"):
        load(file("sample,gene,value\na,Per1,1\na,Per1,2\n"))


def test_a_wide_table_with_a_sample_called_sample_is_not_pivoted(file):
    path = file("gene,sample,control\nPer1,1.5,2\nDbp,3.5,4\n")
    with pytest.raises(InputError, match="`format=table"):
        load(path)
    assert load(path, format="table").values.index.tolist() == ["sample", "control"]


@pytest.mark.parametrize(("other", "genes"), [("", ["Dl"]), ("a,dl,7\n", ["Dl", "dl"])])
def test_a_gene_in_two_cases_is_one_unless_a_sample_has_both(tmp_path, other, genes):
    (tmp_path / "long.csv").write_text(f"sample,gene,value\na,Dl,1\nb,Dl,2\nc,dl,3\n{other}")
    assert load(tmp_path / "long.csv").values.columns.tolist() == genes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample,gene,time\na,Per1,0\nb,Per1,4\na,Dbp,0\n", "no column of values"),
        ("gene,time,replicate\nPer1,0,1\nPer1,4,1\nDbp,0,1\n", "no column of values"),
        ("sample,gene,value\na,,1.5\nb,,2\na,,3\n", "every row of the table lacks its gene"),
        ("sample,gene,value\na,Per1,1.5\n,Per1,2\n", "row 2 of the table lacks its sample"),
    ],
)
def test_what_a_long_table_lacks_is_named(text, cause, file, cli):
    with pytest.raises(InputError, match=cause):
        load(path := file(text))
    assert cause in cli("inspect", path).err


def test_counts_with_points_between_thousands_are_asked_about(file):
    path = file("sample;gene;count\na;Per1;561\nb;Per1;1.130\n")
    with pytest.raises(InputError, match="decimals or thousands"):
        load(path)
    assert load(path, decimal="comma").matrix.ravel().tolist() == [561, 1130]
