"""Plumbing that knows nothing of knowledge bases: arrays, files, locks and compiled kernels."""
