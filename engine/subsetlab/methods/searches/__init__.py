"""Searches that steer by a scorer."""

from subsetlab.methods.searches import cuckoo, exhaustive, genetic, grey_wolf, particle_swarm, random_search, sequential

METHODS = (
    sequential.METHOD,
    genetic.METHOD,
    particle_swarm.METHOD,
    grey_wolf.METHOD,
    cuckoo.METHOD,
    random_search.METHOD,
    exhaustive.METHOD,
)
