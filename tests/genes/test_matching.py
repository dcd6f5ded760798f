from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genedial.errors import InputError
from genedial.genes import match, same_gene, symbols_of

MOUSE = ["Trp53", "Zfp36l3", "Cyp2d22", "H2-K1"]  # symbols that no human gene has had
HUMAN = ["ZNF91", "CYP3A4", "HLA-A", "CXCL8"]


@pytest.mark.parametrize(
    ("wanted", "spelled", "how"),
    [
        ("Arntl", "Bmal1", "former symbol"),
        ("Bmal1", "Arntl", "former symbol"),
        ("BMAL1", "ARNTL", "former symbol"),
        ("BMAL1", "ARNTL1", "alias"),
        ("CIART", "Gm129", "alias"),
        ("Gm129", "CIART", "alias"),
        ("CIART", "C1orf51", "former symbol"),
        ("PER1", " per1 ", "name"),
        ("BMAL1", "ENSG00000133794.18", "Ensembl id"),
        ("ENSG00000133794.2", "ENSG00000133794.18", "Ensembl id"),
        ("Bmal1", "ENSMUSG00000055116_Arntl", "Ensembl id"),
        ("BMAL1", "406", "Entrez id"),
        ("Bmal1", "11865", "Entrez id"),
        ("PER1", "PER1|5187", "name"),
        ("SEPTIN2", "2-Sep", "repaired date"),
        ("SEPT2", "Sep-02", "repaired date"),
        ("SELENOF", "15-Sep", "repaired date"),
        ("MARCHF5", "2024-03-05 00:00:00", "repaired date"),
        ("YAL001C", "yal001c", "name"),
        ("ENSRNOG00000014448", "ENSRNOG00000014448.7", "name"),
    ],
)
def test_a_gene_is_found_under_any_of_its_names(wanted, spelled, how):
    found = match([wanted], ["unrelated", spelled])
    assert (found.columns, found.how, found.found_as) == (((1,),), (how,), (spelled,))


def test_the_description_counts_each_route():
    found = match(
        ["BMAL1", "PER1", "PER2", "DBP", "TEF"],
        ["ARNTL", "PER1", "PER1", "PER2", "ENSG00000105516"],
    )
    assert found.describe() == (
        "Matched 4 of 5 genes: 2 by name, 1 by former symbol (BMAL1 as ARNTL), 1 by Ensembl id; "
        "1 averaged over several rows; missing: TEF."
    )
    assert found.to_frame()["rows"].tolist() == [1, 2, 1, 1, 0]


@pytest.mark.parametrize(
    ("symbol", "namesake"), [("DBP", "GC"), ("HLF", "EPAS1"), ("MCM2", "MCM7")]
)
def test_an_approved_symbol_beats_an_alias(symbol, namesake):
    assert match([symbol, namesake], [symbol]).columns == ((0,), ())


def test_a_former_symbol_beats_an_alias():
    assert match(["DELEC1", "BHLHE40"], ["DEC1"], species="human").columns == ((0,), ())


@pytest.mark.parametrize(
    ("name", "genes"), [("MUM1", ("IRF4", "PWWP3A")), ("1-Mar", ("MARCHF1", "MTARC1"))]
)
def test_an_ambiguous_name_is_reported_and_never_guessed(name, genes):
    for found in match(genes, [name]), match([name], genes):
        assert not any(found.columns)
        assert f"{name} ({genes[0]} or {genes[1]})" in found.describe()
    assert match([name], [name]).columns == ((0,),)


def test_an_alias_beside_the_symbol_is_another_gene():
    assert match(["BMAL1"], ["ARNTL1", "BMAL1"]).columns == ((1,),)
    assert match(["BMAL1"], ["ARNTL1", "JAP3"]).columns == ((),)


def test_rows_of_one_gene_are_grouped():
    names = ["Per1", "Tex19.1", "Per1.1", "ENSMUSG00000020893", "Tex19.2", "x", "x.1", "x", *MOUSE]
    group, genes = same_gene(names)
    assert group.tolist()[:8] == [0, 1, 0, 0, 2, 3, 4, 3]
    assert genes.tolist() == ["Per1", "Tex19.1", "Tex19.2", "x", "x.1", *MOUSE]


def test_one_id_among_shared_symbols_is_read_in_its_own_species():
    mixed = ["Arntl", "ENSMUSG00000020893.17", "Actb", "Dbp"]
    assert match(["Bmal1", "Per1"], mixed).columns == ((0,), (1,))
    assert match(mixed, ["Bmal1", "Per1"]).columns == ((0,), (1,), (), ())


