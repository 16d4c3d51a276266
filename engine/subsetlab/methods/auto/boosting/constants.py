"""The constants of the boosting route.

The fitted values were set on split 1 of the groups `folder` and `design` of `benchmarks/business.py`, except
CLEAR_SIGNAL and FAR, which were set on generated tables.
"""

# Fitted values: the route.
#: The fewest rows for each response, and for each column. A response is a number, or a class against the others.
ROWS_A_RESPONSE, ROWS_A_COLUMN = 650, 10
MAX_CLASSES = 8

# Fitted values: boosting.
FOLDS, LEARNING_RATE, BINS, RIDGE = 4, 0.3, 64, 10.0
#: The share of a number's values, at each end, that are pulled in.
TRIMMED_SHARE = 0.003
#: A tree has a leaf for this many rows, within the range.
ROWS_PER_LEAF, LEAF_RANGE = 500, (4, 16)
#: A leaf has at least this many rows, and for a class enough to expect this many rows of it.
LEAST_ROWS, LEAST_EVENTS = 5.0, 4.0
#: As χ² statistics: the least gain of a split, and what a new column must gain besides. The rest is discounted.
LEAST_GAIN, PRICE, DISCOUNT = 2.0, 4.0, 0.3
#: The left-out loss is checked after so many rounds. It must fall by this share in one of PATIENCE checks.
ROUNDS_A_CHECK, TOLERANCE, PATIENCE = 5, 0.001, 2

# Fitted values: the choice of columns.
#: A left-out gain above this χ² statistic is not chance. Any other column goes to the residual test.
CLEAR_GAIN = 10.0
#: If all columns together gain less than this, boosting has found nothing.
CLEAR_SIGNAL = 30.0
#: The rank correlations above which a column is a near copy of another, and an exact one.
NEAR_COPY, EXACT_COPY = 0.98, 0.9999
#: The weakest columns are dropped while together they hold at most this share of the gain, and of a number's
#: variance, and each holds at most one of so many parts of that.
NEGLIGIBLE_GAIN, NEGLIGIBLE_VARIANCE, NEGLIGIBLE_PARTS = 0.02, 0.003, 4
#: Beyond this many rows those shares fall with the square root of the rows, as a score's standard error does.
NEGLIGIBLE_ROWS = 30_000
#: The residual test's family-wise error rate. A column that is only likely to help must hold this share of what is
#: negligible.
ALPHA, DOUBTFUL_SHARE = 0.02, 0.5
#: The residual test takes no column below this z-score, and counts this many more columns as noise.
LEAST_Z_SCORE, PRIOR_NOISE_COLUMNS = 2.0, 3
#: It gives each of this many categories an effect, looks for a bend from this many rows, and for an effect of this
#: many blanks.
MAX_INDICATORS, BEND_ROWS, LEAST_BLANKS = 12, 20_000, 20
#: It also looks for an effect of the values beyond this z-score.
FAR = 4.0

# Limits on work. These bound the time and memory.
MAX_ROWS, MAX_CELLS, MAX_ROUNDS = 2_000_000, 100_000_000, 60
#: A tree learns from about this many rows, or this share of them if that is more.
NUMBER_TREE_ROWS, CLASS_TREE_ROWS, TREE_SHARE = 2000, 10_000, 0.1
#: From this many rows, there are two folds.
MANY_ROWS = 100_000
#: The rows on which pairs are tested, the residual test measures correlations, and a subset is scored.
PAIR_ROWS, GRAM_ROWS, SCORED_ROWS = 50_000, 20_000, 2500
#: On a larger table, a subset is scored on a quarter of the rows, up to this many.
MAX_SCORED_ROWS = 50_000
#: The columns that the residual test considers together: the best by themselves.
MAX_TESTED = 150
