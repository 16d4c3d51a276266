"""Short additive rules in words, and their learner."""
