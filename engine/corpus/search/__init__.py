"""Search a stored corpus: candidates from an inverted index, ranked and explained.

searcher  answers queries
syntax    reads the phrases and operators of a short query
conditions finds the documents that meet them
phrases   finds a phrase in a text
reasons   explains a hit
passages  chooses the passage that a hit shows, and marks its matches
mentions  finds the names of the sought entities in the hits
titles    names a hit
paging    puts hits in one order for all pages
listing   orders the hits of a filter with no query
ranking   chooses candidates and scores them
leaders   finds the best rows by a weighted sum, in one pass
bags      the weighted words of a query and of stored texts
meaning   compares a query's vector with passages
parts     the parts of the default similarity, as search uses them
filters   narrows a search by field, entity, class, category or SPARQL
inverted  reads the segments as one index
segments  writes and merges the index's files
signs     scans the signs of all passage vectors
postings  the keys under which a document is indexed
"""
