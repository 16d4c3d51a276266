"""Searches that steer by a scorer."""

from subsetlab.methods.searches import exhaustive, particle_swarm

METHODS = (particle_swarm.METHOD, exhaustive.METHOD)
