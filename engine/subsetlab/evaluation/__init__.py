"""Held-out evaluation: splitters, out-of-fold predictions, and the scores and evidence derived from them."""
