import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genedial import InputError
from genedial.data.cells import number
from genedial.io.table.matrix import parse

CELL = st.one_of(
    st.floats(-1e6, 1e6).flatmap(lambda x: st.sampled_from([repr(x), f"{x:.4f}", f"{x:,.2f}"])),
    st.integers(-(10**15), 10**15).map(str),
    st.sampled_from(["", "NA", " 3 ", "n/a", "1e-5", "-", "+2", "True", "x", "1.2.3", "inf"]),
)


@given(st.lists(CELL, min_size=1, max_size=8), st.sampled_from(".,"), st.sampled_from([0, 600]))
def test_cells_read_at_once_are_what_each_is_alone(cells, mark, more):
    cells += [f"1{mark}5"] * more
    expected = [number(cell, mark) for cell in cells]
    if None in expected:
        with pytest.raises(InputError, match=f"^{expected.index(None)}, "):
            parse("\t".join(cells), mark, str)
    else:
        np.testing.assert_allclose(parse("\t".join(cells), mark, str), expected, 1e-12, 1e-15)


@pytest.mark.parametrize("more", [0, 600])
@pytest.mark.parametrize("cell", ["True", "(5)", "5-", "1,23", "1 2", "<5", "5%", "1_000", "0x10"])
def test_a_doubtful_number_is_named(cell, more):
    with pytest.raises(InputError, match=re.escape(f"1, '{cell}'")):
        parse(f"1.5\t{cell}" + "\t2" * more, ".", str)
