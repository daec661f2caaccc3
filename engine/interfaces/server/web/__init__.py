"""The web page: a text, an entity and the collection, each of which leads to the others.

routes     takes the requests, and turns each form into an address
held       keeps long texts in memory, so that no address has them
addresses  makes the links of a page
answering  runs in a worker: chooses a view, and renders it as a page or a file
messages   words errors for visitors
screens    what a view gives
texts      the views of one text, and of two
entities   the views of an entity, a class and a category
corpus     search, and the collection's overview
clusters   finds the collection's clusters once for all workers
"""
