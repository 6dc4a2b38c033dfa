"""Values of the wrong type, shape or size, for the arguments of public calls."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

SCALARS = st.one_of(
    st.sampled_from([None, True, "", "3,4", b"ab", 1j, 2**31, 2**63, -(2**70), int, np.float32(2)]),
    st.integers(-3, 12),
    st.floats(),
)
ARRAYS = arrays(
    st.sampled_from(["?", "i1", "u1", ">i4", "u8", "f4", "c8", "U1"]),
    array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=3),
)
JUNK = st.recursive(
    SCALARS | ARRAYS,
    lambda inner: st.one_of(
        st.tuples(inner, inner),
        st.lists(inner, max_size=3),
        st.dictionaries(SCALARS, inner, max_size=2),
        st.sets(SCALARS, max_size=2),
    ),
    max_leaves=6,
)
