"""Compare stored documents with one another: groups of duplicates, and the matrix of all pairs."""
