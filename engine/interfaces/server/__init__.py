"""The HTTP server. Only its workers open the index, and they import no web framework to do so."""
