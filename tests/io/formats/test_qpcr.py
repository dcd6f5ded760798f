import numpy as np
import pandas as pd
import pytest

from genedial import InputError, read
from genedial.io import load


def test_quantstudio_averages_replicates_and_leaves_out_controls(formats):
    path = formats / "qpcr_quantstudio.txt"
    wells = pd.read_csv(path, sep="\t", skiprows=377, na_values="Undetermined")
    expected = wells[wells["Task"] == "UNKNOWN"].groupby("Sample Name")["CT"].mean()
    assert load(path).values["RNase P"].to_dict() == pytest.approx(expected.to_dict())
    levels = read(path).to_frame()["RNase P"]
    assert levels["10K"] - levels["5K"] == pytest.approx(1, abs=0.05)  # twice the RNA


@pytest.mark.parametrize("name", ["qpcr_biorad_cfx.csv", "qpcr_lightcycler_Cq.txt.gz"])
def test_a_file_without_genes_asks_for_a_plate_map(name, formats):
    with pytest.raises(InputError, match="`plate_map="):
        load(formats / name)


def test_wells_with_two_dyes_need_a_gene_for_each(formats, file):
    path = formats / "qpcr_biorad_cfx.csv"
    with pytest.raises(InputError, match="needs a column `dye`"):
        load(path, plate_map=file("well,gene\nA1,Per1\n"))
    values = load(path, plate_map=file("Dye,Gene\nfam,Per1\nVIC,Actb\n")).values
    expected = pd.read_csv(path).pivot_table("Cq", "Sample", "Fluor", sort=False)
    assert values.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(values[["Per1", "Actb"]], expected[["FAM", "VIC"]])


def test_a_plate_map_names_samples_and_brings_their_sheet(formats, file):
    plate = file("well,sample,gene,time\nA01,w,Per1,0\nA02,x,Per1,4\nA03,y,Per1,16\n")
    data = read(formats / "qpcr_lightcycler_Cq.txt.gz", plate_map=plate, scale="none")
    assert data.to_frame()["Per1"].to_dict() == pytest.approx({"w": 14.98, "x": 16.65, "y": 18.51})
    assert data.time.tolist() == [0, 4, 16]


def test_undetermined_and_omitted_wells_are_missing_not_zero(file):
    wells = ["A1;a;Per1;20,5;false", "A2;a;Per1;Undetermined;false", "A3;a;Per1;35;true"]
    wells += ["A4;b;Per1;Undetermined;false", "A5;b;Per1;0;false"]
    raw = load(file("\n".join(["Well;Sample Name;Target Name;CT;Omit", *wells])))
    np.testing.assert_array_equal(raw.values["Per1"], [20.5, np.nan])


def test_only_controls_are_left_out_by_their_type(file):
    wells = "Well,Sample,Target,Type,Cq,Time\nA1,a,Per1,post-op,20,4\nA2,b,Per1,Pos Ctrl-1,9,\n"
    data = read(file(wells))
    assert data.samples["time"].to_dict() == {"a": 4}


def test_a_sample_may_be_spread_over_plates(file):
    file("Well,Sample,Target,Cq\nA1,a,Per1,20\n", "run/1.csv")
    folder = file("Well,Sample,Target,Cq\nA1,a,Dbp,25\n", "run/2.csv").parent
    assert load(folder).values.loc["a"].to_dict() == {"Per1": 20, "Dbp": 25}


def test_ct_beside_a_column_of_values_is_circadian_time(file):
    raw = load(file("sample,gene,CT,expression\na,Per1,18,5.5\nb,Per1,22,6.5\n"))
    assert (raw.scale, raw.values["Per1"].tolist()) == ("auto", [5.5, 6.5])


def test_rotor_gene_tubes_are_wells(file):
    rows = ["No.;Colour;Name;Type;Ct", "1;255;a;Unknown;22,5", "2;9;b;Unknown;24", "3;9;c;NTC;38"]
    rows.append("4;9;a;Unknown;22,5")
    plate = file("No.,gene\n1.0,PER1\n2.0,Per1\n3.0,Per1\n4.0,Per1\n", "map.csv")
    assert load(file("\n".join(rows)), plate_map=plate).values.to_dict() == {
        "Per1": {"a": 22.5, "b": 24}
    }


def plate(odd):
    """Six samples that differ in loading, in duplicate; ``odd`` is the wells of the last Actb."""
    wells = [
        (s, g, ct + s / 2 + d)
        for s in range(6)
        for g, ct in (("Per1", 25), ("Actb", 15))
        for d in (-0.1, 0.1)
    ]
    wells = wells[:-2] + [(5, "Actb", ct) for ct in odd]
    rows = [f"A{i},s{sample},{gene},{ct}" for i, (sample, gene, ct) in enumerate(wells, 1)]
    return "\n".join(["Well,Sample,Target,Cq", *rows])


@pytest.mark.parametrize(
    ("odd", "expected", "note"),
    [
        ([17.3, 17.7], 17.5, "Technical replicates are averaged"),
        ([34, 17.5], 17.5, "A23 (Actb in s5: Cq 34.0 beside 17.5)"),
        ([17.5, 9], 17.5, "A24"),
        ([20, 28, 20.2], 20.1, "A24"),
        ([15.5, 19.5], np.nan, "Left blank, as the wells disagree: Actb in s5"),
    ],
)
def test_a_well_that_contradicts_its_replicates_is_named(odd, expected, note, file):
    raw = load(file(plate(odd)))
    assert raw.values.loc["s5", "Actb"] == pytest.approx(expected, nan_ok=True)
    assert note in raw.notes[0]


def test_so_is_a_plate_that_contradicts_another(file):
    file(plate([17.5]), "run/first.csv")
    raw = load(file(plate([33]), "run/second.csv").parent)
    assert (raw.values.loc["s5", "Actb"], "second.csv (Actb in s5" in raw.notes[0]) == (17.5, True)
