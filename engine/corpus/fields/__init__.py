"""Filter and group documents by their fields."""
