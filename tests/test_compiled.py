"""A kernel runs whatever has become of its cache."""

import runpy

import pytest
from numba.core import caching, config

SOURCE = "from genedial.compiled import kernel\n\n@kernel()\ndef twice(x):\n    return 2 * x\n"


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Define the kernel anew, as a new process would."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "doubling.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "doubling.py"), run_name="runpy")["twice"]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_cache_is_compiled_again_and_mended(fresh, tmp_path, ending, kept):
    assert fresh()(2) == 4
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:kept])
    assert fresh()(2) == 4
    mended = fresh()
    assert mended(2) == 4 and mended.stats.cache_hits


@pytest.mark.parametrize(
    "step", ["_CacheLocator.ensure_cache_path", "IndexDataCacheFile._open_for_write"]
)
def test_no_folder_is_writable_or_the_disk_is_full(fresh, tmp_path, monkeypatch, step):
    def refuse(*_):
        raise OSError

    monkeypatch.setattr(f"{caching.__name__}.{step}", refuse)
    assert fresh()(2) == 4 and not list(tmp_path.rglob("*.nbi"))
