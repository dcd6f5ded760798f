import numpy as np
import pandas as pd
import pytest

from genedial import InputError, read
from genedial.io import load


def codes(path):
    return pd.read_csv(path, skiprows=26).dropna()


def test_one_sample_is_set_against_its_housekeepers(formats):
    path = formats / "nanostring_single.RCC"
    data, table = read(path), codes(path)
    genes = table[table["CodeClass"].isin(["Endogenous", "Housekeeping"])]
    logged = np.log2(genes["Count"] + 1)
    assert data.genes.tolist() == genes["Name"].tolist()
    expected = logged - logged[genes["CodeClass"] == "Housekeeping"].mean()
    np.testing.assert_allclose(data.values[0], expected)
    assert read(path, scale="none").values[0].tolist() == genes["Count"].tolist()


def test_a_plexset_file_holds_eight_samples(formats):
    path = formats / "nanostring_plexset.RCC"
    values, table = load(path).values, codes(path)
    assert values.shape == (8, 72)
    for number in range(1, 9):
        own = table[table["CodeClass"] == f"Endogenous{number}s"].set_index("Name")["Count"]
        assert values.loc[f"nanostring_plexset_{number}"].to_dict() == own.to_dict()


def test_a_folder_of_lanes(file):
    lane = "<Sample_Attributes>\nID,01\n</Sample_Attributes>\n<Code_Summary>\n"
    lane += "CodeClass,Name,Accession,Count\nEndogenous,PER1,x,{}\nHousekeeping,ACTB,x,{}\n"
    file(lane.format(7, 1) + "</Code_Summary>\n", "run/a.RCC")
    folder = file(lane.format(15, 7) + "</Code_Summary>\n", "run/b.RCC").parent
    assert read(folder).to_frame()["PER1"].to_dict() == {"a": 2, "b": 1}
    with pytest.raises(InputError, match="cut short"):
        read(file(lane.format(1, 1)))
