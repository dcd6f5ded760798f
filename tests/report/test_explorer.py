"""The gene explorer of a report, used in headless Chromium."""

import numpy as np
import pandas as pd
import pytest

import genedial

MARKUP = "<img src=x onerror=alert(1)></script>&amp;"
GENES = ["Dbp", MARKUP + "gene", *(f"gene{number}" for number in range(2, 130))]


def study(genes, samples, **sheet):
    """The first gene has much the largest wave, which peaks at 8 h."""
    rng, time = np.random.default_rng(0), np.arange(samples) * 4.0 % 24
    size = np.r_[3, rng.random(len(genes) - 1) ** 4]
    waves = size * np.cos(
        np.pi / 12 * (time[:, None] - np.r_[8, rng.uniform(0, 24, len(size) - 1)])
    )
    names = [f"{MARKUP}{row}" for row in range(samples)]
    values = pd.DataFrame(8 + waves + rng.normal(0, 0.3, waves.shape), names, genes)
    sheet = pd.DataFrame({"time": time, **sheet}, names)
    return genedial.as_dataset(values, samples=sheet, scale="log2")


@pytest.fixture(scope="module")
def result():
    return genedial.rhythms(study(GENES, 18))


@pytest.fixture(scope="module")
def report(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "page.html"
    genedial.write_report(result, path)
    return path


def listed(page):
    return page.locator("#explorer tbody td:first-child").all_text_contents()


def dots(page):
    pairs = (text.rsplit(": ", 1) for text in page.locator("#curves circle").all_text_contents())
    return {name: float(value) for name, value in pairs}


def test_a_typed_gene_shows_its_samples_and_its_curve(visit, report, result):
    page, data = visit(report), result.data
    for typed, gene in [("GENE12", 12), (MARKUP[:8], 1), ("dbp", 0)]:
        page.fill("#gene", typed)
        assert page.text_content("#title") == GENES[gene]
        values = dict(zip(data.samples.index, data.values[:, gene], strict=True))
        assert dots(page) == pytest.approx(values, abs=0.02)
    line = page.get_attribute("#curves polyline", "points").replace(",", " ").split()
    heights = np.array(line[1::2], float)
    assert np.linspace(0, 20, len(heights))[heights.argmin()] == pytest.approx(8, abs=0.4)
    page.fill("#gene", "Nothing")
    assert "no gene Nothing" in page.text_content("#shown")


def test_the_whole_table_is_sorted_filtered_and_paged(visit, report, result):
    page, size = visit(report), result.table.set_index("gene").amplitude
    assert listed(page)[:10] == result.hits().gene[:10].tolist()
    page.get_by_role("button", name="amplitude", exact=True).click()
    rising = np.sort(size)  # the page holds four digits
    assert size[listed(page)].tolist() == pytest.approx(rising[:50], 1e-3)
    page.click("#on")
    assert size[listed(page)].tolist() == pytest.approx(rising[50:100], 1e-3)
    page.get_by_role("button", name="amplitude", exact=True).click()
    assert size[listed(page)].tolist() == pytest.approx(rising[::-1][:50], 1e-3)
    page.fill("#filter", "gene12")
    assert set(listed(page)) == {gene for gene in GENES if "gene12" in gene}
    page.fill("#filter", "onerror")
    page.click("#explorer tbody tr")
    assert listed(page) == [page.text_content("#title")] == [GENES[1]]
    page.fill("#filter", "")
    page.fill("#most-q", "0.05")
    assert page.text_content("#count").endswith(f"of {len(result.hits())} rows")


def test_a_click_on_the_amplitude_plot_shows_that_gene(visit, report):
    page = visit(report)
    page.fill("#gene", "gene7")
    page.click("#cloud", position={"x": 530, "y": 41})  # the top right: largest, and surest
    assert page.text_content("#title") == "Dbp"


def test_each_tissue_is_drawn_apart_with_a_curve_for_each_condition(visit, tmp_path):
    tissue, condition = np.repeat(["lung", MARKUP], 24), np.tile(np.repeat(["WT", "KO"], 12), 2)
    data = study(GENES[:4], 48, tissue=tissue, condition=condition)
    result = genedial.rhythms(data, by="tissue", compare="condition")
    genedial.write_report(result, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    for name in ("lung", MARKUP):
        page.fill("#filter", name)
        page.fill("#gene", "")
        page.fill("#gene", "Dbp")
        assert page.text_content("#title") == f"Dbp in {name}"
        assert set(dots(page)) == set(data.samples.index[tissue == name])
        assert page.locator("#curves polyline").count() == 2


def test_a_clock_gene_is_found_by_its_other_name_in_any_group(visit, tmp_path):
    data = study([*GENES[:70], "Arntl"], 24, tissue=np.repeat(["lung", "fat"], 12))
    genedial.write_report(genedial.rhythms(data, by="tissue"), tmp_path / "p.html", dark=(12, 24))
    page = visit(tmp_path / "p.html")
    page.fill("#gene", "bmal1")
    for tissue in ("fat", "lung"):
        page.select_option("#group", tissue)
        assert page.text_content("#title") == f"Arntl in {tissue}"
        assert {"Arntl", tissue} < set(page.locator("tr.chosen td").all_text_contents())
    dusk = page.locator("#curves [y='350']", has_text="12").get_attribute("x")
    assert page.locator("#curves rect").last.get_attribute("x") == dusk
    page.fill("#gene", "Nothing")
    assert not dots(page)


def test_the_page_is_readable_without_scripts(visit, report, result):
    page = visit(report, scripts=False)
    assert not page.is_visible("#explorer") and page.locator("figure svg").first.is_visible()
    assert result.describe()[0] in page.inner_text("#answer")
    assert page.get_by_role("cell", name="Dbp").is_visible()


def test_a_whole_transcriptome_fits_in_15_mb(visit, tmp_path):
    genes = [f"gene{number}" for number in range(25_000)]
    data = study(genes, 60, condition=np.repeat(["WT", "KO"], 30))
    genedial.write_report(genedial.rhythms(data, compare="condition"), tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 15e6
    page = visit(tmp_path / "page.html")
    page.fill("#gene", genes[-1])
    assert page.text_content("#title") == genes[-1] and len(dots(page)) == 60
