import contextlib
import gzip
import os
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from genedial import InputError, read
from genedial.io import FORMATS, inspect, load, read_genes, read_table, write_folder
from genedial.io.source import limits

SEEDS = [
    "gene,symbol,ZT0,ZT4\np1,Per1,1.5,2\np2,Dbp,3,NA\n",
    "sample;time;Per1;Dbp\na;08:30;1,5;2\nb;4;3;4\n",
    "sample\tgene\tvalue\na\tPer1\t1\nb\tPer1\t2\n",
    "Per1\t1\nDbp\t2\n__no_feature\t3\n",
    "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\nPer1\t1\t1\t2\t+\t2\t5\n",
    "N_unmapped\t9\t9\t9\nPer1\t5\t0\t5\n",
    "^DATASET = D\n^SUBSET = S\n!subset_description = 4 h\n!subset_sample_id = GSM1\n"
    "!subset_type = time\n#GSM1 = a\n!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\n1\tPER1\t2.5\n"
    "!dataset_table_end\n",
    "Name\tLength\tTPM\tNumReads\na|b|c|d|e|f|\t1\t2\t3\n",
    "#1.3\n1\t2\t1\t1\nid\tsymbol\ta\tb\ntime\t\t0\t4\np\tPER1\t1.5\t2\n",
    "[Results]\nWell,Sample,Target,Task,Cq\nA1,a,Per1,Unkn,20\nA2,b,Per1,Unkn,21\n",
    "<Sample_Attributes>\nID,1\n<Code_Summary>\nCodeClass,Name,Accession,Count\n"
    "Endogenous1s,PER1,x,1\nHousekeeping1s,ACTB,x,2\n</Code_Summary>\n",
    "!Sample_geo_accession\tG1\n!Sample_characteristics_ch1\ttime: 4\n"
    "!series_matrix_table_begin\nID_REF\tG1\n1\t2.5\n!series_matrix_table_end\n",
    "^PLATFORM = P\n!platform_table_begin\nID\tSymbol\n1\tPER1\n!platform_table_end\n^SAMPLE = G\n"
    "!Sample_platform_id = P\n!sample_table_begin\nID_REF\tVALUE\n1\t2.5\n!sample_table_end\n",
]
PIECES = [*"\t\n\r,;\"' #.-0x\0\x1fé²", "", "", "gene", "sample", "time", "1e999", "NA", "9" * 30]


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(text)))
        stop = start + draw(st.sampled_from([0, 0, 1, 2, 5, 12, 999]))
        text = text[:start] + draw(st.sampled_from(PIECES)) + text[stop:]
    return text.encode()


MAGIC = [b"", b"\x1f\x8b", b"PK\3\4", b"BZh9", b"\xff\xfe", b"PAR1\x15", b"\xd0\xcf\x11\xe0"]
JUNK = st.tuples(st.sampled_from(MAGIC), st.binary(max_size=60)).map(b"".join)


