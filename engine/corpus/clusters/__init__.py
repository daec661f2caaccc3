"""Group the documents of a corpus, name the groups, and lay them out on a map."""
