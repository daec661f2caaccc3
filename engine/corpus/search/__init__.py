"""Search a stored corpus: candidates from an inverted index, ranked and explained."""
