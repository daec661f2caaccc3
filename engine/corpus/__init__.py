"""A stored corpus: documents analysed once, and kept in a folder to be searched, surveyed and compared.

corpus        the front door, whose methods are in methods/
writing       add, remove and reindex
updating      which stored document each new one replaces
inputs        the files and folders that were added
refreshing    reads those again
overview      gathers what a report shows
clusters/     named groups of documents, and their map
occurrences/  who and what the documents mention
fields/       the documents' fields as typed columns
comparing/    duplicates, and the matrix of all pairs
search/       the inverted index, and the ranking of its candidates
storage/      the files, and a reader's view of them
"""
