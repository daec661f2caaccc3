"""The one tokeniser, normaliser and matcher of names, for build and query alike."""
