"""Wikidata's JSON dump, as a source beside a wiki."""
