"""Every command's report, opened in headless Chromium."""

import hashlib

import pytest

import genedial
from genedial.simulate import cohort

MARKUP = "<img src=x onerror=alert(1)>$\\frac$&"
COMMANDS = [
    "train study",
    "train study --method timeteller --where knockdown=0",
    "predict study --model mouse",
    "predict study --model timeteller.json",
    "evaluate study --method dial,timeteller --spacings 4,12 --panel-sizes 4,8",
    "check study --model timeteller.json --controls knockdown=0",
    "rhythms study",
    "rhythms study --compare condition",
    "order study --model mouse --where knockdown=0 --rhythms cycling.tsv",
    "inspect study",
    "plan study --where knockdown=0 --samples-total 24,48",
    "align study --by condition --ends cyclic --tests",
    "survival study/samples.tsv --score chronotype --duration duration --event event "
    "--repeats first --by condition",
]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A simulated study with markup in every name that a user chooses."""
    folder = tmp_path_factory.mktemp("lab")
    made = cohort(subjects=12, genes=40, knockdown=[0, 0.6], hazard_ratio=3, study=MARKUP)
    made.samples["condition"] = MARKUP + made.samples["condition"]
    made.expression.columns = [*made.genes.index[:19], *(MARKUP + made.genes.index[19:])]
    made.write(folder / "study")
    model = genedial.train(made.to_dataset().where(knockdown=0), method="timeteller")
    genedial.save_model(model, folder / "timeteller.json")
    return folder


@pytest.mark.parametrize("command", COMMANDS)
def test_a_report_is_whole_inert_and_repeatable(cli, visit, lab, tmp_path, monkeypatch, command):
    monkeypatch.chdir(lab)
    assert cli(*command.split(), "--report", tmp_path / "page.html").status == 0
    page = visit(tmp_path / "page.html")
    assert page.locator("#answer p").count() and page.locator("figure svg").count()
    assert page.locator("td").count() and page.locator("#caveats li").count()
    assert MARKUP in page.text_content("body") or command.startswith(("train", "plan"))
    digest = hashlib.sha256((lab / "study" / "samples.tsv").read_bytes()).hexdigest()
    facts = page.inner_text("#provenance")
    assert command in facts and digest in facts and genedial.__version__ in facts


@pytest.mark.parametrize("analysis", ["predict", "check", "evaluate", "rhythms"])
def test_a_page_stays_small_with_ten_thousand_samples(visit, tmp_path, analysis):
    data = cohort(subjects=1000, times=range(0, 24, 5), genes=19, knockdown=[0, 0.6]).to_dataset()
    result = {
        "predict": lambda: genedial.predict(data, "mouse"),
        "check": lambda: genedial.check(data, "mouse"),
        "evaluate": lambda: genedial.evaluate.evaluate(data, folds=2),
        "rhythms": lambda: genedial.rhythms(data),
    }[analysis]()
    genedial.write_report(result, tmp_path / "page.html")
    assert len(data) == 10_000 and (tmp_path / "page.html").stat().st_size < 1_500_000
    assert visit(tmp_path / "page.html").locator("figure svg").count()


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_figures_are_saved(cli, lab, tmp_path, kind, start):
    cli("train", lab / "study", "--figures", tmp_path / "new", "--figure-format", kind)
    assert (tmp_path / "new" / f"panel.{kind}").read_bytes().startswith(start)
