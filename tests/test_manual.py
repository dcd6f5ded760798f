"""Run each page's ``sh`` and ``python`` blocks, and each notebook, in order, in a new folder."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
TASKS = [
    "phase",
    "order",
    "cells",
    "clock-health",
    "survival",
    "rhythms",
    "plan",
    "build-a-clock",
    "align",
]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=name)
def test_examples_run(page, tmp_path, monkeypatch, request):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    if any("GENEDIAL_SHARED" in code for _, code in blocks):
        monkeypatch.setenv("GENEDIAL_SHARED", str(request.getfixturevalue("shared")))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(compile(code, name(page), "exec"), names)
        else:
            done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", TASKS)
def test_a_task_starts_with_an_example_that_needs_no_data(page):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    first = BLOCK.search(text)[2]
    assert "simulate" in first and "GENEDIAL_SHARED" not in first
    assert "simulated" in text.lower()


@pytest.mark.parametrize("notebook", ["bulk", "scanpy"])
def test_notebooks_run(notebook, tmp_path, monkeypatch):
    if notebook == "scanpy":
        pytest.importorskip("anndata")
    cells = json.loads((ROOT / f"docs/tutorials/{notebook}.ipynb").read_bytes())["cells"]
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        exec("".join(cell["source"]), names)
    calls = names["result" if notebook == "scanpy" else "checked"].groups["call"].tolist()
    assert calls[0] in ("healthy", "in step") and calls[-1] in ("disrupted", "out of step")
