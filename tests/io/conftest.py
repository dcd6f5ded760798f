import gzip

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a new file; a name that ends in .gz compresses it."""

    def write(content, name="data.txt", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content.encode(encoding) if isinstance(content, str) else content
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return write


@pytest.fixture
def table():
    """Genes × samples, with a blank, a negative value and values over a thousand."""
    values = [[1234.5, 7.25, -0.5], [2.125, np.nan, 1000], [5.5, 6.75, 8], [5.1, 6.2, 25.4]]
    genes = pd.Index(["Arntl", "Per1", "Dbp", "Nr1d1"], name="gene")
    return pd.DataFrame(values, genes, ["a", "Müller", "c"])


@pytest.fixture
def same():
    """Assert that what was loaded has the names and the values of a genes × samples table."""

    def check(raw, expected):
        assert raw.values.index.tolist() == expected.columns.tolist()
        assert raw.values.columns.tolist() == expected.index.tolist()
        np.testing.assert_array_equal(raw.values.to_numpy().T, expected.to_numpy(float))

    return check


@pytest.fixture(scope="session")
def formats(shared):
    return shared / "formats"
