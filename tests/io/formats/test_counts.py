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


RSEM = "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n"
ISOFORMS = "transcript_id\tgene_id\tlength\teffective_length\texpected_count\tTPM\tFPKM\tIsoPct\n"


def test_rsem_genes_or_isoforms(file):
    for name, count in (("ZT0", 10), ("ZT6", 30)):
        file(f"{RSEM}Per1\tt1,t2\t9\t8\t{count}.5\t7\t6\n", f"rsem/{name}.genes.results")
        rows = f"t1\tPer1\t9\t8\t{count}\t4\t3\t60\nt2\tPer1\t9\t8\t0.5\t3\t3\t40\n"
        path = file(ISOFORMS + rows, f"rsem/{name}.isoforms.results")
    assert load(path.parent).values.to_dict() == {"Per1": {"ZT0": 10.5, "ZT6": 30.5}}
    assert load(path, layer="tpm").values.to_dict() == {"Per1": {"ZT6": 7}}


@pytest.mark.parametrize(
    "text",
    [
        "Gene ID\tGene Name\tReference\tStrand\tStart\tEnd\tCoverage\tFPKM\tTPM\n"
        "g\tPer1\tchr1\t+\t1\t9\t2\t3\t50\n",
        "# gene-model: GENCODE\ngene_id\tgene_name\tunstranded\tstranded_first\ttpm_unstranded\n"
        "N_unmapped\t\t9\t9\t\ng\tPer1\t50\t2\t3\n",
        "tracking_id\tgene_short_name\tlocus\tFPKM\tFPKM_conf_lo\ng\tPer1\t1:1-9\t50\t3\n",
        "gene,count,TPM,FPKM\ng,50,3,2\n",
    ],
)
def test_several_measures_of_one_sample_are_one_sample(text, file):
    assert load(file(text, "liver.tsv")).values.to_dict() == {"g": {"liver": 50}}


@pytest.mark.parametrize(
    "header",
    ["a_fpkm,b_fpkm,a_count,b_count", "Intensity a,Intensity b,LFQ intensity a,LFQ intensity b"],
)
def test_a_table_of_several_measures_is_read_by_one(header, file):
    raw = load(
        file(f"gene,{header},gene_chr,start_position,transcript_length\nPer1,1,2,30,40,1,9,5\n")
    )
    assert raw.values.to_dict() == {"Per1": {"a": 30, "b": 40}}


@pytest.mark.parametrize(("strands", "count"), [("2\t98", 98), ("97\t3", 97), ("48\t52", 100)])
def test_star_is_read_on_the_librarys_strand(strands, count, file):
    text = f"N_unmapped\t9\t9\t9\nN_noFeature\t9\t900\t9\nPer1\t100\t{strands}\n"
    file(text, "star/a_ReadsPerGene.out.tab")
    folder = file(text, "star/b/ReadsPerGene.out.tab").parents[1]
    assert load(folder).values.to_dict() == {"Per1": {"a": count, "b": count}}
    assert load(folder, layer="unstranded").matrix.tolist() == [[100], [100]]


@pytest.mark.parametrize("place", ["run/{}.txt", "run/{}/counts.txt"])
def test_samples_of_one_name_go_by_their_files(place, file, tmp_path):
    for name in "ab":
        text = "Geneid\tChr\tStart\tEnd\tStrand\tLength\thits.bam\nPer1\t1\t1\t2\t+\t2\t5\n"
        file(text, place.format(name))
    assert load(tmp_path / "run").names.tolist() == ["a", "b"]


def test_a_faulty_first_count_is_no_header(file):
    with pytest.raises(InputError, match="line 1, column count, 'about 9'"):
        load(file("Per1\tabout 9\nDbp\t1\nTef\t2\nCry1\t3\n"))


@pytest.mark.parametrize("header", ["gene,TPM,TPM.1", "gene,a,b\ngene,count,count"])
def test_one_measure_of_several_samples_is_not_one_sample(header, file):
    assert load(file(f"{header}\nPer1,1,2\nDbp,3,4\n")).matrix.tolist() == [[1, 3], [2, 4]]


def test_rsem_s_genes_are_found_in_any_order_of_columns(file):
    text = "TPM\texpected_count\ttranscript_id(s)\tgene_id\n2.5\t850\tPer1-201\tPer1\n"
    assert load(file(text)).genes.tolist() == ["Per1"]
