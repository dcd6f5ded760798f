"""ΔCt runs against expression, and must never pass for log2."""

import pytest

from genedial import InputError, read

LONG = "sample,gene,{}\na,Per1,2\nb,Per1,4\na,Dbp,0.5\nb,Dbp,8\n"
WIDE = "{},a,b\nPer1,2,4\nDbp,0.5,8\n"
UNITS = "gene,a,b\n,{0},{0}\nPer1,2,4\nDbp,0.5,8\n"


@pytest.mark.parametrize("form", [LONG, WIDE, UNITS])
@pytest.mark.parametrize(
    ("title", "scale"),
    [
        *(
            (title, "ct")
            for title in ("dCt", "ΔΔCq", "∆Ct", "delta Ct", "d_Ct", "Mean ΔCт", "Ct Mean")
        ),
        *((title, "log2") for title in ("-ΔCt", "−ddCt", "neg_dCt", "40-Ct")),
        *((title, "linear") for title in ("2^-ΔΔCt", "2^(-dCt)", "RQ")),
    ],
)
def test_a_heading_gives_the_scale(form, title, scale, file):
    assert read(file(form.format(title))).scale == scale


def test_negative_differences_are_values(file):
    data = read(file(LONG.format("∆∆Ct").replace("0.5", "-0.5")))
    assert data.to_frame()["Dbp"].tolist() == [40.5, 32]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (WIDE.format("gene"), "liver_dCt.csv"),
        ("ΔCt to Gapdh,,\n\n" + WIDE.format("gene"), "x.csv"),
        (LONG.format("dCt vs Actb"), "x.csv"),
        ("sample,Per1_dCt,Dbp_dCt\na,2,0.5\nb,4,8\n", "x.csv"),
    ],
)
def test_a_mere_mention_asks_for_the_scale(text, name, file):
    with pytest.raises(InputError, match="suggests ΔCt"):
        read(path := file(text, name))
    assert read(path, scale="ct").to_frame()["Per1"].tolist() == [38, 36]


def test_the_gene_dct_and_circadian_time_are_no_scales(file):
    assert read(file("CT,Dct,Per1\n0,5.5,6\n4,7,8\n8,6,9\n")).scale == "log2"
    assert read(file("DD_CT,DDCT0,DDCT4\nDct,5.5,6\nPer1,7,8\n", "DD_CT.csv")).scale == "log2"
