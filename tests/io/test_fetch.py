"""``fetch`` against a server on loopback. Nothing here contacts GEO."""

import gzip
import io
import runpy
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest

import genedial
from genedial import InputError
from genedial.io import load
from genedial.io.fetch import fetch
from genedial.io.geo import download
from genedial.io.geo import server as geo_server
from genedial.parallel import tracked_by

SERIES = "/geo/series/GSE1nnn/GSE1234"
MATRIX = f"{SERIES}/matrix/GSE1234_series_matrix.txt.gz"
ANNOTATION = "/geo/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"
TABLE = "/geo/query/acc.cgi?acc={}&targ=self&view=data&form=text"
NO_RECORD = b"<html>Could not find a public or private accession GPL96"
CAPTCHA = b'<!DOCTYPE html><script src="/recaptcha/api.js"></script><a href="GSE1234">'
VALUES = pd.DataFrame({"GSM1": [5.5, 7.25, 9], "GSM2": [6, 8, 3.125]}, index=["1", "2", "3"])


def matrix(values=VALUES, platform="GPL96"):
    facts = {
        "title": [f"blood {name[3:]}" for name in values],
        "geo_accession": values.columns,
        "organism_ch1": ["Homo sapiens"] * values.shape[1],
        "characteristics_ch1": [f"time: {4 * i % 24}:00" for i in range(values.shape[1])],
        "platform_id": [platform] * values.shape[1],
    }
    head = "".join("\t".join([f"!Sample_{key}", *cells]) + "\n" for key, cells in facts.items())
    table = values.rename_axis("ID_REF").to_csv(sep="\t")
    text = f"!Series_title\tx\n{head}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    return gzip.compress(text.encode())


def platform(genes=("ARNTL", "PER1", "PER1"), column="Gene symbol"):
    rows = "".join(f"{probe}\t{gene}\n" for probe, gene in enumerate(genes, 1))
    head = f"^PLATFORM = GPL\n#ID = \n#{column} = \n!platform_table_begin\nID\t{column}\n"
    return f"{head}{rows}!platform_table_end\n".encode()


