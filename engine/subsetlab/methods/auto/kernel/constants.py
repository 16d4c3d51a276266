"""The constants of the kernel route.

The fitted values were set on the data sets under "Quality of selection" in docs/performance.md, but for the group that
was kept aside. `benchmarks/selection.py` measures them. No value has a benchmark of its own.
"""

# Fitted values: the shortlist.
#: Coarse bins are quick, and limit the bias of Gini importance towards columns with many values.
FOREST_BINS = 32
#: Deeper splits mostly fit noise, and have the same bias.
FOREST_DEPTH = 6
#: Each round keeps one in ROUND_DIVISOR of the columns and shadows, until LAST_ROUND_SIZE are left.
ROUND_DIVISOR, LAST_ROUND_SIZE = 4, 200
#: Trees in the last round; the fewest in an earlier one; and there, trees for each unit of √columns.
LAST_ROUND_TREES, MIN_TREES, TREES_PER_ROOT = 200, 100, 4
#: The shortlist needs OFFSET + (RATIO + SLOPE · log(1 + columns // rows)) · shadows real columns.
SHADOW_OFFSET, SHADOW_RATIO, SHADOW_SLOPE = 2, 2, 0.5
#: Up to this many columns are all shortlisted. Gini importance underrates weak columns with few values, and among so
#: few columns little noise gets through elimination.
NARROW_WIDTH = 20

# Fitted values: preparation.
#: The correlations above which two columns are near duplicates, and exact ones.
NEAR_DUPLICATE, EXACT_DUPLICATE = 0.95, 0.9999
#: Z-scores are winsorised here, so that one outlier does not dominate the distances.
MAX_Z_SCORE = 4.0
#: A smaller class gets less than a balanced weight, or its sampling noise would outweigh the other classes.
MIN_CLASS_ROWS = 10
#: The level of the χ² test that a column's blanks depend on the class.
MISSING_ALPHA = 0.001

# Fitted values: elimination.
#: The weight of the class prior, where the nearest row's is 1. It keeps every probability above zero.
PRIOR_WEIGHT = 0.3
#: Gamma sets the kernel's width, which narrows with more rows and widens with more columns. To score a subset, the
#: largest gamma is clip(reference rows / ROWS, RANGE) / √size. STEPS are tried, each half the last.
SCORE_GAMMA_ROWS, SCORE_GAMMA_RANGE, SCORE_GAMMA_STEPS = 125, (0.25, 8), 5
#: To rank its columns, gamma is min(reference rows / ROWS, MAX) / √size. A wider kernel gives a steadier order.
RANK_GAMMA_ROWS, RANK_GAMMA_MAX = 200, 2
#: One column in this many is dropped before the rest are ranked again.
DROP_DIVISOR = 10
#: The penalties on the size and on its natural log, as shares of a subset's score.
SIZE_PENALTY, LOG_SIZE_PENALTY = 0.003, 0.035
#: Kernel regression adds this to the unexplained share of the variance, so that a perfect fit has a finite score.
UNEXPLAINED_FLOOR = 0.001
#: The residual test's family-wise error rate, and the share of the variance that a column must explain: of the classes,
#: or of a number's residuals.
RESIDUAL_ALPHA, MIN_VARIANCE_EXPLAINED = 0.02, 0.002
#: A tall table in which boosting finds nothing takes this route if, on so many rows, a subset gains this much
#: log-likelihood in all. Uneven classes count as fewer rows.
PROBE_ROWS, CLEAR_GAIN = 1000, 50.0

# Limits on work. These bound the time and memory.
MAX_SHORTLIST, MAX_SUBSET = 150, 60
MAX_SCORED_ROWS, MAX_REFERENCE_ROWS = 3000, 1500
#: With more categories, the residual test pools the rarest.
MAX_RESIDUAL_CATEGORIES = 30
#: Between two checks for Stop, the NCA score compares this many row pairs.
TASK_ROW_PAIRS = 30_000_000
