"""The target: which column it is, whether it is a number or classes, and the order of those."""
