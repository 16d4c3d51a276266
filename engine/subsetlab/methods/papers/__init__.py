"""The four published methods."""

from subsetlab.methods.papers import memory_search

METHODS = (memory_search.METHOD,)