@settings(max_examples=120)
@given(content=st.one_of(damaged(), damaged(), JUNK), format=st.sampled_from(list(FORMATS)[4:]))
def test_no_file_gives_a_traceback(content, format, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    (path := folder / "any.txt").write_bytes(content)
    (plate := folder / "plate.txt").write_text("Well,Sample,Cq\nA1,a,20\n")
    (probes := folder / "probes.txt").write_text("probe,a\np1,5.5\n1,6.5\n")
    for call in (
        lambda: inspect(path).summary(),
        lambda: read(path, format=format),
        lambda: read(probes, gene_map=path),
        lambda: read(probes, samples=path),
        lambda: read(plate, plate_map=path),
        lambda: read_table(path),
        lambda: read_genes(path),
    ):
        with contextlib.suppress(InputError):
            assert len(call()) >= 0


def test_each_seed_of_the_damaged_files_is_a_sound_one(file):
    found = [load(file(seed)).format for seed in SEEDS]
    assert set(found) == set(list(FORMATS)[4:])


def test_missing_files_and_empty_folders(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "absent.tsv")
    with pytest.raises(InputError, match=r"no expression\.tsv"):
        read(tmp_path)


def test_a_pipe_is_read_once(table, same):
    reader, writer = os.pipe()
    os.write(writer, table.to_csv().encode())
    os.close(writer)
    same(load(f"/dev/fd/{reader}"), table)
    os.close(reader)


def test_the_folder_form_keeps_everything(tmp_path):
    values = pd.DataFrame(np.random.default_rng(0).random((2, 3)), ["001", "=b"], ["1", "p", "p"])
    sheet = pd.DataFrame({"time": [1 / 3, 4], "note": ["NA", None]}, values.index)
    facts = {"symbols": ["PER1", "", "DBP"], "scale": "log2", "species": "human"}
    write_folder(tmp_path, values, sheet, housekeepers=["DBP"], **facts)
    raw = load(tmp_path)
    pd.testing.assert_frame_equal(raw.values, values, rtol=1e-14, atol=0)
    assert {key: getattr(raw, key) for key in facts} == facts
    assert (raw.housekeepers, raw.to_dataset().time.tolist()) == (["DBP"], [1 / 3, 4])
    write_folder(tmp_path, values, sheet)
    assert load(tmp_path).scale == "auto"


def test_a_folder_has_one_table_of_values(file):
    folder = file("gene\ta\nold\t1\n", "out/expression.tsv.gz").parent
    file("gene\ta\nother\t1\n", "out/expression.csv")
    with pytest.raises(InputError, match="keep one"):
        load(folder)


def test_several_inputs_are_filtered_as_one(file):
    first = file("gene,WT_ZT0,KO_ZT0,WT_ZT6\nPer1,5.5,6,7\nDbp,7,8.5,9\n", "a.csv")
    second = file("gene,KO_ZT3,Het_ZT3,Het_ZT9\nPer1,4.5,6,7\nDbp,7,8.5,9\n", "b.csv")
    genes = file("Per1\n", "genes.txt")
    chosen = {"where": {"condition!": "KO"}, "exclude": ["WT_ZT6", "het_zt9"], "genes": genes}
    data = read([first, second], **chosen)
    assert data.to_frame().to_dict() == {"Per1": {"WT_ZT0": 5.5, "Het_ZT3": 6}}
    assert set(data.files) == {first, second, genes}
    with pytest.raises(InputError, match="nobody"):
        read([first, second], exclude="nobody")


def test_a_column_that_is_left_out_sways_neither_scale_nor_times(file):
    path = file("gene,ZT0,ZT6,ZT12,odd\nPer1,5.5,6,7,90000\nDbp,7,8.5,9,70000\n")
    assert "since odd has none" in " ".join(load(path).notes)
    data = read(path, exclude="odd")
    assert (data.scale, data.time.tolist()) == ("log2", [0, 6, 12])


def refused_within(path, limit, megabytes):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"too large.*the limit is {limits.LIMITS[limit]:,}"):
            load(path)
        return tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()


def test_a_small_archive_of_a_huge_table_is_refused_before_it_is_loaded(file):
    header = "gene" + "".join(f"\ts{i}" for i in range(1000)) + "\n"
    rows = gzip.compress(("g" + "\t0" * 1000 + "\n").encode() * 5000)
    assert refused_within(file(gzip.compress(header.encode()) + rows * 200), "values", 20)


def test_one_endless_line_is_refused(file):
    assert refused_within(file(gzip.compress(b"a" * 10**7) * 50), "characters in a line", 200)


def test_a_stated_size_is_checked_first(file):
    assert refused_within(file("#1.2\n1000000\t1000000\n"), "values", 20)


def test_a_far_cell_in_a_workbook_is_refused_but_a_far_style_is_not(tmp_path):
    book, path = Workbook(), tmp_path / "x.xlsx"
    book.active.append(["gene", "a"])
    book.active.append(["Per1", 1])
    book.active["XFD100000"].number_format = "0.0"
    book.save(path)
    assert load(path).values.shape == (1, 1)
    book.active["XFD100000"] = 1
    book.save(path)
    assert refused_within(path, "cells of text", 20)


def test_the_limit_holds_even_if_the_first_rows_mislead(file, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "values", 1000)
    rows = [f"{'g' * 500 * (i < 200)}{i}x,1" for i in range(2000)]
    with pytest.raises(InputError, match="too large"):
        load(file("\n".join(["gene,a", *rows])))
