"""The files of a corpus: a header, and a database with an entry for each document."""
