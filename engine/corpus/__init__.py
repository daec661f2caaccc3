"""A stored corpus: documents analysed once, and kept in a folder to be searched and compared.

corpus      the front door
writing     add, remove and reindex
updating    which stored document each new one replaces
comparing/  duplicates, and the matrix of all pairs
search/     the inverted index, and the ranking of its candidates
storage/    the files, and a reader's view of them
"""
