import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genedial import InputError
from genedial.io.decimals import parse_plain
from genedial.io.numbers import parse, parse_any


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("longest", [8, 9, 18])
def test_plain_decimals_are_exactly_pythons_and_nothing_else_passes(mark, longest):
    rng, letters = np.random.default_rng(0), list("0123456789" * 4 + "-.,e /:é" + mark * 3)
    cells = ["".join(rng.choice(letters, rng.integers(longest + 1))) for _ in range(3000)]
    cells += [f"-{cell}" for cell in cells[:500]]
    values, others, _ = parse_plain("\t".join(cells).encode(), mark)
    pattern = rf"-?(?=.{{1,15}}$)(\d+[{mark}]?\d*|[{mark}]\d+)|"
    plain = np.array([bool(re.fullmatch(pattern, cell)) for cell in cells])
    assert others.tolist() == np.flatnonzero(~plain).tolist()
    expected = [float(cell.replace(",", ".") or "nan") for cell in np.array(cells)[plain]]
    np.testing.assert_array_equal(values[plain], expected)


CELL = st.one_of(
    st.floats(-1e6, 1e6).flatmap(lambda x: st.sampled_from([repr(x), f"{x:.4f}", f"{x:,.2f}"])),
    st.integers(-(10**20), 10**20).map(str),
    st.sampled_from(["", "NA", " 3 ", "n/a", "1e-5", "-", "+2", "True", "x", "1.2.3", "inf"]),
)


@given(st.lists(CELL, min_size=1, max_size=8), st.sampled_from(".,"))
def test_the_fast_way_gives_what_the_careful_way_gives(cells, mark):
    text = "\t".join(cells + [f"1{mark}5"] * 40)

    def outcome(way):
        try:
            return way(text, mark, str)
        except InputError as error:
            return str(error)

    np.testing.assert_equal(outcome(parse), outcome(parse_any))


@pytest.mark.parametrize("cell", ["True", "(5)", "5-", "1,23", "1 2", "<5", "5%", "1_000", "0x10"])
def test_a_doubtful_number_is_named(cell):
    with pytest.raises(InputError, match=re.escape(f"1: '{cell}'")):
        parse(f"1.5\t{cell}", ".", str)
