"""How related two entities are, and how alike two classes."""
