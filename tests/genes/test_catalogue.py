import pandas as pd
import pytest

from genedial.genes import gene_share, species_of

CLOCK = ["Per1", "Per2", "Per3", "Cry1", "Cry2", "Dbp", "Tef", "Hlf", "Nr1d1", "Clock"]


@pytest.mark.parametrize(
    ("names", "species"),
    [
        (["ENSG00000133794.18"], "human"),
        (["ENSMUSG00000055116", "ENSMUSG99999999999"], "mouse"),
        (["406", "5187", "8864"], "human"),
        (["11865", "18626", "18627"], "mouse"),
        ([*CLOCK, "TRP53", "CYP2D22", "H2-K1"], "mouse"),
        ([*CLOCK, "Znf91", "Cyp3a4", "Hla-a"], "human"),
        (CLOCK, None),
        ([gene.upper() for gene in CLOCK], None),
        ([*CLOCK, "ENSG00000133794"], None),
        (["Trp53", "Cyp2d22", "H2-K1", "ZNF91", "CYP3A4", "HLA-A"], None),
        ([str(row) for row in range(2000)], None),
        ([], None),
    ],
)
def test_the_species_comes_from_identifiers_not_letter_case(names, species):
    assert species_of(names) == species


def test_symbols_and_ensembl_ids_count_as_genes_and_numbers_do_not():
    assert gene_share(["Arntl", "ENSG00000133794.18", "406", "liver 1"]) == 0.5


@pytest.mark.parametrize(
    ("name", "species"),
    [
        ("mouse-atlas-deota", "mouse"),
        ("mouse-liver-ko-weger", "mouse"),
        ("human-muscle-lundell", "human"),
        ("human-mucosa-bjarnason", None),
        ("yeast-spellman", None),
    ],
)
def test_real_studies_show_their_species_despite_strays(study, name, species):
    strays = pd.Index(["Trp53", "ENSMUSG00000055116", "ZNF91", "ENSG00000133794"])
    assert species_of(study(name).genes.append(strays)) == species
