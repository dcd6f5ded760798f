"""Studies with an ordinary mistake give the clean answer, from the command and from Python.

The phase cases are in clocks/test_mistakes.py, and the readers' in io/test_cases.py.
"""

import numpy as np
import pytest

import genedial
from genedial import InputError, circular

KIDNEY = "../data/mouse-kidney-bmal1-ko/expression.tsv.gz"
WANG = "../data/mouse-atlas-wang"
LIVER = {"samples": "liver/sheet_nosubject.csv"}


def flags(options):
    for name, value in options.items():
        if isinstance(value, dict):
            value = "=".join(*value.items())
        yield f"--{name.replace('_', '-')}={','.join(value) if isinstance(value, list) else value}"


@pytest.fixture
def run(shared, cli, monkeypatch):
    """The result in Python, once the command has given the same table and the same words."""
    monkeypatch.chdir(shared / "cases")

    def both(job, path, reading=None, **options):
        result = getattr(genedial, job)(genedial.read(path, **reading or {}), **options)
        command = cli(job, path, *flags(reading or {}), *flags(options))
        table = result.table.select_dtypes(float)
        np.testing.assert_allclose(command.table[table.columns], table, rtol=1e-6, atol=1e-300)
        assert all(note.split("`")[0] in command.err for note in result.notes)
        return result

    return both


def hits(result):
    return set(result.hits()["gene"])


def said(result):
    return " ".join([*result.notes, *result.describe()])


def test_a_failed_library_costs_few_rhythms(run):
    clean, faulty = (run("rhythms", f"liver/{f}.tsv", LIVER) for f in ("counts", "failed_sample"))
    assert len(hits(faulty) & hits(clean)) > 0.8 * len(hits(clean)) > 100
    assert "m06x" in said(faulty)


def test_a_spoiled_heart_costs_no_rhythms(run):
    result = run("rhythms", WANG, {"where": {"series": "right_heart_young"}})
    assert len(hits(result)) > 1600 and "RHY1ZT3" in said(result)


def test_swapped_labels_do_not_hide_a_knock_out(run):
    clean, *swapped = (
        run("rhythms", KIDNEY, {"samples": f"kidney/kidney_{sheet}.tsv"}, compare="condition")
        for sheet in ("plain", "genoswap", "timeswap_plain")
    )
    for result in swapped:
        assert len(hits(result)) > 0.75 * len(hits(clean)) > 200
        assert said(result).count("GSM") >= 2


def test_one_knock_out_among_the_controls_is_named(run):
    sheet = {"samples": "kidney/kidney_genoswap.tsv"}
    result = run("check", KIDNEY, sheet, model="mouse", controls={"condition": "WT"})
    assert (result.table["call"] == "disrupted").sum() >= 24
    assert "GSM6664748" in said(result) or "GSM6664718" in said(result)


def test_clock_times_do_not_break_a_healthy_clock(run):
    result = run("check", "liver/counts.tsv", {"samples": "liver/s_clock.csv"}, model="mouse")
    assert "disrupted" not in set(result.table["call"])
    assert abs(result.groups["offset"].iloc[0]) == pytest.approx(7, abs=2)


def test_zeros_in_proteomics_are_missing(run):
    zeros, blanks = (run("rhythms", f"liver/{name}.tsv", LIVER) for name in ("lfq", "lfqna"))
    assert hits(zeros) == hits(blanks) and len(hits(zeros)) > 140


def test_a_bad_well_changes_no_class(run):
    keepers = {"housekeepers": ["Gapdh", "Rplp0"]}
    clean, faulty = (
        run("rhythms", f"bad-well/{name}.csv", keepers, compare="condition")
        for name in ("qpcr", "qpcr_badwell")
    )
    assert faulty.table["change"].tolist() == clean.table["change"].tolist()
    assert "Left out wells" in said(faulty) and "loading" not in said(faulty)
    assert "loading" in said(run("rhythms", "bad-well/qpcr.csv", compare="condition"))


def test_one_abundant_gene_makes_no_other_cycle(run):
    assert 1 <= len(hits(run("rhythms", "designs/composition.tsv.gz"))) <= 2


def test_twelve_tissues_are_not_one_series(run):
    reading = {"samples": "designs/atlas_tissue.tsv", "where": {"condition": "young"}}
    try:
        result = run("rhythms", f"{WANG}/expression.tsv.gz", reading)
    except InputError as error:
        assert "tissue" in str(error)
    else:
        assert result.table["tissue"].nunique() == 12


def test_a_night_is_aligned_across_midnight(run):
    by_clock, by_hours = (
        run(
            "align",
            "midnight/night.tsv",
            {"samples": f"midnight/night_{kind}.csv"},
            series=["A", "B"],
        )
        for kind in ("clock", "hours")
    )
    assert "slower" in by_clock.describe()[0]
    assert by_clock.table["time_b"].diff().equals(by_hours.table["time_b"].diff())


def test_an_r_matrix_with_a_gap_aligns_as_its_table(run):
    pytest.importorskip("rdata")
    from_r, table = (run("align", f"r-na/m.{kind}", series=["WT", "KO"]) for kind in ("rds", "tsv"))
    assert from_r.describe() == table.describe()


def test_natural_logs_in_raw_give_log2_amplitudes(run):
    pytest.importorskip("anndata")
    result = run("rhythms", "h5ad-raw/a.h5ad", {"genes": ["Dbp"], "layer": "raw"})
    assert result.table["amplitude"].item() == pytest.approx(1.99, abs=0.02)


@pytest.mark.parametrize(
    ("path", "reading"),
    [
        ("dot-replicates/gap.tsv", {}),
        ("title-times/matrix.txt", {"time_column": "title"}),
        ("packed-characteristics/matrix.txt", {"time_column": "time"}),
    ],
)
def test_times_in_names_and_titles_put_dbp_at_nine(run, path, reading):
    peak = run("rhythms", path, reading | {"genes": ["Dbp"]}).table["peak"].item()
    assert circular.distance(peak, 9) < 0.1


def test_animals_numbers_are_not_conditions(run):
    assert len(run("rhythms", "animal-ids/animal.tsv", compare="condition").courses) == 2


@pytest.mark.parametrize(("name", "patients"), [("div0", 39), ("spaces", 40), ("commas", 40)])
def test_clinical_tables_as_spreadsheets_save_them(shared, cli, name, patients):
    path, outcome = (
        shared / f"cases/clinical/clin_{name}.csv",
        {"duration": "days", "event": "event"},
    )
    outcome |= {"decimal": "point"} if name == "commas" else {}
    result = genedial.survival(genedial.io.read_table(path), cutoff=[-1, 1], **outcome)
    table = cli("survival", path, *flags(outcome), "--cutoff", "-1,1").table
    assert table["n"][0] == result.summary()["n"] == patients
    assert table["hazard_ratio"][0] == pytest.approx(2.9, abs=0.02)
