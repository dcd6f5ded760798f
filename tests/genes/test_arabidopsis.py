import pytest

from genedial.genes import match, same_gene, species_of


@pytest.mark.parametrize(
    ("names", "species"),
    [
        (["At2g46830", "AT1G01060.1", "ATCG00020"], "arabidopsis"),
        (["CCA1", "LHY", "PRR7", "ELF3"], "arabidopsis"),
        (["ELF3", "ELF4", "PRR5", "PRR7"], None),
    ],
)
def test_species(names, species):
    assert species_of(names) == species


def test_codes_and_symbols_name_one_gene():
    found = match(["TOC1", "AT2G46830", "LHY"], ["gene:at5g61380", "cca1", "AT1G01070"])
    assert found.columns == ((0,), (1,), ())
    assert same_gene(["AT5G61380.1", "AT5G61380.2", "AT5G61390"])[0].tolist() == [0, 0, 1]


def test_a_plant_has_no_orthologues_in_a_mammal():
    found = match(["ELF3"], ["AT2G25930", "AT2G46830"], species="human", orthologues=True)
    assert found.missing == ["ELF3"]
