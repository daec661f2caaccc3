"""Wikimedia's XML and SQL dumps."""
