"""Prim's tree and its components, against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from subsetlab.methods.spanning_tree import components, spanning_tree
from subsetlab.tasks import CancellationToken


@given(st.integers(1, 12), st.integers(0, 999))
def test_the_tree_is_the_strongest_and_cuts_leave_the_right_groups(count, seed):
    strengths = np.random.default_rng(seed).integers(-3, 4, (count, count)).astype(float)
    strengths += strengths.T
    links = spanning_tree(count, strengths.__getitem__, CancellationToken())
    assert all(strength == strengths[a, b] for a, b, strength in links)
    assert components(count, links) == (tuple(range(count)),)
    assert sum(10 - link[2] for link in links) == pytest.approx(minimum_spanning_tree(10 - strengths).sum())

    found, owners = connected_components(strengths > 2)
    expected = {tuple(np.flatnonzero(owners == group)) for group in range(found)}
    assert set(components(count, [link for link in links if link[2] > 2])) == expected
