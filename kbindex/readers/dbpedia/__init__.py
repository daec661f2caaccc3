"""DBpedia's N-Triples datasets and its ontology."""
