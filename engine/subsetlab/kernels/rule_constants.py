"""The linguistic learner's fitted constants.

They were chosen on other splits of the tables that benchmarks/rules.py names; docs/performance.md has the results. That
benchmark does not measure calibration. They are in this folder because the kernel cache notices changes only here.
"""

#: The L2 penalty on the rules' strengths.
RIDGE = 1.0
#: Ramps are this many times as wide as in a Ruspini partition, which predicts better with the same number of rules.
RAMP_OVERLAP = 1.8
#: The first cuts lie between five quantiles, from 5% to 95%.
FIRST_QUANTILE, QUANTILE_STEP = 0.05, 0.225

# Beam search: its width, the rounds that replace a condition, and the rows that gains are estimated from.
BEAM_WIDTH, REPLACEMENT_ROUNDS, SEARCH_ROWS = 4, 2, 1000
#: Complexity penalties: each further condition costs about this much gain, and so does each further category.
CONDITION_PENALTY, CATEGORY_PENALTY = 0.3, 0.3
#: A condition takes categories in order of gradient / (hessian + CATEGORY_SMOOTHING), up to this many.
CATEGORY_SMOOTHING, MAX_CONDITION_CATEGORIES = 0.1, 6
#: Factors on a condition's gain: for any condition, for a second bound, and for a cut that no rule uses yet.
CONDITION_DISCOUNT, TWO_SIDED_DISCOUNT, NEW_CUT_DISCOUNT = 0.96, 0.88, 0.95
#: Of two classes, people ask about the rarer, so the gain of a rule for the other is discounted.
MAJORITY_DISCOUNT = 0.75
#: Two rules of a class are duplicates if their firings have a larger cosine similarity.
MAX_COSINE = 0.95
#: The majority class is taken to stay the default only if its intercept leads by this much, since refits move it.
INTERCEPT_MARGIN = 0.2
#: A rule is pruned if its removal would raise the log loss by less.
MIN_SALIENCY = 1.0
#: A cut moves only for this much log loss, and this share of it. Smaller gains are mostly noise.
MIN_CUT_GAIN, MIN_CUT_GAIN_SHARE = 4.0, 0.015
TUNINGS_PER_CUT, MOVES_PER_TUNING = 3, 4
#: The neighbours of a cut in hill climbing: a shift, in half-widths, and a factor on the half-width.
CUT_MOVES = ((-0.5, 1.0), (0.5, 1.0), (0.0, 0.5), (-0.5, 0.5), (0.5, 0.5), (0.0, 1.6), (-1.0, 1.6), (1.0, 1.6))
#: Then it tries the roundest place within so many half-widths, with a factor on the half-width.
ROUNDING_MOVES = ((4.0, 1.0), (4.0, 0.25), (1.0, 1.0), (1.0, 0.25))
#: Hill climbing ignores rows whose margin has a smaller slope, and a move must gain this share of the least gain.
MIN_SLOPE, MIN_MOVE_SHARE = 0.05, 0.25
#: In class weights, a smaller class counts as this many rows.
MIN_CLASS_ROWS = 10

# Early stopping. The limit on rules does not apply while a class still has none.
# The loss ratio is the model's loss over the null model's.
PATIENCE, MAX_AUTOMATIC_RULES = 3, 120
#: The search gains about this much log loss on noise: a constant, plus a multiple of the loss ratio.
NOISE_GAIN, NOISE_GAIN_SLOPE = 1.3, 2
#: A rule must lower the squared error by this much, and with two classes by this share of the null model's.
MIN_ERROR_GAIN, MIN_ERROR_GAIN_SHARE = 0.6, 0.022

# Calibration. A rule's optimism is OPTIMISM × (loss ratio) ** OPTIMISM_POWER × log(candidate conditions).
OPTIMISM, OPTIMISM_POWER, CONDITIONS_PER_COLUMN = 2.8, 1.5, 10

# Rules for a number. Losses are negative log likelihoods, and the target has variance 1. These were chosen on the seven
# numeric business tables, small samples of them, and made-up tables of noise.
MAX_NUMBER_RULES, NUMBER_SEARCH_ROWS, SEARCH_ATTEMPTS = 15, 2000, 3
#: The L2 penalty on the effects, and a floor under the unexplained variance that keeps its log finite.
EFFECT_RIDGE, MIN_UNEXPLAINED = 0.05, 1e-5
#: A rule must gain CONDITION_COST × log(candidate conditions) for each condition, SET_COST × log(candidate sets) more
#: for a set of categories, and this share of the variance.
CONDITION_COST, SET_COST, MIN_VARIANCE_SHARE = 0.5, 0.7, 0.0005
#: That cost is multiplied by 1 + UNEXPLAINED_COST × (the unexplained share)², which keeps rules off pure noise, and by
#: this share of the ratio of a robust variance to the usual one, which keeps them off a few far rows.
UNEXPLAINED_COST, ROBUST_SHARE = 0.9, 0.35
#: Further rules are kept only if together they gain this much more than they cost.
MERIT_MARGIN = 4.0
#: Further factors on a rule's gain: for each condition, and 1 − COVERAGE_DISCOUNT × its share of the rows.
LENGTH_DISCOUNT, COVERAGE_DISCOUNT = 0.93, 0.1
#: A rule covers at least this many rows and this share of them, and leaves as many.
MIN_COVERED, MIN_COVERED_SHARE = 5, 0.002
#: Each step tries to replace this many earlier rules, each for at least this gain.
REPLACEMENTS, MIN_REPLACEMENT_GAIN = 1, 2.0
#: The other rules must leave this share of the variance of a new rule's firing unexplained.
MIN_NEW_SHARE = 0.002
#: A new rule's cuts move up to this often, and all cuts are tuned again after this many steps.
NUMBER_MOVES, TUNING_PERIOD = 2, 5
#: A cut moves only for this gain, and this much for each row.
MIN_NUMBER_CUT_GAIN, MIN_CUT_GAIN_A_ROW = 3.0, 0.001
#: A condition takes at most this many categories, or bands of them.
MAX_SET_SIZE = 6
#: Of more categories than this, those with a smaller share of the rows are grouped into bands of their mean. A mean is
#: shrunk as if by this many more rows at the overall mean.
MAX_UNGROUPED, COMMON_SHARE, BANDS, MEAN_SMOOTHING = 30, 0.03, 8, 3.0
#: Rounding moves an effect and the base by at most these shares of the residual deviation.
EFFECT_ROUNDING, BASE_ROUNDING = 0.05, 0.02
