"""Nothing that a user made is written over, and a run can always be repeated."""

import pandas as pd
import pytest

from genedial import InputError
from genedial.io import load, protect, table_bytes, write_folder

RESULT = pd.DataFrame({"gene": ["Per1"], "weight": [0.5], "rank": [1]})
COUNTS = "gene\tliver1\tliver2\nPer1\t5\t6\n"


def test_an_input_is_known_by_any_of_its_names(file, tmp_path):
    path = file("anything")
    (soft := tmp_path / "soft").symlink_to(path)
    (hard := tmp_path / "hard").hardlink_to(path)
    for name in (path, soft, hard):
        with pytest.raises(InputError, match="is an input"):
            protect([(name, b"")], [path])
    with pytest.raises(InputError, match="another output"):
        protect([(tmp_path / "new", b"")] * 2, [])


@pytest.mark.parametrize("name", ["samples.csv", "Expression.tsv.gz", "dataset.json"])
def test_a_result_may_not_become_part_of_an_input_folder(name, tmp_path):
    protect([(tmp_path / "phases.tsv", b"")], [tmp_path])
    with pytest.raises(InputError, match="part of an input folder"):
        protect([(tmp_path / name, b"")], [tmp_path])


@pytest.mark.parametrize(
    "text",
    [
        COUNTS,
        "my notes",
        "import genedial\nprint(1, 2)\n",
        '{"name": "mine", "rank": 1}',
        "<!doctype html><title>About genedial</title>",
        b"%PDF-1.4 /Creator (LaTeX) \x81\xff",
        "gene,p_value,q_value\nPer1,0.1,0.2\n",
        "sample,time,status\na,4,dead\n",
        "Per1\t5\nDbp\t6\n",
        "Well,Sample,Target,Cq\nA1,a,Per1,20\n",
        "N_unmapped\t9\t9\t9\nPer1\t5\t0\t5\n",
    ],
)
def test_the_users_files_are_kept_even_if_the_run_does_not_read_them(text, file):
    with pytest.raises(InputError, match="not an earlier result"):
        protect([(file(text), table_bytes(RESULT))], [])


@pytest.mark.parametrize("name", ["x.tsv", "x.csv.gz", "x.xlsx", "x.json"])
def test_earlier_results_may_be_replaced(name, tmp_path):
    other = pd.DataFrame({"sample": ["a"], "phase": [1.5], "lower": [1], "status": ["ok"]})
    earlier = [
        table_bytes(t, name)
        for t in (RESULT, RESULT.iloc[:, :-1].assign(more=1).join(RESULT.iloc[:, -1]), other)
    ]
    for content in (*earlier, b""):
        (path := tmp_path / name).write_bytes(content)
        assert protect([(path, table_bytes(RESULT, name))], []) is None


def test_a_result_with_the_users_own_column_is_kept_and_so_is_another_programs(file):
    ours = pd.DataFrame(1, [0], ["gene", "p_value", "q_value", "peak", "amplitude", "status"])
    for old in (ours.assign(checked="yes"), ours.drop(columns="status").assign(logFC=2)):
        with pytest.raises(InputError, match="not an earlier result"):
            protect([(file(table_bytes(old)), table_bytes(ours))], [])


@pytest.mark.parametrize("kind", ["svg", "pdf", "png"])
def test_our_figures_may_be_replaced_and_no_others(kind, tmp_path):
    from matplotlib.figure import Figure

    Figure((1, 1)).savefig(path := tmp_path / f"x.{kind}", metadata={"Creator": "genedial"})
    protect([(path, b"new")], [])
    Figure((1, 1)).savefig(path)
    with pytest.raises(InputError, match="not an earlier result"):
        protect([(path, path.read_bytes() + b" ")], [])


def test_pages_models_and_summaries_may_be_replaced(file):
    summary = b'{"samples": 4, "period": 24, "genes": 9}'
    for old in ("<title>Phase · genedial</title>", '{\n"format": "genedial-model"}', summary):
        assert protect([(file(old), summary.replace(b"4", b"6"))], []) is None


def test_a_folder_is_written_again_only_while_it_is_as_we_left_it(table, tmp_path):
    sheet = pd.DataFrame(index=table.columns)
    write_folder(tmp_path, table.T, sheet)
    write_folder(tmp_path, table.T + 1, sheet.assign(time=4))
    assert load(tmp_path).matrix[0, 0] == 1235.5
    (tmp_path / "samples.tsv").write_text(edited := "sample\ttime\na\t8\n")
    with pytest.raises(InputError, match=r"samples\.tsv is your own or has been edited"):
        write_folder(tmp_path, table.T, sheet)
    assert (tmp_path / "samples.tsv").read_text() == edited


@pytest.mark.parametrize(
    "name", ["samples.tsv", "samples.csv", "expression.tsv.gz", "dataset.json"]
)
def test_the_users_own_files_stop_a_folder(name, table, file, tmp_path):
    own = file(COUNTS, name)
    with pytest.raises(InputError, match="would be lost"):
        write_folder(tmp_path, table.T, pd.DataFrame(index=table.columns))
    assert list(tmp_path.iterdir()) == [own]


def test_no_other_output_joins_the_tables_of_a_new_folder(cli, table, file, tmp_path):
    path, folder = file(table.to_csv()), tmp_path / "clean"
    run = cli("inspect", path, "--folder", folder, "--out", folder / "expression.csv")
    assert run.status == 2 and not folder.exists()
