"""The other ways in. Each parses its input, calls a query, and presents the result."""