def index(*names):
    return ("<html>" + "".join(f'<a href="{name}">{name}</a>' for name in names)).encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        fault = (self.server.faults.get(self.path) or [None]).pop(0)
        if fault == "forbidden":
            return self.send_error(403)
        if fault in ("captcha", "page"):
            content, fault = CAPTCHA if fault == "captcha" else b"<html>Back soon</html>", None
        if content is None or fault == "busy":
            return self.send_error(503 if fault else 404)
        self.send_response(200)
        if fault != "cut with no length":
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return self.wfile.write(content[:-25] if fault else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def geo(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {MATRIX: matrix(), ANNOTATION: gzip.compress(platform())}
        server.faults, server.asked = {}, []
        server.address = f"http://127.0.0.1:{server.server_port}"
        # The defaults are replaced too, so that no test can reach past loopback.
        monkeypatch.setattr(geo_server, "FILES", server.address)
        monkeypatch.setattr(geo_server, "PAGES", server.address)
        monkeypatch.delenv("GENEDIAL_GEO_MIRROR", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GENEDIAL_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(download, "PAUSES", (0, 0))
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def assert_whole(folder):
    data = genedial.read(folder)
    assert data.genes.tolist() == ["1", "2", "3"]
    assert data.panel(["BMAL1", "PER1"])[0].tolist() == [[5.5, 8.125], [6, 5.5625]]
    assert (data.time.tolist(), data.species) == ([0, 4], "human")


def test_a_series_becomes_a_folder_with_its_genes_and_sheet(cli, geo):
    done = cli("fetch", "gse1234", "--mirror", f"{geo.address}/")
    assert (done.status, done.out) == (0, "")
    assert "Wrote 2 samples × 3 rows to GSE1234" in done.err
    assert_whole("GSE1234")


def test_the_cache_is_used_until_refreshed_and_progress_is_shown(geo):
    labels = []
    with tracked_by(lambda steps, total, label: labels.append(label) or steps):
        fetch("GSE1234", "first")
    assert "Downloading GPL96.annot.gz" in labels
    assert_whole(fetch("GSE1234", "second").folders[0])
    assert geo.asked == [MATRIX, ANNOTATION]
    fetch("GSE1234", "third", refresh=True)
    assert geo.asked == [MATRIX, ANNOTATION] * 2


@pytest.mark.parametrize("fault", ["cut", "cut with no length", "busy"])
def test_a_failed_download_is_tried_again_and_never_kept(geo, fault, tmp_path):
    table = TABLE.format("GPL96")
    geo.files = {MATRIX: matrix(), table: platform()}
    geo.faults = {MATRIX: [fault] * 5, table: [fault]}
    with pytest.raises(InputError, match="in 3 tries"):
        fetch("GSE1234")
    assert not any(path.is_file() for path in tmp_path.rglob("*"))
    assert_whole(fetch("GSE1234").folders[0])
    assert (geo.asked.count(MATRIX), geo.asked.count(table)) == (6, 2)


SUPPLEMENTS, PLATFORMS = f"{SERIES}/suppl/", f"{SERIES}/matrix/"
ONE_OF_TWO = "GSE1234-GPL96_series_matrix.txt.gz"
WAYS = {
    MATRIX: {MATRIX: matrix(), ANNOTATION: gzip.compress(platform())},
    ANNOTATION: {MATRIX: matrix(), ANNOTATION: gzip.compress(platform())},
    TABLE.format("GPL96"): {MATRIX: matrix(), TABLE.format("GPL96"): platform()},
    PLATFORMS: {
        PLATFORMS: index(ONE_OF_TWO),
        PLATFORMS + ONE_OF_TWO: matrix(),
        ANNOTATION: gzip.compress(platform()),
    },
}


@pytest.mark.parametrize("fault", ["captcha", "page", "forbidden"])
@pytest.mark.parametrize("address", WAYS)
def test_a_refusal_is_no_absence_and_leaves_nothing_behind(geo, address, fault):
    geo.files, geo.faults = WAYS[address], {address: [fault] * 4}
    with pytest.raises(InputError, match="The server refused"):
        fetch("GSE1234")
    assert not Path("GSE1234").exists()
    assert_whole(fetch("GSE1234").folders[0])


def test_a_refused_list_of_files_is_not_an_empty_one(cli, geo):
    geo.files = {MATRIX: matrix(VALUES[:0]), SUPPLEMENTS: index("GSE1234_counts.csv.gz")}
    geo.faults = {SUPPLEMENTS: ["captcha"] * 3}
    assert "The server refused" in cli("fetch", "GSE1234").error
    assert "GSE1234_counts.csv.gz" in cli("fetch", "GSE1234").error


def test_a_platform_can_be_named_as_the_gene_map(cli, geo, file):
    path = file(matrix())
    assert genedial.read(path, gene_map="gpl96").names.tolist() == ["ARNTL", "PER1", "PER1"]
    assert "GPL96 gives a gene for 3 of 3" in cli("inspect", path, "--gene-map", "GPL96").err
    assert geo.asked == [ANNOTATION]
    with pytest.raises(InputError, match="no table for the platform GPL7"):
        load(path, gene_map="GPL7")


def test_a_missing_series_is_named_at_once(cli, geo):
    assert "no public series GSE12" in cli("fetch", "GSE12").error
    base = "/geo/series/GSEnnn/GSE12/matrix/"
    assert geo.asked == [f"{base}GSE12_series_matrix.txt.gz", base]
    assert "form GSE1234" in cli("fetch", "GSM5").error
    assert "http or https" in cli("fetch", "GSE1234", "--mirror", "here").error


def test_each_platform_gets_a_folder(geo):
    names = [f"GSE1234-{key}_series_matrix.txt.gz" for key in ("GPL96", "GPL15331")]
    del geo.files[MATRIX]
    geo.files |= {
        f"{SERIES}/matrix/": index("../", *names),
        f"{SERIES}/matrix/{names[0]}": matrix(),
        f"{SERIES}/matrix/{names[1]}": matrix(VALUES.add_suffix("0"), "GPL15331"),
        TABLE.format("GPL15331"): platform(["1628", "7008", "3131"], "ENTREZ_GENE_ID"),
    }
    assert fetch("GSE1234", "both").folders == (Path("both/GPL15331"), Path("both/GPL96"))
    assert_whole("both/GPL96")
    assert genedial.read("both/GPL15331").panel(["TEF"])[0].tolist() == [[7.25], [8]]
    geo.asked.clear()
    assert_whole(fetch("GSE1234", "one", platform="gpl96").folders[0])
    assert not geo.asked
    with pytest.raises(InputError, match="is on GPL15331, GPL96, not GPL1"):
        fetch("GSE1234", platform="GPL1")


@pytest.mark.parametrize("table", [None, NO_RECORD, platform(["ACGTTGCA"] * 3, "SEQUENCE")])
def test_probes_stay_probes_if_the_platform_names_no_genes(geo, table):
    geo.files = {MATRIX: matrix(), TABLE.format("GPL96"): table}
    assert "`gene_map=" in fetch("GSE1234").notes[0]
    assert genedial.read("GSE1234").names.tolist() == ["GPL96:1", "GPL96:2", "GPL96:3"]


def test_an_edited_sheet_and_other_data_are_never_written_over(geo):
    sheet = fetch("GSE1234", "out").folders[0] / "samples.tsv"
    sheet.write_text(edited := "sample\ttime\nGSM1\t1\nGSM2\t2\n")
    assert "left as it is" in fetch("GSE1234", "out").notes[-1]
    assert sheet.read_text() == edited
    sheet.write_text("sample\nmine\n")
    with pytest.raises(InputError, match="holds other data"):
        fetch("GSE1234", "out")


def test_rna_seq_comes_from_a_named_file_or_from_ncbi(geo):
    own = b"gene,blood 2,blood 1\nPER1,100,200\nDBP,300,400\n"
    geo.files = {
        MATRIX: matrix(VALUES[:0]),
        f"{SERIES}/suppl/": index("GSE1234_my%20counts.csv.gz"),
        f"{SERIES}/suppl/GSE1234_my%20counts.csv.gz": gzip.compress(own),
    }
    with pytest.raises(InputError, match=r"GSE1234_my counts\.csv\.gz.*`file="):
        fetch("GSE1234")
    data = genedial.read(fetch("GSE1234", "own", file="GSE1234_my counts.csv.gz").folders[0])
    assert ((data.time % 24).tolist(), data.scale) == ([4, 0], "counts")

    name = "GSE1234_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    address = f"/geo/download/?type=rnaseq_counts&acc=GSE1234&format=file&file={name}"
    geo.files[address] = gzip.compress(b"GeneID\tGSM2\tGSM9\n406\t0\t5\n5187\t30\t5\n")
    assert "NCBI has none for GSM1." in fetch("GSE1234").notes
    assert genedial.read("GSE1234").panel(["BMAL1"])[0].tolist() == [[0]]


def test_real_geo_files_give_what_their_family_file_holds(geo, shared):
    family = shared / "formats/GSE51280_family.soft.gz"
    text, expected = gzip.decompress(family.read_bytes()), load(family)
    table = text[text.index(b"^PLATFORM") : text.index(b"^SAMPLE")]
    geo.files = {
        "/geo/series/GSE51nnn/GSE51280/matrix/GSE51280_series_matrix.txt.gz": (
            shared / "formats/GSE51280_series_matrix.txt.gz"
        ).read_bytes(),
        TABLE.format(expected.samples["platform"].iloc[0]): table,
    }
    found = load(fetch("GSE51280").folders[0])
    pd.testing.assert_frame_equal(found.values, expected.values, check_like=True)
    genes = [dict(zip(raw.values, raw.symbols, strict=True)) for raw in (found, expected)]
    assert genes[0] == genes[1]


def test_the_papers_example_runs_on_its_studies_genes(geo, study, capsys):
    data = study("human-blood-3studies")
    geo.files = {ANNOTATION: gzip.compress(platform(data.genes))}
    for name in data.column("study").unique():
        values = data.where(study=name).to_frame().T.set_axis(range(1, len(data.genes) + 1))
        address = f"/geo/series/{name[:5]}nnn/{name}/matrix/{name}_series_matrix.txt.gz"
        geo.files[address] = matrix(values)
    # A stand-in for the RNA-seq study, which is not at hand: array samples under new names.
    again, folder = data.where(study="GSE56931"), "/geo/series/GSE113nnn/GSE113883"
    geo.files[f"{folder}/matrix/GSE113883_series_matrix.txt.gz"] = matrix(VALUES[:0])
    geo.files[f"{folder}/suppl/GSE113883_TPM_processed_data.txt.gz"] = gzip.compress(
        (100 * 2 ** again.to_frame().T.add_prefix("tpm_")).to_csv(sep="\t").encode()
    )
    extra = again.samples.assign(study="GSE113883").rename(index="tpm_{}".format)
    pd.concat([data.samples, extra]).to_csv("sheet.csv")
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/timesignature_paper.py"))
    example["main"](["sheet.csv"])
    table = pd.read_csv(io.StringIO(capsys.readouterr().out), sep="\t").set_index("test")
    assert (table.loc[["GSE48113", "GSE56931", "GSE113883"], "median_error"] < 2.5).all()
    assert set(table["draws"]) == {"all", "two"}
