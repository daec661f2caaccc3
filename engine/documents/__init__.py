"""Reading documents, from the files that people have."""

from .records import Analysed, Failure, Identifier, Record
from .sources import read_documents
from .tables import read_pairs

__all__ = ["Analysed", "Failure", "Identifier", "Record", "read_documents", "read_pairs"]