def test_unknown_names_that_differ_in_case_stay_apart():
    assert match(["dpy", "Dpy", "DPY"], ["Dpy", "dpy"]).columns == ((1,), (0,), ())


def test_the_empty_y_copy_of_a_gene_is_left_out():
    assert match(["ASMT"], ["ENSG00000196433.13_PAR_Y", "ENSG00000196433.13"]).columns == ((1,),)


@pytest.mark.parametrize("rows", [range(1, 500), range(1, 45_000, 3), range(406, 412)])
def test_row_numbers_are_not_entrez_ids(rows):
    found = match(["BMAL1", "406"], list(map(str, rows)))
    assert found.columns == ((), (rows.index(406),))


@pytest.mark.parametrize("human", [["TP53", "BMAL1"], ["ENSG00000141510", "ENSG00000133794"]])
def test_orthologues_match_only_when_asked(human):
    refused = match(["Trp53", "Arntl"], human + HUMAN, species="mouse")
    assert refused.missing == ["Trp53", "Arntl"]
    assert "mouse genes, the data are human" in refused.describe()
    found = match(["Trp53", "Arntl"], human + HUMAN, species="mouse", orthologues=True)
    assert (found.columns, found.how) == (((0,), (1,)), ("orthologue", "orthologue"))
    assert match(human, ["Arntl", *MOUSE], orthologues=True).columns == ((1,), (0,))


def test_a_stated_species_counts_where_the_names_show_none():
    assert match(["PER1"], ["Per1"], species="human").columns == ((0,),)
    assert match(["PER1"], ["Per1"], species="human", available_species="mouse").missing
    with pytest.raises(InputError, match="human, mouse or arabidopsis"):
        match(["PER1"], ["Per1"], species="yeast")


def test_a_changed_list_is_matched_afresh_and_an_index_is_remembered():
    names = ["PER1", "PER2"]
    assert match(["PER1"], names).columns == ((0,),)
    names.reverse()
    assert match(["PER1"], names).columns == ((1,),)
    index = pd.Index(names)
    assert match(["PER1"], index) is match(["PER1"], index)


NAMES = st.text(max_size=22) | st.sampled_from(
    ["PER1", "per1.1", "Arntl", "ARNTL1", "MUM1", "1-Mar", "406", "ENSG00000133794.1", *MOUSE]
)


@given(st.lists(NAMES, max_size=12), st.booleans())
def test_every_name_finds_its_own_row(names, orthologues):
    found = match(names, names, orthologues=orthologues)
    assert all(at in columns for at, columns in enumerate(found.columns))
    assert found.describe().startswith(f"Matched {len(names)} of")


@pytest.mark.parametrize("name", ["mouse-kidney-bmal1-ko", "mouse-liver-hfd", "mouse-muscle-zhang"])
def test_real_studies_have_the_clock_under_its_present_names(study, name):
    found = match(
        ["Bmal1", "Ciart", "Nr1d1", "Per2", "Bhlhe41"], study(name).genes, species="mouse"
    )
    assert [name.split(".")[0] for name in found.found_as[2:]] == ["Nr1d1", "Per2", "Bhlhe41"]
    assert not found.missing


def test_threads_can_share_a_list_of_genes():
    for attempt in range(8):  # each list is new to the cache
        names = ["Per1", *(f"probe{attempt}_{i}" for i in range(20_000))]
        with ThreadPoolExecutor(8) as pool:
            found = pool.map(lambda _, names=names: match(["PER1"], names).columns, range(8))
        assert [tuple(columns) for columns in found] == [((0,),)] * 8


def test_a_shared_probe_is_used_only_where_nothing_better_is():
    names = ["MIR6883///PER1", "NR1D1 /// THRA", "NR1D1", "DBP", "PER1///MIR6883"]
    found = match(["PER1", "NR1D1", "THRA", "TEF"], names)
    assert found.columns == ((0, 4), (2,), (1,), ())
    assert "2 by shared probe (PER1 as MIR6883///PER1" in found.describe()


def test_ids_have_symbols_and_other_names_stay():
    names = ["ENSG00000179094.16", "ENSG00000000000", "Arntl", "1_at"]
    assert symbols_of(names).tolist() == ["PER1", *names[1:]]
    assert symbols_of(["18626", "13170"], species="mouse").tolist() == ["Per1", "Dbp"]
