"""spaCy in, plain arrays out, aligned to name matches by character offset."""
