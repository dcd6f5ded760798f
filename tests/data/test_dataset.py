import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from genedial import InputError, as_dataset
from genedial.data import combine


def load(genes, values, **options):
    return as_dataset(pd.DataFrame(values, columns=genes), scale="log2", **options)


@given(st.lists(st.sampled_from(["Per1", "Dbp", "Tef", "probe"]), min_size=1, max_size=9))
def test_panel_merged_and_combine_average_a_genes_rows_alike(genes):
    values = np.random.default_rng(len(genes)).normal(size=(6, len(genes)))
    values[1:][values[1:] > 0.8] = np.nan
    data = load(genes, values)
    expected = pd.DataFrame(values.T).groupby(np.array(genes), sort=False).mean().T
    assert data.merged().genes.tolist() == list(expected)
    assert_allclose(data.merged().values, expected)
    assert_allclose(combine([data, data]).values[6:], expected)
    asked = ["Cry1", "Tef", "Per1", "Cry2"]
    assert_allclose(data.panel(asked)[0], expected.reindex(columns=asked))


def test_symbols_are_matched_while_genes_stay_as_spelled():
    data = load(["1_at", "2_at", "3_at"], [[2, 4, 9]], symbols=["ARNTL", "ARNTL", None])
    assert_array_equal(data.panel(["BMAL1", "2_at", "3_at"])[0], [[3, 4, 9]])
    assert data.select(["BMAL1"]).genes.tolist() == ["1_at", "2_at"]
    assert data.select(["BMAL1"]).merged().genes.tolist() == ["ARNTL"]
    assert data.merged().genes.tolist() == ["ARNTL", "3_at"]
    with pytest.raises(InputError, match="missing: PER1"):
        data.select(["PER1"])


def test_selecting_genes_keeps_the_species():
    data = load(["Per1", "Trp53", "Cyp2d22", "H2-K1"], [[1, 2, 3, 4]])
    assert data.select(["PER1"]).find_species() == "mouse"


def test_studies_that_spell_genes_differently_are_joined():
    sheet = pd.DataFrame({"sample": ["0"], "subject": "a"})
    first = load(["Arntl", "Per1", "Tef"], [[1, 2, 3]], samples=sheet.assign(Diet="chow"))
    ids = ["ENSMUSG00000020893.4", "ENSMUSG00000055116", "Dbp"]
    both = combine([first, load(ids, [[4, 5, 6]], samples=sheet.assign(diet="fat"))])
    assert both.genes.tolist() == ["Arntl", "Per1", "Tef", "Dbp"]
    assert_array_equal(both.values, [[1, 2, 3, np.nan], [5, 4, np.nan, 6]])
    assert both.samples.index.tolist() == ["0", "0"]
    assert both.series_codes().tolist() == [0, 1]
    assert both.column("diet").tolist() == ["chow", "fat"]
    assert both.species == "mouse"


def test_studies_that_cannot_be_joined_are_refused():
    human, mouse = (load(["PER1"], [[1]], species=s, study=s + "s") for s in ("human", "mouse"))
    with pytest.raises(InputError, match="humans is human and mouses is mouse"):
        combine([human, mouse])
    with pytest.raises(InputError, match="shares no gene"):
        combine([human, load(["1_at"], [[1]])])
    named = load(["PER1"], [[1]], samples=pd.DataFrame({"sample": ["0"], "study": "GSE1"}))
    with pytest.raises(InputError, match="GSE1 has 0 in more than one input"):
        combine([named, named])
