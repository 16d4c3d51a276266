import os
from importlib.metadata import requires, version

import pytest
from packaging.requirements import Requirement
from packaging.version import Version


@pytest.mark.lowest
@pytest.mark.skipif("SUBSETLAB_TEST_LOWEST" not in os.environ, reason="`launch.py test-lowest` runs this")
def test_each_dependency_is_installed_at_its_lower_bound():
    """Another package that asks for a later version would leave the bound untested."""
    needed = [Requirement(line) for line in requires("subsetlab")]
    bounds = {
        each.name: Version(limit.version) for each in needed for limit in each.specifier if limit.operator == ">="
    }
    assert {each.name: Version(version(each.name)) for each in needed} == bounds
