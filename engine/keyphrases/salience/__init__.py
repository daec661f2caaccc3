"""The default keyphrase method, a fitted ranking of noun phrases."""
