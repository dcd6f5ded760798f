import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import genedial
from genedial import InputError
from genedial.clocks import METHODS
from genedial.clocks.model_file import _LATER_PRIORS, BUILT_IN, model_bytes
from genedial.record import Packed, Record

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def opened(trained, tmp_path):
    def with_fields(**changes):
        content = json.loads(model_bytes(trained())) | changes
        path = tmp_path / "model.json"
        path.write_text(json.dumps({k: v for k, v in content.items() if v != "lost"}))
        return genedial.load_model(path)

    return with_fields


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3}, "format version 3.*Upgrade"),
        ({"format_version": "lost"}, "no valid format version"),
        ({"format": "other"}, "not a genedial model"),
        ({"method": "astrology"}, "astrology"),
        ({"period": "lost"}, "lacks period"),
        ({"period": float("nan")}, "period"),
        ({"genes": ["Per1"]}, "wrong shape"),
        ({"surprise": 1}, "surprise"),
    ],
)
def test_a_damaged_or_newer_file_gets_one_clear_error(opened, changes, message):
    with pytest.raises(InputError, match=message):
        opened(**changes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_opens(trained, tmp_path, encoding):
    (tmp_path / "m.json").write_text(model_bytes(trained()).decode(), encoding, newline="\r\n")
    assert genedial.load_model(tmp_path / "m.json").model_dump() == trained().model_dump()


def _spoil(content, path, junk):
    """Follow ``path`` down into the JSON, and put ``junk`` where it ends."""
    if not path or not isinstance(content, dict | list) or not content:
        return junk
    key = (list(content) if isinstance(content, dict) else range(len(content)))[
        path[0] % len(content)
    ]
    content[key] = _spoil(content[key], path[1:], junk)
    return content


@pytest.mark.parametrize("method", METHODS)
@given(
    path=st.lists(st.integers(-4, 12), min_size=1, max_size=4),
    junk=st.sampled_from([None, "x", [], {}, -1, 0, [[1]], [1, 2], True]),
)
def test_no_damage_gives_a_traceback(trained, unseen, tmp_path_factory, method, path, junk):
    file = tmp_path_factory.getbasetemp() / "spoiled.json"
    file.write_text(json.dumps(_spoil(json.loads(model_bytes(trained(method))), path, junk)))
    try:
        assert len(genedial.predict(unseen, file).table) == len(unseen)
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("method", METHODS)
def test_files_of_format_1_open_whole_and_give_their_phases(method):
    """These files were written by the release of format 1, and must never be edited."""
    file = RELEASED / "1" / f"{method}.json"
    model = genedial.load_model(file)
    content = json.loads(model_bytes(model)) | {"format_version": 1}
    content.get("reference", {}).get("cycle", {}).pop("priors", None)
    if method == "dial":
        assert (content.pop("housekeepers"), content.pop("frequency")) == ([], {})
    written = json.loads(file.read_bytes())
    for unread in ("across_studies", "timed", "untimed", "free"):  # no job has a use for these
        written.get("reference", {}).pop(unread, None)
    assert content == written
    found = genedial.predict(genedial.read(RELEASED / "simulated.tsv"), model).phase
    expected = pd.read_csv(RELEASED / "1" / "phases.tsv", sep="\t")[method]
    assert found == pytest.approx(expected.to_numpy(), abs=0.006)


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_cards_are_complete(name):
    card = genedial.load_model(name).card
    assert card.title and card.credit and card.held_out and card.limits


def test_the_saved_priors_are_the_ones_used(trained, unseen, opened):
    reference = json.loads(model_bytes(trained()))["reference"]
    reference["cycle"]["priors"]["shared_noise"] = 0.99
    reference["cycle"]["priors"]["tails"] = 0.01
    changed = genedial.predict(unseen, opened(reference=reference)).phase
    assert abs(changed - genedial.predict(unseen, trained()).phase).max() > 1e-3
    del reference["cycle"]["priors"]["flat"]
    with pytest.raises(InputError, match="lacks flat"):
        opened(reference=reference)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "float16", "float32"])
def test_a_packed_array_comes_back_whole_or_is_refused(dtype):
    class Holder(Record):
        array: Packed

    array = np.arange(12).reshape(3, 4).astype(dtype)
    content = json.loads(Holder(array=array).model_dump_json())
    found = Holder(**content).array
    assert found.dtype == dtype and (found == array).all()
    for damage in ({"shape": [5, 4]}, {"dtype": "object"}, {"deflated": "AAAA"}, {"shape": "x"}):
        with pytest.raises(ValueError, match="array"):
            Holder(array=content["array"] | damage)


@pytest.mark.parametrize("method", ["dial", "timeteller"])
def test_format_1_becomes_the_file_of_format_2(method):
    """Only these methods' fields differ between the two. The files must never be edited."""
    old, new = (genedial.load_model(RELEASED / number / f"{method}.json") for number in "12")
    assert model_bytes(old) == model_bytes(new)
    later = ", " + json.dumps(_LATER_PRIORS)[1:-1]
    written = (RELEASED / "2" / f"{method}.json").read_bytes()
    assert model_bytes(new).replace(later.encode(), b"") == written
