"""The methods of `Corpus`, by job. They import what they need, since much of that loads Numba."""
