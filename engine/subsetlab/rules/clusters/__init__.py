"""The memory-search paper's classifier, in which each rule is a fuzzy cluster."""
