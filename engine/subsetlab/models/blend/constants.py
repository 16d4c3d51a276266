"""The constants of the headline model.

The fitted values were set on the business tables of `benchmarks/model.py`, where the score changes little around each.
"""

# Fitted values: boosting.
#: The quick rate is also that for more than two classes, each of which has its own trees.
LEARNING_RATE, QUICK_LEARNING_RATE = 0.12, 0.25
#: The shares of the rows and of the features that a tree gets.
ROW_SHARE, FEATURE_SHARE = 0.35, 0.7
#: But it gets no more features than this plus the square root of their number.
FEATURES = 40
#: In rows: the ridge penalty on a leaf's value, and the least size of a leaf.
RIDGE, LEAST_ROWS = 10.0, 2.0
#: The least gain of a split, as a χ² statistic.
LEAST_GAIN = 1.0
#: A tree has a leaf for this many rows, within the range.
ROWS_PER_LEAF, LEAF_RANGE = 200, (6, 32)
#: A number has this many bins for each unit of √rows.
BINS_PER_ROOT = 3
#: The left-out loss is checked after so many rounds. Boosting stops when, over PATIENCE checks, it falls by less than
#: TOLERANCE a check, as a share of the geometric mean of that loss and the loss without trees.
ROUNDS_A_CHECK, PATIENCE, TOLERANCE = 10, 2, 0.0007

# Fitted values: the additive model.
MAX_KNOTS, MAX_INDICATORS, NEWTON_STEPS, QUICK_NEWTON_STEPS = 12, 64, 5, 3
#: The degrees of freedom with which a column's prior variance is drawn towards that of all columns.
POOLING = 10.0

# Fitted values: the forest and the blend.
#: Added to the share of the votes before its logit is taken.
VOTE_SMOOTHING = 0.01
#: The precisions of the priors that members have equal weights, for classes and for a number, and that they sum to 1.
EQUALITY_PRECISION, NUMBER_EQUALITY_PRECISION, TOTAL_PRECISION = 10.0, 1.0, 1.0
#: A member with less than this share of the weight is dropped.
LEAST_WEIGHT = 0.05
#: Wild values of a number are learned as they are if there are this many, and the columns explain this share of the
#: deviance of being one.
FEWEST_FAR_ROWS, FAR_EXPLAINED = 10, 0.5

# Limits on work. These bound the time and memory.
MAX_ROUNDS, MAX_FOLDS = 1000, 5
#: On a large table an inner fold has about this many rows, or enough for this many of the rarest class.
FOLD_ROWS, FOLD_RARE_ROWS = 10_000, 500
#: There are as many boosters as keep rows × outputs × features within this, counting at least 20 features.
BAGGED_CELLS = 4_000_000
#: The rows from which the additive model and the forest learn, in a blend and alone.
SAMPLE_ROWS, ROWS_ALONE = 15_000, 100_000
#: In a blend they get more, up to ROWS_ALONE, until this many are outside the commonest class.
UNCOMMON_ROWS = 500
#: The basis functions of the additive model, and its columns: those most correlated with the target.
MAX_BASIS, MAX_ADDITIVE_COLUMNS = 400, 150
