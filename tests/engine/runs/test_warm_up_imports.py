"""What the warm-up before a first run may cost."""

import subprocess
import sys

PROGRAM = """
import sys
from subsetlab.runs.warm_up import covering_plans, warm_up
for plan in covering_plans()[:2]:
    warm_up(plan)
    print("sklearn.metrics" in sys.modules)
"""


def test_scikit_learn_is_imported_only_after_the_plan_that_a_first_run_waits_for():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split() == ["False", "True"]
