"""The reference covers the public calls, its examples run, and all jobs share one convention."""

import doctest
import inspect
import re
from functools import reduce
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import pytest
from matplotlib.figure import Figure

import genedial
from genedial.cli.flags import in_flags

PAGE = (Path(__file__).parents[1] / "docs/reference.md").read_text("utf-8")
NAMES = re.findall(r"^::: (\S+)", PAGE, re.MULTILINE)
SOURCE = Path(genedial.__file__).parent
JOBS = {
    "inspect": {},
    "predict": {"model": "mouse"},
    "order": {"model": "mouse"},
    "evaluate": {"folds": 2},
    "check": {"model": "mouse", "controls": {"condition": "control"}},
    "rhythms": {"compare": "condition"},
    "plan": {"samples_total": [12, 24]},
    "align": {"by": "condition", "ends": "cyclic"},
}


@pytest.mark.parametrize("name", NAMES)
def test_an_entry_has_its_parameters_result_and_a_working_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entry = resolve_name(name)
    text = inspect.getdoc(entry)
    if "to_anndata()" in text:
        pytest.importorskip("anndata")
    if inspect.isfunction(entry):
        signature = inspect.signature(entry)
        described = text.partition("Parameters\n---")[2]
        assert not [p for p in signature.parameters if not re.search(rf"\b{p}\b", described)]
        assert "Returns\n---" in text or signature.return_annotation is None
        assert ">>>" in text
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(entry, globs={"genedial": genedial}):
        assert not runner.run(example).failed


@pytest.mark.parametrize("package", ["", "align", "clocks", "evaluate", "quality", "rhythm"])
def test_every_public_function_is_in_the_reference(package):
    module = reduce(getattr, filter(None, [package]), genedial)
    listed = {resolve_name(name).__name__ for name in NAMES}
    public = {name for name in module.__all__ if inspect.isfunction(getattr(module, name))}
    assert public <= listed


@pytest.mark.parametrize("job", JOBS)
def test_every_job_takes_a_table_with_its_sheet_and_gives_one_shape(job):
    made = genedial.simulate(subjects=4, genes=60, knockdown=[0, 0.3])
    sheet = made.samples[["time", "subject", "condition"]]
    result = getattr(genedial, job)(made.expression, samples=sheet, **JOBS[job])
    assert isinstance(result.to_frame(), pd.DataFrame) and isinstance(result.summary(), dict)
    assert all(isinstance(line, str) for line in [*result.describe(), *result.notes])
    assert isinstance(result.plot(), Figure)
    assert len(repr(result)) < 500 and "<table" in result._repr_html_()


def test_the_library_names_no_option_of_the_command():
    files = [path for path in SOURCE.rglob("*.py") if "cli" not in path.relative_to(SOURCE).parts]
    flag = re.compile(r"[ (]--[a-z]")
    assert not [path.name for path in files if flag.search(path.read_text("utf-8"))]


def test_no_two_classes_share_a_name():
    texts = (path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    names = pd.Index(
        [name for text in texts for name in re.findall(r"(?m)^class ([A-Z]\w+)", text)]
    )
    assert not names[names.duplicated()].tolist()


@pytest.mark.parametrize(
    ("python", "command"),
    [
        ("Give `time_column=`.", "Give --time-column."),
        ('`scale="ct"` or `by=COLUMN`', "--scale ct or --by COLUMN"),
        ('`genedial.read(data, scale="ct")` or `hours=(2, 12)`', "--scale ct or --hours 2,12"),
        ("`cohort=True`, `moderate=False`, `rng=1`", "--cohort, --no-moderate, --seed 1"),
        ('`controls={"condition": ["WT", "het"]}`', "--controls condition=WT,het"),
    ],
)
def test_the_command_names_arguments_as_its_options(python, command):
    assert in_flags(python) == command
