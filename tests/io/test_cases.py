"""Files that were once misread or refused, from Python and from the command."""

import pytest

from genedial import read

CASES = [
    ("liver/dct_long.csv", {"samples": "liver/sheet.csv"}, (18, 19), "ct"),
    ("rsem", {}, (6, 8), "counts"),
    ("rsem/ZT0.genes.results", {}, (1, 8), "counts"),
    ("star", {}, (6, 8), "counts"),
    ("same-bam-name/counts", {}, (6, 8), "counts"),
    ("vendor-coordinates/counts.tsv", {}, (6, 8), "counts"),
    ("rotor-gene/run.csv", {"plate_map": "rotor-gene/map.csv"}, (6, 1), "ct"),
    ("probe-case/family.soft", {}, (6, 8), "log2"),
    ("gds/GDS0.soft", {}, (6, 8), "log2"),
    ("carriage-returns/matrix.txt", {}, (30, 8), "log2"),
    ("title-times/matrix.txt", {}, (6, 8), "log2"),
    ("packed-characteristics/matrix.txt", {}, (6, 8), "log2"),
    ("r-sheet/m.tsv", {"samples": "r-sheet/sheet.rds"}, (14, 8), "log2"),
]


@pytest.fixture(autouse=True)
def among_the_cases(shared, monkeypatch):
    monkeypatch.chdir(shared / "cases")


@pytest.mark.parametrize(("path", "options", "shape", "scale"), CASES)
def test_every_sample_is_found_with_its_time_and_genes(path, options, shape, scale, cli):
    if "rds" in str(options):
        pytest.importorskip("rdata")
    data = read(path, **options)
    assert (data.values.shape, data.scale) == (shape, scale)
    assert "Arntl" in data.names
    flags = [
        word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value)
    ]
    assert f"timed_samples\t{shape[0]}\n" in cli("inspect", path, *flags).out


def test_the_same_study_with_a_fault_gives_the_same_values():
    pytest.importorskip("rdata")
    assert read("r-na/m.rds").to_frame().equals(read("r-na/m.tsv").to_frame())
    assert read("r-na/m.rds").notes == read("r-na/m.tsv").notes
    faulty, clean = (read(f"bad-well/{name}.csv") for name in ("qpcr_badwell", "qpcr"))
    assert abs(faulty.values - clean.values).max() < 0.2
    assert [note[:14] for note in faulty.notes if note not in clean.notes] == ["Left out wells"]
