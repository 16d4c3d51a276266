"""Methods that judge columns by a measure of their own. The scorer only watches them, or picks a size."""

from subsetlab.methods.filters import fisher

METHODS = (fisher.METHOD,)
