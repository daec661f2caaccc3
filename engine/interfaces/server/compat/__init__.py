"""The protocols of DBpedia Spotlight, TagMe, GERBIL and Annif.

`routes` reads the requests. The module named after each protocol runs in a worker and writes the reply.
"""
