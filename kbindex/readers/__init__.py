"""One module a dump format, all giving the same record batches."""
