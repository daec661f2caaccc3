"""Compare stored documents with one another: groups of duplicates, and the matrix of all pairs.

duplicates  groups of copies, from the candidates that `minhash` finds
matrix      all scores or the nearest, written by `matrix_files` and drawn by `heat_map`
scoring     the default similarity of many pairs, on workers, for both
vectors     a dense vector for each document
"""
