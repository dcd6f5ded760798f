"""featureCounts, htseq-count, salmon and kallisto."""

import numpy as np
import pandas as pd
import pytest

from genedial import InputError
from genedial.io import load

SALMON = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"


@pytest.mark.parametrize(("kind", "first"), [("multi", "WT__3_S3"), ("single", "WT__1_S1")])
def test_featurecounts(kind, first, formats):
    path = formats / f"featurecounts_{kind}.out"
    raw, expected = load(path), pd.read_csv(path, sep="\t", comment="#", index_col=0).iloc[:, 5:]
    assert (raw.values.index[0], raw.scale) == (first, "counts")
    assert raw.values.columns.tolist() == expected.index.tolist()
    np.testing.assert_array_equal(raw.values.T, expected)


def test_bam_files_of_one_name_are_named_by_their_folders(file):
    header = "Geneid\tChr\tStart\tEnd\tStrand\tLength\tx/a/hits.bam\tx/b/hits.bam\n"
    raw = load(file(header + "Per1\t1;1\t5;9\t7;12\t+;+\t7\t10\t20\n"))
    assert raw.values["Per1"].to_dict() == {"a": 10, "b": 20}


@pytest.mark.parametrize("named", [False, True])
def test_a_folder_of_htseq_counts(named, file):
    rows = "g1\tPer1\t{}\ng2\tDbp\t7\n__no_feature\t\t99\n" if named else "g1\t{}\ng2\t7\n"
    file(rows.format(1) + "__ambiguous\t5\n" * (not named), "run/a.txt")
    raw = load(file(rows.format(2), "run/b.counts.gz").parent)
    assert raw.values.to_dict() == {"g1": {"a": 1, "b": 2}, "g2": {"a": 7, "b": 7}}
    assert (raw.scale, raw.symbols) == ("counts", ["Per1", "Dbp"] if named else None)


def test_gencode_names_are_summed_to_genes(formats):
    path = formats / "salmon_Sample_1.sf"
    table, raw = pd.read_csv(path, sep="\t"), load(path)
    expected = table.groupby(table["Name"].str.split("|").str[1], sort=False)["NumReads"].sum()
    assert raw.values.iloc[0].to_dict() == pytest.approx(expected.to_dict())
    assert len(expected) < len(table)
    assert raw.symbols[:2] == ["Gm11581", "Casp2"]


@pytest.mark.parametrize(
    ("name", "counts", "tpm"),
    [("salmon_quant.sf", "NumReads", "TPM"), ("kallisto_abundance.tsv", "est_counts", "tpm")],
)
def test_transcripts_without_a_map_stay_and_ask_for_one(name, counts, tpm, formats):
    table, raw = pd.read_csv(formats / name, sep="\t", index_col=0), load(formats / name)
    assert raw.values.iloc[0].to_dict() == table[counts].to_dict()
    assert "`gene_map=" in raw.notes[0]
    assert load(formats / name, layer="tpm").values.iloc[0].to_dict() == table[tpm].to_dict()


@pytest.mark.parametrize("header", ["", "TXNAME,GENEID\n"])
def test_a_folder_for_each_sample_with_a_map_of_transcripts(header, file):
    for sample, count in {"ZT0": 1, "ZT12": 2}.items():
        rows = [f"ENST0000000000{i}.5\t9\t9\t1\t{count * i}.5\n" for i in (1, 2, 3)]
        folder = file(SALMON + "".join(rows), f"run/{sample}/quant.sf").parents[1]
    mapping = file(f"{header}ENST00000000001,PER1\nENST00000000002.1,PER1\n", "map.csv")
    raw = load(folder, gene_map=mapping)
    assert raw.values["PER1"].to_dict() == {"ZT0": 4, "ZT12": 7}
    assert raw.values.columns.tolist() == ["PER1", "ENST00000000003.5"]
    assert raw.samples["time"].tolist() == ["0", "12"]


def test_files_with_different_genes_are_refused(file):
    file("g1\t1\ng2\t2\n", "run/a.txt")
    with pytest.raises(InputError, match="list different genes"):
        load(file("g1\t1\n", "run/b.txt").parent)
