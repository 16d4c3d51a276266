"""The four published methods, and the whale optimiser on its own."""

from subsetlab.methods.papers import ant_colony, memory_search, ndi_forest, whale, whale_rough_set

METHODS = (memory_search.METHOD, ant_colony.METHOD, whale_rough_set.METHOD, ndi_forest.METHOD, whale.METHOD)
