"""Search a stored corpus: candidates from an inverted index, ranked and explained.

searcher  answers queries
reasons   explains a hit
ranking   chooses candidates and scores them
parts     the parts of the default similarity, as search uses them
filters   narrows a search by entity, class or category
inverted  reads the segments as one index
segments  writes and merges the index's files
postings  the keys under which a document is indexed
"""
