"""Numba kernels: arrays in, arrays out. Callers validate; kernels trust what they get."""
