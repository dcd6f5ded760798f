import pandas as pd
import pytest

from genedial import InputError
from genedial.io import load


@pytest.mark.parametrize(
    ("name", "annotations", "facts", "symbol"),
    [("v1.2", 1, 0, "PSME1"), ("v1.3_p100", 11, 19, "DYRK1A"), ("versioned_ids", 0, 1, None)],
)
def test_real_files(name, annotations, facts, symbol, formats, same):
    path = formats / f"gct_{name}.gct"
    raw = load(path)
    skipped = [0, 1, *range(3, 3 + facts)]
    same(raw, pd.read_csv(path, sep="\t", skiprows=skipped, index_col=0).iloc[:, annotations:])
    assert (raw.symbols and raw.symbols[0]) == symbol
    assert (0 if raw.samples is None else raw.samples.shape[1]) == facts


def test_sample_metadata_is_the_sheet(formats):
    sheet = load(formats / "gct_versioned_ids.gct").samples
    assert sheet["condition"].tolist() == ["Ctrl"] * 3 + ["LPS"] * 3


def test_a_description_does_not_displace_good_names(file):
    assert (
        load(file("#1.2\n2\t1\nName\tDescription\ta\nPER1\tna\t1\nDBP\tCRY1\t2\n")).symbols is None
    )


def test_the_size_line_is_held_to(file):
    with pytest.raises(InputError, match="says that it has 2 rows"):
        load(file("#1.2\n2\t1\nName\tDescription\ta\nPER1\tna\t1\n"))
