"""Wrapper methods: searches that maximise a scorer."""

from subsetlab.methods.searches import cuckoo, exhaustive, genetic, grey_wolf, particle_swarm, random_search, sequential

_MODULES = (sequential, genetic, particle_swarm, grey_wolf, cuckoo, random_search, exhaustive)
METHODS = tuple(module.METHOD for module in _MODULES)
