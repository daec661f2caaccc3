"""Search a stored corpus: candidates from an inverted index, ranked and explained.

searcher  answers queries
reasons   explains a hit
passages  chooses the passage that a hit shows
ranking   chooses candidates and scores them
bags      the weighted words of a query and of stored texts
meaning   compares a query's vector with passages
parts     the parts of the default similarity, as search uses them
filters   narrows a search by entity, class or category
inverted  reads the segments as one index
segments  writes and merges the index's files
signs     scans the signs of all passage vectors
postings  the keys under which a document is indexed
"""
