"""Users' own concepts: SKOS vocabularies and tables of names."""
