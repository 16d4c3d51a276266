"""Methods that rate columns by a measure of their own. The scorer only draws their curve, or picks a size."""

from subsetlab.methods.filters import boruta, cfs, fast, fcbf, fisher, info_gain, lasso, mrmr, relieff

METHODS = tuple(module.METHOD for module in (fisher, info_gain, relieff, mrmr, cfs, fcbf, fast, boruta, lasso))
